// Rewrites a transform of any lengths as one that a back end runs directly.
//
// A back end has butterflies for the primes up to some limit. It takes real data in pairs, which
// needs an even length along the halved axis. Its spans do not wrap round. For the rest:
//
// - A convolution gets a fast length, or is cut into blocks; see convolution_lengths.hpp.
// - A Filter gets taps, which are the inverse transform of its spectrum.
// - A real transform runs as a complex one, which is cropped or padded to half a spectrum.
// - A larger prime turns the transform into a convolution, by Bluestein's algorithm.
// - A cosine or sine transform becomes an Fft; see cosines.hpp.
// - A span that wraps becomes a boundary. If it need only move by half the axis, as for a Shift of
//   an even length, the signs on the other side may alternate instead.
//
// Each of these is fused work, with no pass of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The largest prime that a back end has a butterfly for, in a transform like the given one.
using LargestPrime = std::function<int(const Transform&)>;

/// What is quickest differs between the two in places.
enum class Processor : std::uint8_t { gpu, cpu };

/// Whether a back end can run this axis as it is.
bool is_direct(const Transform& transform, std::size_t axis, int largest_prime);

/// Operands that have `phases` do not have their `data` yet.
Transform lower(Transform transform, const LargestPrime& largest_prime,
                Processor processor = Processor::gpu);

}  // namespace stagefft::plans

// Rewrites a transform of any lengths as one that a back end runs directly.
//
// A back end has butterflies for the primes up to some limit. It takes real data in pairs, which
// needs an even length along the halved axis, and it shifts only even lengths. For the rest:
//
// - A circular convolution is padded to a fast length, with its taps repeated to wrap round.
// - A real transform runs as a complex one, which is cropped or padded to half a spectrum.
// - A larger prime turns the transform into a convolution, by Bluestein's algorithm.
// - A shift of an odd length becomes a product with phases before the transform.
//
// Each of these is fused work, with no pass of its own.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The largest prime that a back end has a butterfly for, in a transform like the given one.
using LargestPrime = std::function<int(const Transform&)>;

/// A product with a table of these phases. It takes the transform's next affine index, whose
/// strides the caller must set.
Pointwise product_with(Transform& transform, const std::vector<Phases>& phases);

/// Whether a back end can run this axis as it is.
bool is_direct(const Transform& transform, std::size_t axis, int largest_prime);

/// Operands that have `phases` do not have their `data` yet.
Transform lower(Transform transform, const LargestPrime& largest_prime);

}  // namespace stagefft::plans

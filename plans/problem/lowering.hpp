// Rewrites a transform of any lengths as transforms that a back end runs directly.
//
// A back end has butterflies for the primes up to some limit. It takes real data in pairs, which
// needs an even length along the halved axis, and it shifts only even lengths. For the rest:
//
// - A circular convolution is padded to a fast length, with its taps repeated to wrap round.
// - A real transform runs as a complex one, which is cropped or padded to half a spectrum.
// - A larger prime turns the transform into a convolution, by Bluestein's algorithm.
// - A shift of an odd length becomes a product with phases before the transform.
//
// Each of these is fused work, with no pass of its own. Among several axes, those that need
// any of it are transformed one at a time if the output can hold the data in between.
#pragma once

#include <functional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The largest prime that a back end has a butterfly for, in a transform like the given one.
using LargestPrime = std::function<int(const Transform&)>;

/// The first of these reads the input and writes the output. Any others then work on the output in
/// place. Operands that have `phases` do not have their `data` yet.
std::vector<Transform> lower(const Transform& transform, const LargestPrime& largest_prime);

}  // namespace stagefft::plans

// The transforms that turn a filter's taps into its spectra. They are ordinary ones, for any back
// end.
#pragma once

#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The first reads the taps' array, and each other reads the output of the one before. The last
/// writes each channel's spectrum over N, as Transform::spectrum_axes has it. `convolution` must be
/// lowered, and the results are not.
std::vector<Transform> preparation(const Transform& convolution, const Taps& taps);

}  // namespace stagefft::plans

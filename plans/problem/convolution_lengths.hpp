// Chooses the length that a convolution with taps is run at, along each axis. It may:
//
// - Keep its own length.
// - Get a fast length, if it is really linear: its outputs do not depend on wrapping round.
// - Be cut into overlapping *blocks*, which become a batch axis. Each is convolved circularly, and
//   only its outputs that did not wrap round are stored. That is the method of overlap-save.
#pragma once

#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// `taps` are the transform's. `direct` says which axes a back end could run as they are.
void choose_lengths(Transform& transform, Taps& taps, bool correlates,
                    const std::vector<bool>& direct);

}  // namespace stagefft::plans

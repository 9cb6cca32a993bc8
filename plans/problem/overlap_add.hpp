// Unless a back end adds up the frames itself, an OverlapAdd is two parts. The first leaves a chunk
// of frames in the workspace, and the second adds them up as it loads; see second_parts.hpp.
#pragma once

#include <vector>

#include "plans/problem/parts.hpp"

namespace stagefft::plans {

/// The strides from one sample of an OverlapAdd's output to the next.
Axis sample_step(const Transform& whole);

/// The parts are not yet lowered.
std::vector<PartLoop> overlap_add_parts(const Transform& whole, const Overlap& overlap);

}  // namespace stagefft::plans

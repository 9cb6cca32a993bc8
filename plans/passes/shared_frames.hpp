// Tiles whose lines are consecutive frames; see SharedFrames. The kernels' side of this is in
// fft/kernels/ports/sliding_sum.cuh and overlap_add.cuh.
#pragma once

#include "plans/passes/gpu_problem.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// Whether one pass can do a lowered transform's OverlapAdd with little waste, if a block has room.
bool suits_overlap_on_chip(const Transform& transform);

/// Finds the frames of a problem whose strides still count elements, and gives them an affine
/// index. Those of an OverlapAdd become the last batch axis.
void find_shared_frames(GpuProblem& problem);

/// Rounds the frames up to whole tiles, with a bound that masks those past the end. For an
/// OverlapAdd it also cuts them into runs.
GpuProblem with_whole_tiles(GpuProblem problem, const Recipe& recipe, const DeviceLimits& device);

}  // namespace stagefft::plans

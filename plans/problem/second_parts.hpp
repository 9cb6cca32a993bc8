// Some transforms leave a chunk of their results in the workspace, for a second part to finish.
// That is a transform of one point, which only loads, does its fused work and stores.
#pragma once

#include <cstdint>
#include <vector>

#include "plans/problem/parts.hpp"

namespace stagefft::plans {

/// Of the values that a Sum or an OverlapAdd takes.
ElementType type_of_terms(const Transform& whole);

/// The transform that stores those values, still with the output's strides.
Transform before_last_work(Transform whole);

/// Gives the transform a dense output, and returns its size in bytes.
std::int64_t store_densely(Transform& part);

/// From this type to the whole's output. It has no batch and no work yet.
Transform point_transform(const Transform& whole, ElementType in);

/// `first` stores a chunk to the workspace, and a second part takes it to the whole's output.
PartLoop with_second_part(const Transform& whole, Transform first, const ChunkShape& shape);

/// For work that follows a Sum. The parts are not yet lowered.
std::vector<PartLoop> sum_parts(const Transform& whole);

/// What a lowered convolution must run in place, if its blocks read each other's data. Empty if it
/// can run in place as it is, or may not do so at all.
std::vector<PartLoop> in_place_parts(const Transform& convolution);

}  // namespace stagefft::plans

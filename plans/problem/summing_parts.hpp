// An OverlapAdd, and any work after it or after a Sum, is a second part. That is a transform of one
// point, which only loads, does its fused work and stores. The first part leaves it a chunk of the
// results in the workspace.
#pragma once

#include <vector>

#include "plans/problem/parts.hpp"

namespace stagefft::plans {

// The parts that these return are not yet lowered.

/// For a transform with `last_work` and no `overlap`.
std::vector<PartLoop> sum_parts(const Transform& whole);

std::vector<PartLoop> overlap_add_parts(const Transform& whole, const Overlap& overlap);

}  // namespace stagefft::plans

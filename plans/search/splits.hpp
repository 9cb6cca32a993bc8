#pragma once

#include <vector>

#include "plans/passes/gpu_problem.hpp"

namespace stagefft::plans {

/// A division of a transform's stages into passes: the stages of each.
using Split = std::vector<int>;

/// One pass with all of the stages, and then ways to have a few passes. The first of those has at
/// most `most_low` stages, and the others at most `most_high`.
std::vector<Split> list_splits(const GpuProblem& problem, int most_low, int most_high);

}  // namespace stagefft::plans

#pragma once

#include "plans/passes/gpu_problem.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// Adapts a recipe to data that fits in L2, and leaves it alone otherwise. It drops joins and
/// prefetches, and makes blocks smaller while there are too few to occupy the GPU. The steps stay
/// the same, so the results are bit-identical.
Recipe shrink_for_small_batch(Recipe recipe, const GpuProblem& problem, const DeviceLimits& device,
                              const PlanOptions& options);

}  // namespace stagefft::plans

// Default planning. It times nothing.
#pragma once

#include "plans/passes/gpu_problem.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// The built-in table's recipe on Hopper, where it has one, and otherwise the cost model's best.
/// For contiguous rows the batch count changes the tiles and the passes. It never changes the
/// steps, so the results are bit-identical. `problem` is as `make_gpu_problem`
/// made it.
Recipe choose_recipe(const GpuProblem& problem, const DeviceLimits& device,
                     const PlanOptions& options);

}  // namespace stagefft::plans

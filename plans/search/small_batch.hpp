// Plans for data that is too small to keep a GPU busy for long. Such a launch takes about as long
// as its busiest multiprocessor, so the best recipe has smaller tiles, and may have more passes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/passes/gpu_problem.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// Batches come in three *size classes*, so that three recipes and few kernels serve all
/// counts. This gives the most bytes that the problem's class is planned for. It is empty for the
/// largest class, whose recipe is `large`.
std::optional<std::int64_t> size_class(const GpuProblem& problem, const Recipe& large,
                                       const DeviceLimits& device);

/// Recipes for batches of up to `most_bytes`, quickest first. There is at least one. Along a single
/// axis they round just as `large` does, so the results are bit-identical.
std::vector<Recipe> list_for_small_batches(const Recipe& large, const GpuProblem& problem,
                                           std::int64_t most_bytes, const DeviceLimits& device,
                                           const PlanOptions& options);

/// Whether `small` shares each transform among several blocks, although one block for each, as in
/// `large`, would already keep most multiprocessors busy.
bool spreads_needlessly(const Recipe& small, const Recipe& large, const GpuProblem& problem,
                        const DeviceLimits& device);

}  // namespace stagefft::plans

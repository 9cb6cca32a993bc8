#include "fft/gpu/runtime.hpp"

#include <algorithm>
#include <optional>

#include <stagefft/tuning.hpp>

#include "fft/gpu/tuner.hpp"
#include "plans/base/text.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/planner.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft::gpu {
namespace {

/// The user's own tuning entry, if there is one that can be used. `limits` are the context's.
std::optional<plans::Recipe> recall(const Runtime& runtime, const plans::DeviceLimits& limits,
                                    const plans::GpuProblem& problem, const PlanOptions& options) {
  std::optional<plans::Recipe> recipe;
  if (options.tuning == nullptr) return recipe;
  options.tuning->with_table([&](const plans::TuningTable& table) {
    const auto* entry = table.find(runtime.name(), plans::TuningKey::of(*problem.transform));
    if (entry == nullptr || !plans::obeys(entry->recipe, options)) return;
    if (!plans::fits(entry->recipe, problem, runtime.limits())) {
      fail(entry->origin, ": the passes ask for more than ", runtime.name(), " has");
    }
    if (plans::fits(entry->recipe, problem, limits)) recipe = entry->recipe;
  });
  return recipe;
}

plans::Recipe measure(const Runtime& runtime, const plans::DeviceLimits& limits,
                      const plans::GpuProblem& problem, const PlanOptions& options) {
  plans::Recipe recipe = tune(runtime, problem, options);
  // A winner under a cap, or on a part of the GPU, is not the problem's best.
  const bool capped = std::min(options.max_pass_stages, options.max_high_stages) <
                      std::min(problem.stages, max_stages);
  const bool whole_gpu = limits.multiprocessors == runtime.limits().multiprocessors;
  if (options.tuning != nullptr && !capped && whole_gpu) {
    options.tuning->with_table([&](plans::TuningTable& table) {
      table.add({runtime.name(), plans::TuningKey::of(*problem.transform), recipe});
    });
  }
  return recipe;
}

}  // namespace

std::unique_ptr<const Executor> Runtime::plan(const plans::Transform& transform,
                                              const PlanOptions& options) const {
  const plans::DeviceLimits limits = context_limits();
  const plans::GpuProblem problem = plans::make_gpu_problem(transform);
  std::optional<plans::Recipe> recipe = recall(*this, limits, problem, options);
  if (!recipe) {
    recipe = options.effort == Effort::measure ? measure(*this, limits, problem, options)
                                               : plans::choose_recipe(problem, limits, options);
  }
  return load(plans::make_schedule(problem, *recipe, limits));
}

}  // namespace stagefft::gpu

#include "fft/gpu/runtime.hpp"

#include <algorithm>
#include <optional>

#include <stagefft/tuning.hpp>

#include "fft/gpu/tuner.hpp"
#include "plans/occupancy.hpp"
#include "plans/planner.hpp"
#include "plans/text.hpp"
#include "plans/tuning_table.hpp"

namespace stagefft::gpu {
namespace {

std::optional<plans::Recipe> recall(const Runtime& runtime, const plans::DeviceLimits& limits,
                                    const plans::Transform& transform, const PlanOptions& options) {
  std::optional<plans::Recipe> recipe;
  if (options.tuning == nullptr) return recipe;
  options.tuning->with_table([&](const plans::TuningTable& table) {
    const plans::TuningEntry* entry = table.find(runtime.name(), transform);
    if (entry == nullptr || !plans::obeys(entry->recipe, options)) return;
    const int element_bytes = plans::complex_bytes(transform.precision);
    if (!plans::fits(entry->recipe, element_bytes, runtime.limits())) {
      fail(entry->origin, ": the passes ask for more than ", runtime.name(), " has");
    }
    if (plans::fits(entry->recipe, element_bytes, limits)) recipe = entry->recipe;
  });
  return recipe;
}

plans::Recipe measure(const Runtime& runtime, const plans::DeviceLimits& limits,
                      const plans::Transform& transform, const PlanOptions& options) {
  plans::Recipe recipe = tune(runtime, transform, options);
  // A winner under a cap, or on a part of the GPU, is not the problem's best.
  const bool capped = std::min(options.max_pass_stages, options.max_high_stages) <
                      std::min(plans::pack(transform).stages(), max_stages);
  if (options.tuning != nullptr && !capped &&
      limits.multiprocessors == runtime.limits().multiprocessors) {
    options.tuning->with_table(
        [&](plans::TuningTable& table) { table.add({runtime.name(), transform, recipe}); });
  }
  return recipe;
}

}  // namespace

std::unique_ptr<const Executor> Runtime::plan(const plans::Transform& transform,
                                              const PlanOptions& options) const {
  const plans::DeviceLimits limits = context_limits();
  std::optional<plans::Recipe> recipe = recall(*this, limits, transform, options);
  if (!recipe) {
    recipe = options.effort == Effort::measure ? measure(*this, limits, transform, options)
                                               : plans::choose_recipe(transform, limits, options);
  }
  return load(plans::make_schedule(transform, *recipe, limits));
}

}  // namespace stagefft::gpu

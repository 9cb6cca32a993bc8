// Plans a transform on a GPU. The recipe comes from the user's tuning table, from measurement or
// from the planner.

#include "fft/gpu/runtime.hpp"

#include <algorithm>
#include <optional>

#include <stagefft/tuning.hpp>

#include "fft/gpu/tuning/tuner.hpp"
#include "plans/base/text.hpp"
#include "plans/passes/shared_frames.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/planner.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft::gpu {
namespace {

/// The user's own tuning entry, if there is one that can be used. `limits` are the context's.
std::optional<plans::Recipe> look_up(const Runtime& runtime, const plans::DeviceLimits& limits,
                                     const plans::GpuProblem& problem, const PlanOptions& options) {
  std::optional<plans::Recipe> recipe;
  if (options.tuning == nullptr) return recipe;
  options.tuning->with_table([&](const plans::TuningTable& table) {
    const auto* entry = table.find(runtime.name(), plans::TuningKey::of(*problem.transform));
    if (entry == nullptr || !plans::obeys(entry->recipe, options)) return;
    if (const char* rule = plans::why_invalid(entry->recipe, problem)) {
      fail(entry->origin, ": the passes break a rule: ", rule);
    }
    if (!plans::fits(entry->recipe, problem, runtime.limits())) {
      fail(entry->origin, ": the passes ask for more than ", runtime.name(), " has");
    }
    if (plans::fits(entry->recipe, problem, limits)) recipe = entry->recipe;
  });
  return recipe;
}

plans::Recipe measure_and_record(const Runtime& runtime, const plans::DeviceLimits& limits,
                                 const plans::GpuProblem& problem, const PlanOptions& options) {
  plans::Recipe recipe = tune(runtime, problem, options);
  // A recipe that was found under a cap on stages, or on a part of the GPU, may not be the
  // problem's best. So it is not recorded. The search holds a pass of k stages to 2^k points.
  const bool capped = std::min(options.max_pass_stages, options.max_high_stages) <
                      std::min(plans::ceil_log2(problem.points()), max_stages);
  const bool whole_gpu = limits.multiprocessors == runtime.limits().multiprocessors;
  // Only padding for a convolution makes an axis longer than a tuning file allows.
  const bool can_be_read = std::ranges::max(problem.transform->axes, {}, &plans::Axis::size).size <=
                           plans::two_to(max_stages);
  if (options.tuning != nullptr && !capped && whole_gpu && can_be_read) {
    options.tuning->with_table([&](plans::TuningTable& table) {
      table.add({runtime.name(), plans::TuningKey::of(*problem.transform), recipe});
    });
  }
  return recipe;
}

/// The recipe's schedule, and then the one with portable clusters if that differs.
std::vector<plans::Schedule> schedules_for(const plans::GpuProblem& problem,
                                           const plans::Recipe& recipe,
                                           const plans::DeviceLimits& limits) {
  std::vector<plans::Schedule> schedules;
  schedules.push_back(plans::make_schedule(problem, recipe, limits));
  if (const plans::Recipe portable = plans::with_portable_clusters(recipe); portable != recipe) {
    schedules.push_back(plans::make_schedule(problem, portable, limits));
  }
  return schedules;
}

/// The schedule's recipe, with fewer blocks where its kernels spill registers. Only the compiler
/// knows that for sure. A few cost less than a resident block does, and misaligned data is too rare
/// to give one up for.
plans::Recipe without_spills(const plans::Schedule& schedule,
                             std::span<const LoadedKernel> kernels) {
  // Powers of two have registers to spare.
  if (plans::is_power_of_two(schedule.problem.points())) return schedule.recipe;
  std::vector<int> spilling;
  auto kernel = kernels.begin();  // in the order of kernels_for
  for (const plans::Variant* variant : schedule.variants()) {
    for (const plans::ChunkLoop& loop : *variant) {
      for (const plans::Launch& launch : loop.launches) {
        const bool spills = (kernel++)->spilled_bytes > plans::harmless_spill_bytes;
        if (spills && !launch.finishes_sum && variant != &schedule.misaligned)
          spilling.push_back(launch.passes.front().in_recipe);
      }
    }
  }
  return plans::with_fewer_blocks(schedule.recipe, schedule.problem, spilling);
}

}  // namespace

bool Runtime::adds_frames(const plans::Transform& transform, const PlanOptions& options) const {
  return plans::suits_overlap_on_chip(transform) &&
         plans::has_candidates(plans::make_gpu_problem(transform), context_limits(), options);
}

std::unique_ptr<const Executor> Runtime::plan(const plans::Transform& transform,
                                              const PlanOptions& options) const {
  const plans::DeviceLimits limits = context_limits();
  const plans::GpuProblem problem = plans::make_gpu_problem(transform);
  std::optional<plans::Recipe> measured = look_up(*this, limits, problem, options);
  if (!measured && options.effort == Effort::measure)
    measured = measure_and_record(*this, limits, problem, options);
  std::vector<plans::Schedule> schedules = schedules_for(
      problem, measured ? *measured : plans::choose_recipe(problem, limits, options), limits);
  const std::vector<LoadedKernel> kernels = load_kernels(kernels_for(schedules));
  if (!measured) {
    const plans::Recipe better = without_spills(schedules.front(), kernels);
    if (better != schedules.front().recipe) return load(schedules_for(problem, better, limits));
  }
  return load(std::move(schedules), kernels);
}

void Runtime::compile_ahead(std::span<const Request> requests) const {
  const plans::DeviceLimits limits = context_limits();
  std::vector<plans::Schedule> all;
  for (std::vector<Request> left(requests.begin(), requests.end()); !left.empty();) {
    const auto [transform, options] = std::move(left.back());
    left.pop_back();
    const plans::GpuProblem problem = plans::make_gpu_problem(transform);
    const std::optional<plans::Recipe> measured = look_up(*this, limits, problem, options);
    if (!measured && options.effort == Effort::measure) continue;
    std::ranges::move(
        schedules_for(
            problem, measured ? *measured : plans::choose_recipe(problem, limits, options), limits),
        std::back_inserter(all));
    if (transform.users_taps() == nullptr) continue;
    for (plans::Transform& copy : plans::filter_copies(all.back()))
      left.push_back({std::move(copy)});
  }
  std::ignore = load_kernels(kernels_for(all));
}

}  // namespace stagefft::gpu

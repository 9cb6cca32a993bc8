#include "plans/search/planner.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "plans/base/memo.hpp"
#include "plans/base/powers.hpp"
#include "plans/passes/chunks.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/small_batch.hpp"
#include "plans/tuning/hopper.hpp"

namespace stagefft::plans {
namespace {

std::optional<Recipe> table_recipe(const GpuProblem& problem, const DeviceLimits& device,
                                   const PlanOptions& options) {
  const TuningKey key = TuningKey::of(*problem.transform);
  const auto entry = device.architecture == 90 && problem.input_terms == 0 && !problem.frames
                         ? hopper_entry(key)
                         : std::nullopt;
  if (!entry || !obeys(entry->recipe, options) || !fits(entry->recipe, problem, device)) {
    return std::nullopt;
  }
  // The entry was measured with its join. If this problem rules that out, it says nothing.
  const Recipe& recipe = entry->recipe;
  if (recipe.joined && !main_chain(as_large_batch(problem, device), recipe, device).join) {
    return std::nullopt;
  }
  // The entry may leave no register to spare. More batch axes, gaps between the transformed axes
  // and fused work all take some.
  const TuningKey& measured = entry->key;
  const bool same_kernel = key.batch.size() <= 1 && problem.in.affine_indices().empty() &&
                           problem.out.affine_indices().empty() && key.types == measured.types &&
                           (key.axes.size() == 1 || key.axes == measured.axes);
  return same_kernel ? recipe : with_safe_blocks(recipe, problem, device);
}

/// The transform with a standard count along its outermost batch axis, if nothing else follows from
/// that count. It is enough for 1 GiB, as in the measurements behind the table and the cost model.
Transform with_standard_count(Transform transform) {
  transform.operations.clear();  // this text has the count too
  // A lone transform is planned like a batch, unless fused work leaves open what that would be.
  if (transform.batch.empty()) {
    if (transform.is_fused()) return transform;
    transform.batch = {transform.dense_batch()};
  }
  Axis& outer = transform.batch.back();
  const std::int64_t count = std::exchange(outer.size, 1);
  std::int64_t step_bytes = 1;
  bool is_outermost = outer.index_strides.count() == 0;
  for (const Side side : {Side::in, Side::out}) {
    const Extent inner = transform.extent(side);
    const std::int64_t bytes = outer.distance(side) * transform.element_bytes(side);
    is_outermost = is_outermost && bytes >= inner.end - inner.begin;
    step_bytes = std::max(step_bytes, bytes);
  }
  outer.size = is_outermost ? std::max<std::int64_t>(two_to(30) / step_bytes, 2) : count;
  return transform;
}

/// All that a search's result depends on.
struct Question {
  Transform transform;
  DeviceLimits device;
  int max_pass_stages;
  int max_high_stages;
  /// Of its size class, unless that is the largest.
  std::optional<std::int64_t> most_bytes{};

  bool operator==(const Question&) const = default;
};

}  // namespace

Recipe choose_recipe(const GpuProblem& problem, const DeviceLimits& device,
                     const PlanOptions& options) {
  // A search takes up to milliseconds, and a program may plan for many batch counts.
  static auto& searched = *new Memo<Question, Recipe>;
  Question question{with_standard_count(*problem.transform), device, options.max_pass_stages,
                    options.max_high_stages};
  Recipe large = searched.get(question, [&] {
    const GpuProblem standard = make_gpu_problem(question.transform);
    const std::optional<Recipe> known = table_recipe(standard, device, options);
    return known ? *known : list_candidates(standard, device, options, 1).front().recipe;
  });
  const std::optional<std::int64_t> most_bytes = size_class(problem, large, device);
  if (!most_bytes) return large;
  question.most_bytes = most_bytes;
  const Recipe small = searched.get(question, [&] {
    const GpuProblem standard = make_gpu_problem(question.transform);
    return list_for_small_batches(large, standard, *most_bytes, device, options).front();
  });
  return spreads_needlessly(small, large, problem, device) ? large : small;
}

}  // namespace stagefft::plans

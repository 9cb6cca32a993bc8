#include "plans/passes/chunks.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

/// `room` counts transforms of the batch.
std::vector<Chunks> cut_to(const Chunks& whole, std::int64_t room) {
  std::vector<Chunks> shapes;
  for (const ChunkShape& shape : cut_batch(whole.problem.batch, room)) {
    shapes.emplace_back(whole).starts = shape.starts;
    shapes.back().problem.batch = shape.batch;
  }
  return shapes;
}

}  // namespace

// A chunk first takes as many terms of a sum as fit, and then as much of the batch.
std::vector<Chunks> cut_into_chunks(const GpuProblem& problem, const Recipe& recipe,
                                    const DeviceLimits& device) {
  Chunks whole{problem};
  if (problem.summed) whole.terms_at_once = problem.summed->size;
  if (problem.sums_frames(recipe.count())) {  // each line of a tile then has a partial sum
    const std::int64_t bytes = problem.transform_bytes() << recipe.passes.front().line_bits;
    return cut_to(whole, std::max<std::int64_t>(workspace_budget / bytes, 1));
  }
  if (!needs_chunks(problem, recipe, device)) return {whole};

  const bool needs_counters = recipe.joined && !recipe.joins_all();
  const std::int64_t narrowest = narrowest_chunk(problem.axes, problem.batch, problem.point_bytes);
  std::int64_t room =  // in transforms
      std::max(workspace_budget / (needs_counters ? 2 : 1) / problem.transform_bytes(), narrowest);
  // However large a batch is assumed to be, a chain sees only one chunk of it.
  if (problem.assumed_bytes) whole.problem.assumed_bytes = room * problem.transform_bytes();
  whole.terms_at_once = std::min(whole.terms_at_once, room / narrowest);
  return cut_to(whole, room / whole.terms_at_once);
}

Chain main_chain(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  return make_chain(cut_into_chunks(problem, recipe, device).front().problem, recipe, device);
}

}  // namespace stagefft::plans

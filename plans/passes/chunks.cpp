#include "plans/passes/chunks.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

/// How many transforms lie side by side in the output, up to a cache line's worth. A chunk takes at
/// least these, however long they are, so that it moves whole cache lines.
std::int64_t narrowest_chunk(const GpuProblem& problem) {
  const auto distance = [](const Axis& axis) { return axis.distance(Side::out); };
  const std::int64_t along_transform = distance(std::ranges::min(problem.axes, {}, distance));
  std::int64_t width = 1;
  for (const Axis& axis : problem.batch) {
    if (distance(axis) < along_transform) width *= axis.size;
  }
  return std::min<std::int64_t>(width, cache_line_bytes / problem.point_bytes);
}

}  // namespace

// A chunk first takes as many terms of a sum as fit. Then it takes the fastest batch axes whole,
// and a power-of-two piece of the next. What is left at the end of that axis is the second shape.
std::vector<Chunks> cut_into_chunks(const GpuProblem& problem, const Recipe& recipe,
                                    const DeviceLimits& device) {
  Chunks whole{problem};
  if (problem.summed) whole.terms_at_once = problem.summed->size;
  if (!needs_chunks(problem, recipe, device)) return {whole};

  const bool needs_counters = recipe.joined && !recipe.joins_all();
  const std::int64_t narrowest = narrowest_chunk(problem);
  std::int64_t room =  // in transforms
      std::max(workspace_budget / (needs_counters ? 2 : 1) / problem.transform_bytes(), narrowest);
  // However large a batch is assumed to be, a chain sees only one chunk of it.
  if (problem.assumed_bytes) whole.problem.assumed_bytes = room * problem.transform_bytes();
  whole.terms_at_once = std::min(whole.terms_at_once, room / narrowest);
  room /= whole.terms_at_once;

  const std::vector<Axis>& batch = problem.batch;
  auto cut = batch.begin();
  for (; cut != batch.end() && cut->size <= room; ++cut) room /= cut->size;
  if (cut == batch.end()) return {whole};

  std::vector<Chunks> shapes;
  const auto add = [&](std::int64_t first, std::int64_t size, std::int64_t count) {
    Chunks& chunks = shapes.emplace_back(whole);
    chunks.problem.batch.assign(batch.begin(), cut + 1);
    chunks.problem.batch.back().size = size;
    chunks.loops.assign(cut, batch.end());
    chunks.loops.front() = cut->coarsened(count, size);
    chunks.offset = cut->coarsened(1, first);
  };
  const std::int64_t piece = two_to(floor_log2(room));
  add(0, piece, cut->size / piece);
  if (const std::int64_t left = cut->size % piece; left > 0) add(cut->size - left, left, 1);
  return shapes;
}

Chain main_chain(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  return make_chain(cut_into_chunks(problem, recipe, device).front().problem, recipe, device);
}

}  // namespace stagefft::plans

#include "plans/passes/shared_frames.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// Fewer frames would leave most of a tile empty. Kernels compare their numbers in 32 bits.
bool are_enough(const Axis& frames) { return frames.size >= 16 && frames.size < two_to(29); }

/// Whether lanes that run along this axis share their sectors.
bool is_near(const Transform& transform, const Axis& axis, Side side) {
  return axis.distance(side) * transform.element_bytes(side) <= sector_bytes / 2;
}

/// Whether the input's terms could slide along this axis: term t + 1 of a frame is term t of the
/// next, and has the same real weight in every frame.
bool slides_along(const Transform& transform, const Axis& terms, const Axis& frames) {
  constexpr std::int64_t most_terms = 64;  // the kernel's loop over them is unrolled
  const auto is_weight = [&](const Pointwise& work) {
    return work.action == Action::alternate ||
           (work.action == Action::multiply && !work.operand.type.complex &&
            frames.index_strides[work.affine_index] == 0);
  };
  const Axis& line = transform.axes.back();
  return frames.in_stride == terms.in_stride && terms.size <= most_terms && are_enough(frames) &&
         transform.axes.size() == 1 && transform.kind != Kind::complex_to_real &&
         !transform.filter && transform.in.boundaries.empty() &&
         std::ranges::all_of(transform.in.work, is_weight) && is_near(transform, line, Side::in) &&
         (transform.summed || is_near(transform, line, Side::out) ||
          is_near(transform, frames, Side::out));
}

/// The tiles in a run. Each run transforms `repeated` frames of the one before again, and the last
/// runs to finish leave the GPU partly idle.
std::int64_t tiles_per_run(std::int64_t signals, std::int64_t hops, std::int64_t repeated,
                           const Tiling& tiling, const DeviceLimits& device) {
  const std::int64_t lines = two_to(tiling.line_bits);
  const auto time = [&](std::int64_t tiles) {
    const std::int64_t runs = signals * ceil_divide(hops, (tiles * lines) - repeated);
    return tiles * ((2 * runs) + resident_tiles(tiling, device));
  };
  const std::int64_t fewest = ceil_divide(repeated + 2, lines);
  std::int64_t best = fewest;
  for (std::int64_t tiles = fewest; tiles <= 32 * fewest; tiles += 1 + (tiles / 16)) {
    if (time(tiles) < time(best)) best = tiles;
  }
  return best;
}

/// Hop q has the samples from where frame q starts to where the next one does.
void cut_into_runs(GpuProblem& problem, const Overlap& overlap, const Tiling& tiling,
                   const DeviceLimits& device) {
  const std::int64_t first = floor_divide(-overlap.first, overlap.hop);
  const std::int64_t hops =
      floor_divide(overlap.length - 1 - overlap.first, overlap.hop) + 1 - first;
  const std::int64_t repeated = (problem.transform->axes.front().size - 1) / overlap.hop;
  const Axis frames = problem.batch.back();
  problem.batch.pop_back();
  const std::int64_t lines = two_to(tiling.line_bits);
  const std::int64_t tiles = tiles_per_run(volume(problem.batch), hops, repeated, tiling, device);
  const std::int64_t advance = (tiles * lines) - repeated;
  problem.batch.push_back(frames.coarsened(lines, 1));
  problem.batch.push_back(frames.coarsened(ceil_divide(hops, advance), advance));
  problem.summed = frames.coarsened(tiles, lines);
  problem.move_origins(frames.coarsened(1, first - repeated));
}

}  // namespace

bool suits_overlap_on_chip(const Transform& transform) {
  if (!transform.overlap || !are_enough(transform.overlap->frames)) return false;
  const auto& [frames, hop, first, length] = *transform.overlap;
  const Axis& line = transform.axes.front();
  if (hop > line.size || !transform.is_in_order(Side::out)) return false;
  // Every hop of the output costs a transform, whether or not a frame starts there.
  const std::int64_t covered = (frames.size * hop) + line.size;
  return std::abs(first) <= covered && length <= 2 * covered && line.size <= frames.size * hop &&
         (transform.kind != Kind::real_to_complex || transform.filter) &&
         is_near(transform, line, Side::out) &&
         (is_near(transform, line, Side::in) || is_near(transform, frames, Side::in));
}

void find_shared_frames(GpuProblem& problem) {
  const Transform& transform = *problem.transform;
  const auto number = [&](Axis& frames, Side side) {
    problem.frames = {side, frames.size};
    problem.frame_index = problem.add({.limit = frames.size});
    frames.index_strides.set(problem.frame_index, 1);
  };
  if (transform.overlap) number(problem.batch.emplace_back(transform.overlap->frames), Side::out);
  const auto consider = [&](Axis& axis) {
    if (!problem.frames && transform.input_terms &&
        slides_along(transform, *transform.input_terms, axis))
      number(axis, Side::in);
  };
  std::ranges::for_each(problem.batch, consider);
  if (problem.summed) consider(*problem.summed);
}

GpuProblem with_whole_tiles(GpuProblem problem, const Recipe& recipe, const DeviceLimits& device) {
  if (!problem.role(0, recipe.count()).frames) return problem;
  const Tiling& tiling = recipe.passes.front();
  const int index = problem.frame_index;
  problem.in.bounds.push_back(index);
  problem.out.bounds.push_back(index);
  if (problem.convolves) problem.filter.bounds.push_back(index);
  if (const std::optional<Overlap>& overlap = problem.transform->overlap) {
    cut_into_runs(problem, *overlap, tiling, device);
    return problem;
  }
  // Frames that are the terms of a sum are rounded up where it is split; see partial_sums.hpp.
  const std::int64_t lines = two_to(tiling.line_bits);
  for (Axis& axis : problem.batch) {
    if (axis.index_strides[index] != 0) axis.size = ceil_divide(axis.size, lines) * lines;
  }
  return problem;
}

}  // namespace stagefft::plans

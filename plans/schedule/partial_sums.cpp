#include "plans/schedule/partial_sums.hpp"

#include <algorithm>
#include <cmath>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// Makes the problem store unrounded sums, densely, to the workspace. Returns the problem that
/// copies those to the real output, and their size in bytes.
std::pair<GpuProblem, std::int64_t> store_to_workspace(GpuProblem& problem) {
  const Scalar scalar = scalar_of(problem.precision);
  const Format sums{problem.out.format.storage, scalar, bytes_of(scalar)};
  GpuProblem copy{{.precision = problem.precision,
                   .point_bytes = problem.point_bytes,
                   .lengths = {1},
                   .sums = true}};
  copy.axes = {{}};
  copy.affine_indices = problem.affine_indices;
  copy.moves = problem.moves;
  copy.out = problem.out;
  copy.out.work.clear();
  copy.out.format.odd_rows = false;
  for (GpuFold& fold : problem.out.folds) fold.moves_address = false;
  problem.out.array = Array::workspace;
  problem.out.format = sums;
  copy.in = problem.out;
  copy.in.work.clear();
  copy.in.offset = 0;

  std::vector<Axis*> axes;
  for (std::vector<Axis>* list : {&problem.axes, &problem.batch}) {
    for (Axis& axis : *list) axes.push_back(&axis);
  }
  std::ranges::stable_sort(axes, {}, [](const Axis* axis) { return axis->distance(Side::out); });
  std::int64_t stride = sums.bytes();
  for (Axis* axis : axes) {
    // M points along the halved axis give M + 1 outputs.
    const bool one_more = problem.fix_up == FixUp::on_store && axis == &problem.axes.back();
    copy.batch.push_back(
        {axis->size + int{one_more}, stride, axis->out_stride, 0, axis->index_strides});
    axis->out_stride = stride;
    stride *= copy.batch.back().size;
  }
  return {copy, round_to_cache_lines(stride)};
}

/// Gives the problem about `at_once` of the terms, shared among `parts` sums that are `part_bytes`
/// apart in its output. Returns the loop that repeats it for the rest.
Axis share_terms(GpuProblem& problem, Axis terms, std::int64_t at_once, std::int64_t parts,
                 std::int64_t part_bytes) {
  const std::int64_t each = at_once < terms.size ? at_once / parts : ceil_divide(terms.size, parts);
  const auto counts_terms = [&](int index) {
    return problem.frames && index == problem.frame_index && terms.index_strides[index] != 0;
  };
  // A bound makes the terms past the end zero.
  if (terms.size % (parts * each) != 0 && std::ranges::none_of(problem.in.bounds, counts_terms)) {
    const int bound = problem.add({.limit = terms.size});
    terms.index_strides.set(bound, 1);
    problem.in.bounds.push_back(bound);
    problem.out.bounds.push_back(bound);
    if (problem.convolves && terms.index_strides[problem.filter.index()] != 0) {
      problem.filter.bounds.push_back(bound);
    }
  }
  terms.out_stride = 0;
  problem.summed = terms.coarsened(each, parts);
  problem.summed->out_stride = two_to(61);  // further than any array reaches, so it sorts last
  problem.batch.push_back(terms.coarsened(parts, 1));
  problem.batch.back().out_stride = part_bytes;
  return terms.coarsened(ceil_divide(terms.size, parts * each), parts * each);
}

/// The number of partial sums that finishes soonest. Time is counted in whole waves of tiles, and
/// storing a sum is taken to cost as much as two terms. It is a multiple of `unit`.
std::int64_t count_parts(const GpuProblem& problem, const Tiling& tiling,
                         const DeviceLimits& device, std::int64_t terms, std::int64_t part_bytes,
                         std::int64_t unit) {
  terms = ceil_divide(terms, unit);
  const std::int64_t points = unit * volume(problem.axes) * volume(problem.batch);
  const std::int64_t wave = resident_tiles(tiling, device) * tiling.tile_points();
  // Fewer clusters fit at once than their blocks suggest, so their last wave may be any size.
  const bool is_exact = tiling.cluster == 1;
  const std::int64_t most_waves = is_exact ? 4 : 16;
  const std::int64_t room = unit > 1 ? workspace_budget : cached_workspace / 2;
  const std::int64_t most = std::min({terms, room / unit / part_bytes, most_waves * wave / points});
  const auto time = [&](std::int64_t parts) {
    return (ceil_divide(parts * points, wave) + int{!is_exact}) * (ceil_divide(terms, parts) + 2);
  };
  std::int64_t best = 1;
  for (std::int64_t waves = 1; waves <= most_waves; ++waves) {
    const std::int64_t parts = std::max<std::int64_t>(std::min(waves * wave / points, most), 1);
    if (time(parts) < time(best)) best = parts;
  }
  return unit * ceil_divide(terms, ceil_divide(terms, best));
}

/// Adds up the `parts` sums at the end of the workspace so far. One thread takes them one by one,
/// so if they are many, an earlier round first reduces them to about their square root.
void add_up(SplitSum& sum, const GpuProblem& copy, std::int64_t parts, std::int64_t part_bytes) {
  constexpr std::int64_t most_in_one_round = 48;
  const std::int64_t fewer =
      parts > most_in_one_round ? std::lround(std::sqrt(static_cast<double>(parts))) : 1;
  GpuProblem& round = sum.additions.emplace_back(copy);
  round.in.offset = sum.workspace_bytes - (parts * part_bytes);
  if (fewer > 1) {
    round.out = copy.in;
    round.out.offset = sum.workspace_bytes;
    for (Axis& axis : round.batch) axis.out_stride = axis.in_stride;
    sum.workspace_bytes += fewer * part_bytes;
  }
  const Axis terms{parts, part_bytes};
  share_terms(round, terms, terms.size, fewer, part_bytes);
  if (fewer > 1) add_up(sum, copy, fewer, part_bytes);
}

}  // namespace

SplitSum split_sum(const Chunks& chunks, const Recipe& recipe, const DeviceLimits& device) {
  SplitSum sum{chunks.problem};
  if (!chunks.problem.summed || !chunks.problem.sums) return sum;
  const Axis& terms = *chunks.problem.summed;
  // Kernels compare bounds in 32 bits, and fewer terms lie past the end than before it.
  if (terms.size > two_to(31)) fail("Sum has ", terms.size, " terms; the most on a GPU is 2^31");

  const auto [copy, part_bytes] = store_to_workspace(sum.problem);
  const Tiling& summing = recipe.passes[sum.problem.summing_pass(recipe.count())];
  // Consecutive frames go to consecutive parts, and so those fill whole tiles.
  const std::int64_t unit = sum.problem.sums_frames(recipe.count()) ? two_to(summing.line_bits) : 1;
  const std::int64_t parts =
      count_parts(sum.problem, summing, device, chunks.terms_at_once, part_bytes, unit);
  if (parts == 1 && chunks.terms_at_once == terms.size) {  // the sums can go straight to the output
    sum.problem = chunks.problem;
    share_terms(sum.problem, terms, terms.size, 1, 0);
    return sum;
  }
  sum.chunks = share_terms(sum.problem, terms, chunks.terms_at_once, parts, part_bytes);
  sum.problem.out.offset = round_to_cache_lines(make_chain(sum.problem, recipe, device).data_bytes);
  const std::int64_t stored = std::min(parts, terms.size);
  sum.workspace_bytes = sum.problem.out.offset + (stored * part_bytes);
  add_up(sum, copy, stored, part_bytes);
  return sum;
}

}  // namespace stagefft::plans

#include "plans/schedule/schedule.hpp"

#include <algorithm>
#include <limits>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/passes/chunks.hpp"
#include "plans/passes/shared_frames.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/schedule/partial_sums.hpp"

namespace stagefft::plans {
namespace {

/// The user's work goes into the first pass's input port and the last pass's output port.
ScheduledPass complete(const Chain& chain, int number, const GpuProblem& problem,
                       const DeviceLimits& device) {
  const Pass& given = chain.passes[number];
  const bool last = number + 1 == std::ssize(chain.passes);
  ScheduledPass pass{given, lay_out(given),
                     number == 0 ? problem.in : GpuPort{given.source, given.addressing.in},
                     last ? problem.out : GpuPort{given.target, given.addressing.out}};
  for (int each = 0; each < given.in_recipe; ++each) {
    pass.first_stage += chain.passes[each].tiling.stages();
  }
  pass.inverse = problem.inverse || number != given.in_recipe;
  pass.scale = last ? problem.scale : 1;
  if (pass.role.convolves) pass.filter = problem.filter;
  // The results of a whole convolution would push its filter out of L1. But sums are read again,
  // and cropped rows may share sectors.
  pass.out.evict_first = pass.role.convolves && last && !pass.role.sums && pass.out.bounds.empty();
  if (number == 0) pass.input_move = problem.input_move;
  pass.frame_index = problem.frame_index;
  pass.signal = problem.signal;
  if (pass.role.convolves || pass.input_move || !pass.in.affine_indices().empty() ||
      !pass.out.affine_indices().empty()) {
    pass.affine_indices = problem.affine_indices;
    pass.moves = problem.moves;
  }
  pass.centred =
      problem.fix_up == FixUp::on_load && number == 1 && pass.addressing.earlier_points > 1;
  pass.resident_tiles = resident_tiles(pass.tiling, device);
  return pass;
}

/// Makes L2 keep what these passes hand to each other, by marking all else that they touch. Partial
/// sums are wanted again too.
void keep_in_l2(ScheduledPass& first, ScheduledPass& last) {
  first.in.evict_first = last.in.evict_first = true;
  last.out.evict_first = !last.role.sums || last.out.array == Array::out;
}

void add_launches(ChunkLoop& loop, const GpuProblem& problem, const Recipe& recipe,
                  const DeviceLimits& device) {
  const Chain chain = make_chain(problem, recipe, device);
  const std::int64_t counter_bytes = chain.join ? chain.join->counter_bytes() : 0;
  loop.workspace_bytes = std::max(loop.workspace_bytes, chain.data_bytes + counter_bytes);
  for (int number = 0; number < std::ssize(chain.passes);) {
    Launch& launch = loop.launches.emplace_back();
    if (chain.join && chain.join->has(number)) launch = {{}, chain.join, chain.data_bytes};
    for (int left = launch.join ? launch.join->count() : 1; left > 0; --left) {
      launch.passes.push_back(complete(chain, number++, problem, device));
    }
    if (launch.join) keep_in_l2(launch.passes.front(), launch.passes.back());
    if (launch.join && launch.join->has_ring)
      launch.passes.back().discards = launch.passes.back().can_discard();
    if (launch.blocks() > std::numeric_limits<std::int32_t>::max()) {
      fail("shape is too large for a GPU: a pass needs ", launch.blocks(),
           " blocks, and a launch has fewer than 2^31");
    }
  }
}

/// A chunk's launches have only a few waves of blocks. Blocks that each fill a multiprocessor would
/// all load, compute and store at the same moments, so this halves them to let those overlap.
Recipe for_short_launches(Recipe recipe, const Outline& outline, const DeviceLimits& device) {
  if (recipe.joined) return recipe;
  for (int pass = 0; Tiling& tiling : recipe.passes) {
    const Role role = outline.role(pass++, recipe.count());
    if (tiling.resident_blocks == 1) tiling = with_halved_blocks(tiling, role, device);
  }
  return recipe;
}

ChunkLoop make_loop(const Chunks& chunks, const Recipe& recipe, const DeviceLimits& device) {
  const SplitSum sum = split_sum(chunks, recipe, device);
  ChunkLoop loop{.workspace_bytes = sum.workspace_bytes,
                 .chunks = chunks.starts,
                 .chunks_per_sum = sum.chunks.size};
  if (sum.chunks.size > 1) loop.chunks.loops.insert(loop.chunks.loops.begin(), sum.chunks);

  const bool is_short = !loop.chunks.loops.empty() && sum.problem.bytes() <= workspace_budget;
  // One chunk among several that fits in L2 should stay there between its passes, with no join.
  const bool cached = !loop.chunks.loops.empty() && sum.problem.bytes() <= device.l2_bytes;
  Recipe own = cached ? Recipe{recipe.passes} : recipe;
  if (is_short) own = for_short_launches(own, sum.problem, device);
  add_launches(loop, sum.problem, own, device);
  if (cached) keep_in_l2(loop.launches.front().passes.front(), loop.launches.back().passes.back());
  Launch& first = loop.launches.front();
  first.passes.front().loads_early = loop.chunks.count() > 1 && !first.join;
  for (const GpuProblem& addition : sum.additions) {
    add_launches(loop, addition, {.passes = {addition_tiling()}}, device);
    loop.launches.back().finishes_sum = true;
  }
  return loop;
}

Variant make_variant(const GpuProblem& problem, Recipe recipe, const DeviceLimits& device) {
  if (problem.in.format.storage == Storage::split || problem.out.format.storage == Storage::split) {
    recipe = with_safe_blocks(recipe, problem, device);  // two addresses take more registers
  }
  Variant loops;
  for (const Chunks& chunks :
       cut_into_chunks(with_whole_tiles(problem, recipe, device), recipe, device)) {
    loops.push_back(make_loop(chunks, recipe, device));
  }
  return loops;
}

}  // namespace

bool ScheduledPass::aligns(Side side) const {
  if (role.frames) return false;  // a tile must keep consecutive frames
  const Axis& columns = addressing.lines.front();
  const auto keeps_alignment = [&](const Axis& axis) {
    return axis.stride(side) % cache_line_bytes == 0;
  };
  const bool tiles_start_with_rows =
      columns.size % lines_per_tile() == 0 || (columns.size == group_lines() && group_tiles() > 1);
  return (side == Side::in ? addressing.in : addressing.out).odd_rows && lines_per_tile() > 1 &&
         columns.stride(side) == role.point_bytes && tiles_start_with_rows &&
         std::ranges::all_of(addressing.segments, keeps_alignment);
}

ScheduledPass ScheduledPass::way_back() const {
  const std::vector<Axis>& segments = addressing.segments;
  return {{.tiling = tiling, .addressing = {.segments = {segments.rbegin(), segments.rend()}}},
          reversed_steps(layout, tiling.stages(), role.point_bytes)};
}

std::int64_t Launch::blocks() const {
  return join ? join->count() * join->turns()
              : passes.front().group_tiles() * passes.front().tiling.cluster;
}

const Variant& Schedule::variant_for(const void* in, const void* out) const {
  if (in == out && !in_place.empty()) return in_place;
  const auto splits_pairs = [&](const void* array, Side side) {
    const int pair_bytes = 2 * transform().element_bytes(side);
    return transform().is_real(side) && reinterpret_cast<std::intptr_t>(array) % pair_bytes != 0;
  };
  const bool splits = splits_pairs(in, Side::in) || splits_pairs(out, Side::out);
  return splits && !misaligned.empty() ? misaligned : out_of_place;
}

Schedule make_schedule(const GpuProblem& problem, const Recipe& recipe,
                       const DeviceLimits& device) {
  Schedule schedule{problem, recipe, make_variant(problem, recipe, device)};
  if (problem.transform->why_not_in_place.empty() && !problem.convolves) {
    GpuProblem in_place = problem;
    in_place.in_place = true;
    // A ring that only this variant has takes registers that the recipe may not have to spare.
    const bool adds_ring = recipe.joins_all() && needs_workspace(in_place, recipe) &&
                           !needs_workspace(problem, recipe);
    schedule.in_place = make_variant(
        in_place, adds_ring ? with_safe_blocks(recipe, problem, device) : recipe, device);
  }
  if (const std::optional<GpuProblem> split = misaligned(problem)) {
    schedule.misaligned = make_variant(*split, recipe, device);
  }
  return schedule;
}

std::int64_t workspace_bytes(const Variant& variant) {
  std::int64_t bytes = 0;
  for (const ChunkLoop& loop : variant) bytes = std::max(bytes, loop.workspace_bytes);
  return bytes;
}

}  // namespace stagefft::plans

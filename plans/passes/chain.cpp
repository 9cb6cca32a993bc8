#include "plans/passes/chain.hpp"

#include <numeric>

#include "plans/base/powers.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// Whether some axis is cut between two passes. The first pass then moves points to other places.
bool reorders(const GpuProblem& problem, const Recipe& recipe) {
  std::vector<std::int64_t> axis_ends(problem.lengths.size());
  std::inclusive_scan(problem.lengths.begin(), problem.lengths.end(), axis_ends.begin(),
                      std::multiplies{});
  std::int64_t done = 1;
  return !problem.convolves && std::ranges::any_of(recipe.passes, [&](const Tiling& tiling) {
    return std::ranges::count(axis_ends, done *= tiling.length()) == 0;
  });
}

/// Whether the output is unfit to hold the points between passes.
bool avoids_output(const GpuProblem& problem, const Recipe& recipe) {
  const GpuPort& out = problem.out;
  const bool too_small = out.format.bytes() < problem.point_bytes || !out.bounds.empty();
  // In place, a complex point would overwrite a real one that another tile has yet to load.
  const bool grows = problem.in_place && problem.in.format.bytes() < out.format.bytes();
  // So would a point that is stored anywhere but where it was loaded.
  const bool moves = (problem.in_place || problem.convolves) &&
                     (problem.in.offset != 0 || !problem.in.folds.empty());
  if (too_small || grows || moves || problem.summed) return true;
  // A pass down the columns of odd rows has two blocks write parts of one sector, which is slow
  // unless it has just loaded that sector. If the last pass stores whole rows, then with a
  // workspace no pass has to do that.
  const Axis& halved = problem.axes.back();
  return out.format.odd_rows && halved.distance(Side::out) == problem.point_bytes &&
         recipe.passes.back().length() >= halved.size &&
         problem.transform_bytes() <= largest_optional_workspace;
}

/// The first so many passes store to the workspace, and the others to the output.
int passes_to_workspace(const GpuProblem& problem, const Recipe& recipe) {
  const int passes = problem.passes_run(recipe.count());
  if (avoids_output(problem, recipe)) return passes - 1;
  if (!problem.in_place || !reorders(problem, recipe)) return 0;
  // The launch that reorders the input must not overwrite it. If that launch is a joined pair and a
  // third pass follows, both of the pair store to the workspace.
  return recipe.joined && problem.first_joined(recipe.count()) == 0 && passes > 2 ? 2 : 1;
}

Pass make_pass(const GpuProblem& problem, const Recipe& recipe, const Digits& digits, int number) {
  const int last = problem.passes_run(recipe.count()) - 1;
  const int to_workspace = passes_to_workspace(problem, recipe);
  const auto target_of = [&](int each) {
    return each < to_workspace ? Array::workspace : Array::out;
  };
  const int in_recipe = number < recipe.count() ? number : last - number;
  Pass pass{.in_recipe = in_recipe,
            .role = problem.role(in_recipe, recipe.count()),
            .source = number == 0 ? Array::in : target_of(number - 1),
            .target = target_of(number)};
  pass.addressing =
      make_addressing(problem, number == in_recipe ? digits : on_the_way_back(digits, last), number,
                      number == last, pass.role, pass.source, pass.target);
  pass.set_tiling(recipe.passes[in_recipe], number != in_recipe);
  return pass;
}

/// Sets the buffers and the lead, and says whether there is room for them.
///
/// The `resident` tiles that run at once are shared evenly among the passes. So a pass should lead
/// the next by a group and by its share of those, or blocks would often wait. A ring likewise needs
/// enough buffers that each has been read before it is to be written again.
bool set_lead(Join& join, std::int64_t groups, std::int64_t resident) {
  const std::int64_t count = join.count();
  const std::int64_t turns = join.group_turns();
  // A pass's share of the resident tiles. With a ring, 40% more measures faster.
  const std::int64_t slack = ceil_divide(resident * (join.has_ring ? 14 : 10), 10 * count);
  // Without a ring a buffer is only its counters. Those are cheap, so there are thousands, and a
  // block seldom has to wait for a free one.
  join.buffers =
      std::min(groups, join.has_ring ? count + ceil_divide(count * slack, turns) : 4096 + slack);
  const auto bytes = [&] { return (join.buffers * join.buffer_bytes()) + join.counter_bytes(); };
  while (bytes() > cached_workspace && join.buffers > count + 1) --join.buffers;
  if (join.has_ring && (join.buffers <= count || bytes() > workspace_budget)) return false;
  // The last pass must finish with a buffer in an earlier turn than the first one reuses it in.
  const bool reuses = join.has_ring || join.buffers < groups;
  join.lead = std::min(turns + slack, (reuses ? join.buffers - 1 : groups) * turns / (count - 1));
  return join.lead >= turns;
}

/// The one verdict on joining. If it is yes, the passes of the join are added to `joined`.
std::optional<Join> try_join(const GpuProblem& problem, const Recipe& recipe, const Digits& digits,
                             const DeviceLimits& device, std::vector<Pass>& joined) {
  // Data that fits in L2 is still there for a second launch anyway.
  const std::int64_t bytes = problem.assumed_bytes.value_or(problem.bytes());
  if (!recipe.joined || bytes <= device.l2_bytes) return std::nullopt;
  Join join{.first = problem.first_joined(recipe.count())};
  std::optional<Digits> groups = split_into_groups(digits, join.first, recipe.width);
  if (!groups) return std::nullopt;
  const Tiling& tiling = recipe.passes[join.first];
  const std::int64_t points = points_per_group(*groups);
  if (points < tiling.tile_points()) return std::nullopt;
  join.groups = points_per_group(digits) / points;
  join.group_bytes = points * problem.point_bytes;
  // A ring serves only if no pass outside the join needs the workspace.
  join.has_ring = recipe.joins_all() && needs_workspace(problem, recipe);
  if (join.has_ring) set_workspace_strides(*groups, problem.point_bytes);

  for (int each = 0; each < problem.passes_run(2); ++each) {
    Pass& pass = joined.emplace_back(make_pass(problem, recipe, *groups, join.first + each));
    pass.groups = join.groups;
    join.tiles.push_back(pass.group_tiles());
  }
  const bool has_room = set_lead(join, bytes / join.group_bytes, resident_tiles(tiling, device));
  return has_room ? std::optional(join) : std::nullopt;
}

}  // namespace

void Pass::set_tiling(const Tiling& given, bool on_the_way_back) {
  tiling = given;
  if (on_the_way_back && addressing.segments.size() > 1 && !is_power_of_two(given.length())) {
    std::ranges::reverse(tiling.radices);
  }
}

std::int64_t Pass::lines_per_tile() const {
  return two_to(tiling.line_bits - int{role.mirror_lines});
}

std::int64_t Pass::group_tiles() const { return ceil_divide(group_lines(), lines_per_tile()); }

Discard Pass::can_discard() const {
  const auto fills_cache_lines = [&](const Axis& axis, std::int64_t points) {
    return axis.in_stride == role.point_bytes && points * role.point_bytes >= cache_line_bytes;
  };
  const Axis& row = addressing.segments.back();
  if (fills_cache_lines(row, row.size)) return Discard::rows;
  const Axis& columns = addressing.lines.front();
  const bool side_by_side = !role.mirror_lines && columns.size % lines_per_tile() == 0;
  return side_by_side && fills_cache_lines(columns, lines_per_tile()) ? Discard::columns
                                                                      : Discard::nothing;
}

std::int64_t Join::counter_bytes() const {
  return round_to_cache_lines(4 * (1 + (count() * buffers)));
}

Chain make_chain(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  const Digits digits = split_into_digits(problem, pass_lengths(recipe));
  std::vector<Pass> joined;
  Chain chain{.join = try_join(problem, recipe, digits, device, joined),
              .reorders = reorders(problem, recipe)};
  const std::optional<Join>& join = chain.join;
  for (int number = 0; number < problem.passes_run(recipe.count()); ++number) {
    chain.passes.push_back(join && join->has(number) ? std::move(joined[number - join->first])
                                                     : make_pass(problem, recipe, digits, number));
  }
  if (needs_workspace(problem, recipe)) {
    chain.data_bytes = join && join->has_ring ? join->buffers * join->group_bytes : problem.bytes();
  }
  return chain;
}

bool needs_workspace(const GpuProblem& problem, const Recipe& recipe) {
  return passes_to_workspace(problem, recipe) > 0;
}

bool needs_chunks(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  if (!needs_workspace(problem, recipe)) return false;
  return !recipe.joins_all() || !make_chain(problem, recipe, device).join;
}

}  // namespace stagefft::plans

#include "plans/summation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "plans/occupancy.hpp"
#include "plans/powers.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

/// Further than any array reaches, which makes an axis the slowest.
constexpr std::int64_t outermost = std::int64_t{1} << 61;

std::vector<Axis*> output_loops(Packed& packed) {
  std::vector<Axis*> loops;
  for (std::vector<Axis>* axes : {&packed.axes, &packed.batch}) {
    for (Axis& axis : *axes) loops.push_back(&axis);
  }
  return loops;
}

/// Sends the output to a dense array of unrounded sums. Returns the pass with no stages that takes
/// them from there to the real output, so far without its summed axis, and the array's size.
std::pair<Packed, std::int64_t> divert(Packed& packed) {
  const Format real = packed.out.format;
  const Scalar scalar = scalar_of(packed.precision);
  const Format sums{real.storage, scalar, bytes_of(scalar)};
  Packed finish{.precision = packed.precision,
                .element_bytes = packed.element_bytes,
                .axes = {{}},
                .in = {.format = sums, .bounds = packed.out.bounds},
                .out = {.format = real, .offset = packed.out.offset, .bounds = packed.out.bounds},
                .tracks = packed.tracks};
  finish.out.format.ragged = false;
  packed.out.format = sums;
  packed.out.offset = 0;

  std::vector<Axis*> loops = output_loops(packed);
  std::ranges::stable_sort(loops, {}, [](const Axis* axis) { return std::abs(axis->out_stride); });
  std::int64_t stride = sums.bytes();
  for (Axis* axis : loops) {
    // Half a spectrum has one more output than packed points.
    const bool has_edge = packed.fold == Fold::on_store && axis == &packed.axes.back();
    finish.batch.push_back({axis->size + int{has_edge}, stride, axis->out_stride, 0, axis->tracks});
    axis->out_stride = stride;
    stride *= finish.batch.back().size;
  }
  return {finish, whole_cache_lines(stride)};
}

/// Deals the terms out in turn to `parts` sums `part_bytes` apart, about `at_once` in each chunk.
/// Returns the loop over the chunks.
Axis deal(Packed& packed, Axis terms, std::int64_t at_once, std::int64_t parts,
          std::int64_t part_bytes) {
  const std::int64_t run = at_once < terms.size ? at_once / parts : ceil_divide(terms.size, parts);

  if (terms.size % (parts * run) != 0) {  // the terms past the end are zero
    const int bound = packed.add_track({.limit = terms.size});
    terms.tracks.set(bound, 1);
    packed.in.bounds.push_back(bound);
    packed.out.bounds.push_back(bound);
    if (packed.filter_track && terms.tracks[*packed.filter_track] != 0) {
      packed.filter_bounds.push_back(bound);
    }
  }
  terms.out_stride = 0;
  packed.summed = terms.coarsened(run, parts);
  packed.summed->out_stride = outermost;
  packed.batch.push_back(terms.coarsened(parts, 1));
  packed.batch.back().out_stride = part_bytes;
  return terms.coarsened(ceil_divide(terms.size, parts * run), parts * run);
}

/// As many as finish soonest, counting whole waves of tiles, and two terms' time for each sum.
std::int64_t count_parts(const Packed& packed, const Router& router, std::int64_t terms,
                         std::int64_t part_bytes) {
  const Tiling& tiling = *std::ranges::find_if(router.recipe().passes, &Tiling::sums);
  const std::int64_t points = volume(packed.axes) * volume(packed.batch);
  const std::int64_t wave = resident_tiles(tiling, router.device()) << tiling.tile_bits();
  const std::int64_t most = std::min({terms, workspace_budget / 2 / part_bytes, 4 * wave / points});
  const auto time = [&](std::int64_t parts) {
    return ceil_divide(parts * points, wave) * (ceil_divide(terms, parts) + 2);
  };
  std::int64_t best = 1;
  for (std::int64_t waves = 1; waves <= 4; ++waves) {
    const std::int64_t parts = std::max<std::int64_t>(std::min(waves * wave / points, most), 1);
    if (time(parts) < time(best)) best = parts;
  }
  return ceil_divide(terms, ceil_divide(terms, best));
}

/// Adds up `parts` sums at the end of the workspace. A thread takes them one by one, so many go in
/// two rounds.
void add_finish(Leg& leg, const DeviceLimits& device, const Packed& finish, std::int64_t parts,
                std::int64_t part_bytes) {
  constexpr std::int64_t most_in_one_round = 48;
  const std::int64_t fewer =
      parts > most_in_one_round ? std::lround(std::sqrt(static_cast<double>(parts))) : 1;
  Packed round = finish;
  if (fewer > 1) {
    round.out = round.in;
    for (Axis& axis : round.batch) axis.out_stride = axis.in_stride;
  }
  const Axis terms{parts, part_bytes};
  deal(round, terms, terms.size, fewer, part_bytes);

  const Tiling tiling{.line_bits = 8, .register_bits = 1, .resident_blocks = 4, .sums = true};
  Launch launch = Router({.passes = {tiling}}, device, false).leg(round, false).launches.front();
  launch.finishes_sum = true;
  Pass& pass = launch.passes.front();
  pass.source = Array::workspace;
  pass.in.offset = leg.workspace_bytes - (parts * part_bytes);
  if (fewer > 1) {
    pass.target = Array::workspace;
    pass.out.offset = leg.workspace_bytes;
    leg.workspace_bytes += fewer * part_bytes;
  }
  leg.launches.push_back(launch);
  if (fewer > 1) add_finish(leg, device, finish, fewer, part_bytes);
}

}  // namespace

Leg summing_leg(const Router& router, const Packed& packed, std::int64_t terms_at_once,
                bool chunk) {
  const Axis terms = packed.summed.value_or(Axis{});
  // Kernels compare bounds in 32 bits, and the terms past the end are fewer than the others.
  if (terms.size > two_to(31)) fail("Sum has ", terms.size, " terms; the most on a GPU is 2^31");
  Packed diverted = packed;
  const auto [finish, part_bytes] = divert(diverted);
  const std::int64_t parts = count_parts(packed, router, terms_at_once, part_bytes);
  if (parts == 1 && terms_at_once == terms.size) {
    Packed whole = packed;
    deal(whole, terms, terms.size, 1, 0);
    return router.leg(whole, chunk);
  }

  const Axis chunks = deal(diverted, terms, terms_at_once, parts, part_bytes);
  Leg leg = router.leg(diverted, chunk);
  leg.chunks = {chunks};
  leg.chunks_per_sum = chunks.size;
  Pass& last = leg.launches.back().passes.back();
  last.target = Array::workspace;
  last.out.offset = whole_cache_lines(leg.workspace_bytes);
  last.streams_out = false;
  leg.workspace_bytes = last.out.offset + (parts * part_bytes);
  add_finish(leg, router.device(), finish, parts, part_bytes);
  return leg;
}

}  // namespace stagefft::plans

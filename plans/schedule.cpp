#include "plans/schedule.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/leg.hpp"
#include "plans/occupancy.hpp"
#include "plans/powers.hpp"
#include "plans/summation.hpp"

namespace stagefft::plans {
namespace {

/// How many transforms lie side by side, up to a cache line's worth. A chunk takes at least these,
/// however tall such columns are.
std::int64_t narrowest_chunk(const Packed& packed) {
  const auto pace = [](const Axis& axis) { return std::abs(axis.out_stride); };
  const std::int64_t step = pace(std::ranges::min(packed.axes, {}, pace));
  std::int64_t width = 1;
  for (const Axis& axis : packed.batch) {
    if (pace(axis) < step) width *= axis.size;
  }
  return std::min<std::int64_t>(width, cache_line_bytes / packed.element_bytes);
}

/// Without a ring, a chunk takes the fastest batch axes whole and a piece of the next. What that
/// leaves of the divided axis is a second, narrower leg. The terms of a sum come before all
/// those.
Route make_route(const Packed& packed, const Router& router) {
  const std::int64_t terms = packed.summed.value_or(Axis{}).size;
  std::int64_t terms_at_once = terms;
  const auto leg = [&](const Packed& data, bool chunk) {
    if (!packed.summed) return router.leg(data, chunk);
    return summing_leg(router, data, terms_at_once, chunk || terms_at_once < terms);
  };
  if (!router.needs_chunks(packed)) return {leg(packed, false)};

  const bool needs_counters = router.recipe().joined && router.recipe().passes.size() > 2;
  const std::int64_t narrowest = narrowest_chunk(packed);
  std::int64_t room =
      std::max(workspace_budget / (needs_counters ? 2 : 1) / packed.transform_bytes(), narrowest);
  terms_at_once = std::min(terms, room / narrowest);
  room /= terms_at_once;

  const std::vector<Axis>& batch = packed.batch;
  auto divided = batch.begin();
  for (; divided != batch.end() && divided->size <= room; ++divided) room /= divided->size;
  if (divided == batch.end()) return {leg(packed, false)};

  const std::int64_t piece = two_to(floor_log2(room));
  Route legs;
  const auto add = [&](std::int64_t first, std::int64_t size, std::int64_t count) {
    Packed chunk = packed;
    chunk.batch.assign(batch.begin(), divided + 1);
    chunk.batch.back().size = size;
    Leg& added = legs.emplace_back(leg(chunk, true));
    added.chunks.push_back(divided->coarsened(count, size));
    added.chunks.insert(added.chunks.end(), divided + 1, batch.end());
    added.offset = divided->coarsened(1, first);
  };
  add(0, piece, divided->size / piece);
  if (const std::int64_t left = divided->size % piece; left > 0) {
    add(divided->size - left, left, 1);
  }
  return legs;
}

}  // namespace

std::int64_t Pass::tiles() const {
  return ceil_divide(volume(traversal.lines), two_to(tiling.line_bits - int{tiling.twins}));
}

bool Pass::aligns(Side side, int element_bytes) const {
  const Axis& columns = traversal.lines.front();
  const std::int64_t width = two_to(tiling.line_bits - int{tiling.twins});
  const auto keeps_place = [&](const Axis& axis) { return axis.*side % cache_line_bytes == 0; };
  return (side == &Axis::in_stride ? traversal.in : traversal.out).ragged && width > 1 &&
         columns.*side == element_bytes && columns.size % width == 0 &&
         std::ranges::all_of(traversal.segments, keeps_place);
}

Pass Pass::way_back() const {
  return {.tiling = tiling,
          .traversal = {.segments = {traversal.segments.rbegin(), traversal.segments.rend()}},
          .layout = mirrored(layout, tiling.stages)};
}

std::int64_t Join::counter_bytes() const {
  return whole_cache_lines(4 * (1 + (std::ssize(tiles) * slots)));
}

std::int64_t Launch::blocks() const {
  return join ? std::ssize(passes) * join->turns()
              : passes.front().tiles() << passes.front().tiling.cluster_bits;
}

const Route& Schedule::route_for(const void* in, const void* out) const {
  if (in == out && !in_place.empty()) return in_place;
  const auto splits_pairs = [&](const void* array, Side side) {
    const int pair_bytes = 2 * transform.element_bytes(side);
    return transform.is_real(side) && reinterpret_cast<std::intptr_t>(array) % pair_bytes != 0;
  };
  const bool splits = splits_pairs(in, &Axis::in_stride) || splits_pairs(out, &Axis::out_stride);
  return splits && !misaligned.empty() ? misaligned : out_of_place;
}

Schedule make_schedule(const Transform& transform, const Recipe& recipe,
                       const DeviceLimits& device) {
  const auto route = [&](const Packed& packed, bool in_place) {
    const bool split =
        packed.in.format.storage == Storage::split || packed.out.format.storage == Storage::split;
    return make_route(
        packed, {split ? with_safe_blocks(recipe, packed.element_bytes, device) : recipe, device,
                 in_place});
  };
  const Packed aligned = pack(transform);
  const Packed misaligned = pack(transform, Alignment::real);
  const bool alike = aligned.in.format.storage == misaligned.in.format.storage &&
                     aligned.out.format.storage == misaligned.out.format.storage;
  return {.transform = transform,
          .recipe = recipe,
          .out_of_place = route(aligned, false),
          .in_place =
              transform.in_place_flaw.empty() && !transform.filter ? route(aligned, true) : Route{},
          .misaligned = alike ? Route{} : route(misaligned, false)};
}

std::int64_t workspace_bytes(const Route& route) {
  std::int64_t bytes = 0;
  for (const Leg& leg : route) bytes = std::max(bytes, leg.workspace_bytes);
  return bytes;
}

}  // namespace stagefft::plans

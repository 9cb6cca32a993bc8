#include "plans/search/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <tuple>

#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"

namespace stagefft::plans {
namespace {

Format format_of(const Pass& pass, Side side) {
  return side == Side::in ? pass.addressing.in : pass.addressing.out;
}

/// The neighbouring bytes that a tile touches on one side.
struct Run {
  double bytes;
  /// It runs across the lines, and the next tile continues it.
  bool strided;
};

/// How many of a tile's points are evenly spaced on one side, from its fastest axis on.
std::int64_t evenly_spaced(const Pass& pass, Side side) {
  const Addressing& addressing = pass.addressing;
  std::vector<std::pair<std::int64_t, std::int64_t>> loops;  // distance and size
  loops.reserve(addressing.segments.size() + addressing.lines.size());
  for (const Axis& axis : addressing.segments) loops.emplace_back(axis.distance(side), axis.size);
  for (std::int64_t lines = 1; const Axis& axis : addressing.lines) {
    // The tile may have only some of a digit's values.
    loops.emplace_back(axis.distance(side),
                       std::min(axis.size, ceil_divide(pass.lines_per_tile(), lines)));
    lines *= axis.size;
  }
  std::erase_if(loops, [](const auto& loop) { return loop.first == 0 || loop.second == 1; });
  std::ranges::sort(loops);
  std::int64_t points = 1;
  std::int64_t least = loops.empty() ? 0 : loops.front().first;
  for (const Axis& axis : addressing.lines) {
    if (axis.size > 1 && axis.stride(side) != 0) least = std::min(least, axis.distance(side));
  }
  for (const auto& [distance, size] : loops) {
    // A sector's worth of gap, as between odd rows, does not count.
    if (distance > (points * least) + sector_bytes) break;
    points *= size;
  }
  return points;
}

/// Whether the lanes run along a line, although its points' neighbours in memory are in other
/// lines.
bool scatters(const Addressing& addressing, Side side) {
  const auto is_near = [&](const Axis& axis) {
    return axis.size > 1 && axis.stride(side) != 0 && axis.distance(side) < sector_bytes;
  };
  return (side == Side::in ? addressing.load : addressing.store).count == 0 &&
         volume(addressing.segments) > 1 && std::ranges::none_of(addressing.segments, is_near) &&
         std::ranges::any_of(addressing.lines, is_near);
}

Run run_of(const Pass& pass, Side side) {
  const FastLines fast = side == Side::in ? pass.addressing.load : pass.addressing.store;
  const Format format = format_of(pass, side);
  const int lines = std::max(ceil_log2(pass.lines_per_tile()) - fast.first, 0);
  bool strided = fast.count > lines;
  std::int64_t points =
      strided ? fast.after << lines : pass.tiling.length() << std::min(fast.count, 7);
  if (const std::int64_t even = evenly_spaced(pass, side); fast.count > 0 && even < points) {
    strided = strided || 2 * even < points;
    points = even;
  }
  if (scatters(pass.addressing, side)) std::tie(strided, points) = std::pair(true, 1);
  // Split parts that are neighbours count as one piece, so that a row's alignment cannot change the
  // choice of its steps.
  const bool whole = format.storage != Storage::split || 2 * format.part_stride == format.bytes();
  const int piece_bytes = format.bytes() / (strided && !whole ? 2 : 1);
  return {static_cast<double>(piece_bytes * std::min<std::int64_t>(points, 128)), strided};
}

/// Whether a line passes through rows that start at different places within so many bytes.
bool is_misaligned(const Addressing& addressing, Side side, std::int64_t bytes) {
  return std::ranges::any_of(addressing.segments, [&](const Axis& axis) {
    return axis.distance(side) > sector_bytes && axis.stride(side) % bytes != 0;
  });
}

/// If the lanes run along the lines on this side, the neighbouring bytes that they touch with each
/// register of the first or the last step.
std::optional<double> lane_run(const Pass& pass, Side side) {
  const bool load = side == Side::in;
  const Tiling& tiling = pass.tiling;
  if ((load ? pass.addressing.load : pass.addressing.store).count > 0) return std::nullopt;
  if (tiling.radices.empty()) return std::nullopt;
  // The lanes go on until they meet a digit that numbers the registers or the blocks.
  const Side order = pass.role.convolves ? Side::in : side;
  const std::int64_t length = tiling.length();
  const std::int64_t points = std::min(
      order == Side::in
          ? pass.addressing.run_without(1, tiling.radices.front(), side, order)
          : pass.addressing.run_without(length / tiling.radices.back(), length, side, order),
      block_run(pass, tiling, order));
  return static_cast<double>(points * format_of(pass, side).bytes());
}

// The rest of this file prices a run that starts or ends awkwardly as so many more bytes.

/// For each run of lanes along a line.
double lane_penalty(const Pass& pass, Side side, double bytes) {
  if (side == Side::in) return pass.addressing.in.odd_rows && pass.tiling.cluster > 1 ? 2.8 : 0.3;
  if (pass.addressing.out.odd_rows) return 8;
  const bool splits_sectors =
      std::fmod(bytes, sector_bytes) != 0 ||
      (pass.addressing.segments.size() > 1 && is_misaligned(pass.addressing, side, sector_bytes));
  return (splits_sectors ? 3 : 0.3) +
         (pass.tiling.cluster > 1 && !is_power_of_two(pass.tiling.length()) ? 8.5 : 0);
}

/// For each run across the lines. Storing part of a sector is cheap only if the pass has just
/// loaded that sector into L2.
double column_penalty(const Pass& pass, Side side, Run run) {
  const Addressing& addressing = pass.addressing;
  const bool odd_rows = format_of(pass, side).odd_rows;
  const bool splits_sectors = odd_rows || is_misaligned(addressing, side, sector_bytes);
  if (side == Side::in) {
    const auto whole =
        std::bit_floor(static_cast<unsigned>(std::min<double>(run.bytes, cache_line_bytes)));
    return (is_misaligned(addressing, side, whole) ? 6.3 : 0) + (splits_sectors ? 1.5 : 0);
  }
  if (!splits_sectors) return 0;
  if (pass.source == pass.target) return 5.6;
  if (odd_rows) return 88;
  return format_of(pass, side).storage == Storage::split ? 54 : 34;
}

/// Of a tile that takes all the columns of a narrow matrix, if it also takes some of the next.
/// Stores then split sectors, and more often if a block of a cluster has few neighbouring rows.
double straddling_cost(const Pass& pass) {
  const std::int64_t lines = two_to(pass.tiling.line_bits);
  const std::int64_t columns = pass.addressing.lines.front().size;
  if (pass.addressing.store.count == 0 || lines % columns == 0) return 0;
  const auto piece = static_cast<double>(std::min(lines, columns) * pass.role.point_bytes);
  const auto rows = static_cast<double>(block_run(pass, pass.tiling, Side::out));
  return (12 + (pass.tiling.cluster > 1 ? 19 / rows : 0)) / piece;
}

/// Of a cluster's stores to odd rows, where each block writes parts of sectors.
double odd_cluster_cost(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  if (!pass.addressing.out.odd_rows || tiling.cluster == 1) return 0;
  const auto bytes =
      static_cast<double>(block_run(pass, tiling, Side::out) * pass.addressing.out.bytes());
  return (66 / bytes) + (pass.role.mirror_lines ? 0.05 * std::log2(tiling.cluster) : 0);
}

/// Loading or storing costs half a copy, and more as the runs get shorter.
double side_cost(const Pass& pass, Side side) {
  const Format format = format_of(pass, side);
  const Run run = run_of(pass, side);
  double cost = 0.5 + (1 / run.bytes) + (170 / (run.bytes * run.bytes));
  if (run.strided) {
    cost += (column_penalty(pass, side, run) / run.bytes) +
            (run.bytes < sector_bytes ? last_resort : 0);
  } else if (side == Side::out) {
    cost += straddling_cost(pass) + odd_cluster_cost(pass);
  }
  if (const std::optional<double> bytes = lane_run(pass, side)) {
    cost += regroups(pass, side) ? 0.006 : lane_penalty(pass, side, *bytes) / *bytes;
  }
  return cost * format.share * format.bytes() / pass.role.point_bytes;
}

}  // namespace

bool regroups(const Pass& pass, Side side) {
  const int wanted = least_run_bytes(pass.tiling, side);
  return lane_run(pass, side).value_or(wanted) < wanted;
}

bool groups_share_sectors(const Pass& pass) {
  for (std::int64_t lines = 1; const Axis& digit : pass.addressing.lines) {
    if (lines >= pass.group_lines() && digit.distance(Side::out) <= 2 * cache_line_bytes) {
      return is_misaligned(pass.addressing, Side::out, sector_bytes);
    }
    lines *= digit.size;
  }
  return false;
}

double memory_cost(const Pass& pass) {
  // A block of a cluster may have only short runs of a filter.
  const auto filter_run =
      static_cast<double>(block_run(pass, pass.tiling, Side::out) * pass.role.point_bytes);
  const double filter = pass.role.convolves && pass.tiling.cluster > 1 ? 10 / filter_run : 0;
  return filter + side_cost(pass, Side::in) + (pass.role.sums ? 0 : side_cost(pass, Side::out));
}

}  // namespace stagefft::plans

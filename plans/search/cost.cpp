#include "plans/search/cost.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// Added for accesses that do not coalesce, so that any tiling which avoids them wins.
constexpr double last_resort = 4;

/// What a joined pass takes to move the data through L2, however little reaches DRAM.
constexpr double through_l2 = 0.775;

/// The neighbouring bytes that a tile touches on one side.
struct Run {
  double bytes;
  /// It runs across the lines, and the next tile continues it.
  bool strided;
};

Run run_of(const Pass& pass, FastLines fast, Format format) {
  const int lines = std::max(ceil_log2(pass.lines_per_tile()) - fast.first, 0);
  const bool strided = fast.count > lines;
  const std::int64_t points =
      strided ? fast.after << lines : pass.tiling.length() << std::min(fast.count, 7);
  // Split parts that are neighbours count as one piece, so that a row's alignment cannot change the
  // choice of its steps.
  const bool whole = format.storage != Storage::split || 2 * format.part_stride == format.bytes();
  const int piece_bytes = format.bytes() / (strided && !whole ? 2 : 1);
  return {static_cast<double>(piece_bytes * std::min<std::int64_t>(points, 128)), strided};
}

/// Loading or storing costs half a copy, and more as the runs get shorter.
double side_cost(Run run) {
  return (0.5 * (1 + (14 / run.bytes) + (250 / (run.bytes * run.bytes)))) +
         (run.strided && run.bytes < sector_bytes ? last_resort : 0);
}

/// Whether a line passes through rows that start at different places within a sector.
bool splits_sectors(const Addressing& addressing, Side side) {
  return std::ranges::any_of(addressing.segments, [&](const Axis& axis) {
    return axis.distance(side) > sector_bytes && axis.stride(side) % sector_bytes != 0;
  });
}

/// If the lanes run along the lines on this side, the neighbouring bytes that they touch with each
/// register of the first or the last step.
std::optional<double> lane_run(const Pass& pass, Side side) {
  const bool load = side == Side::in;
  const Tiling& tiling = pass.tiling;
  if ((load ? pass.addressing.load : pass.addressing.store).count > 0) return std::nullopt;
  const int radix = load || pass.role.convolves ? tiling.radices.front() : tiling.radices.back();
  const std::int64_t points = tiling.cluster > 1 && !load ? tiling.radices.front() / tiling.cluster
                                                          : tiling.length() / radix;
  return static_cast<double>(points * (load ? pass.addressing.in : pass.addressing.out).bytes());
}

/// Whether the pass spends an exchange on this side, because those runs are too short.
bool regroups(const Pass& pass, Side side) {
  const int wanted = pass.tiling.whole_cache_lines ? cache_line_bytes : sector_bytes;
  return lane_run(pass, side).value_or(wanted) < wanted;
}

/// What other lengths than powers of two add on one side, where their runs split sectors.
double ragged_cost(const Pass& pass, Side side, Run run) {
  const Format format = side == Side::in ? pass.addressing.in : pass.addressing.out;
  if (const std::optional<double> bytes = lane_run(pass, side)) {
    if (regroups(pass, side)) return 0.006;
    const bool stores_parts = side == Side::out && pass.role.fix_up == FixUp::none &&
                              !pass.role.convolves && std::fmod(*bytes, sector_bytes) != 0;
    if (stores_parts) return 6 / *bytes;
    return (pass.tiling.cluster > 1 ? 2.4 : 1.2) / *bytes;
  }
  if (!run.strided || format.odd_rows || !splits_sectors(pass.addressing, side)) return 0;
  const bool just_loaded = side == Side::in || pass.source == pass.target;
  return (just_loaded ? 4.5 : 36) * format.bytes() / pass.role.point_bytes / run.bytes;
}

double memory_cost(const Pass& pass) {
  const Addressing& addressing = pass.addressing;
  const Run load = run_of(pass, addressing.load, addressing.in);
  const Run store = run_of(pass, addressing.store, addressing.out);
  const auto weight = [&](Format format) {
    return static_cast<double>(format.bytes()) / pass.role.point_bytes;
  };
  double cost = (weight(addressing.in) * side_cost(load)) +
                (pass.role.sums ? 0 : weight(addressing.out) * side_cost(store));
  // In odd rows, runs begin and end inside sectors. Storing part of a sector is cheap only if the
  // pass has just loaded that sector into L2.
  if (addressing.in.odd_rows && load.strided) cost += 3 / load.bytes;
  if (addressing.out.odd_rows) {
    cost += store.strided ? (pass.source == pass.target ? 8 : 88) / store.bytes
                          : 0.28 * std::log2(pass.tiling.cluster);
  }
  if (!is_power_of_two(pass.tiling.length())) {
    cost += ragged_cost(pass, Side::in, load) + ragged_cost(pass, Side::out, store);
  }
  return cost;
}

/// For each point, in radix-2 stages.
double arithmetic(const Tiling& tiling) {
  static const std::array<double, 65> of_radix = [] {
    std::array<double, 65> table{};
    for (int radix = 2; radix < std::ssize(table); ++radix) {
      for (const int prime : prime_factors(radix))
        table.at(radix) += prime == 2 ? 1 : (prime + 5) / 3.3;
    }
    return table;
  }();
  double stages = 0;
  for (const int radix : tiling.radices) stages += of_radix.at(radix);
  return stages;
}

/// Of the arithmetic and the exchanges. It is 0 for a plain pass of radix 2, whose memory traffic
/// hides them.
double chip_cost(const Pass& pass) {
  const Role& role = pass.role;
  const bool plain =
      pass.addressing.in.bytes() + pass.addressing.out.bytes() == 2 * role.point_bytes;
  const bool binary = is_power_of_two(pass.tiling.length());
  if (plain && binary && !role.convolves && !role.sums) return 0;
  int exchanges = pass.tiling.steps() - 1;
  for (const Side side : {Side::in, Side::out}) {
    if (!binary && regroups(pass, side)) ++exchanges;
  }
  const double one_way = (0.025 * arithmetic(pass.tiling)) + ((binary ? 0.12 : 0.07) * exchanges);
  return ((role.convolves ? 2 : 1) * one_way) + (role.fix_up == FixUp::none ? 0.1 : 0.3);
}

/// The lines that a pass computes for each one that it stores. With mirror lines, those at both
/// ends of the digit that picks first lines are computed twice.
double repetition(const Addressing& addressing) {
  const auto digit = std::ranges::find_if(addressing.mirror_digits, &MirrorDigit::picks_first);
  return digit == addressing.mirror_digits.end() ? 1 : 1 + (2 / static_cast<double>(digit->size));
}

/// The DFTs that the busiest thread does in a step. A mirror pair counts as one.
std::int64_t thread_dfts(const Pass& pass, int step) {
  const Tiling& tiling = pass.tiling;
  return ceil_divide(tiling.block_points(),
                     std::int64_t{step_unit(tiling, pass.role, step)} * tiling.threads);
}

/// How many threads a block has for each that is busy, on average over the steps.
double threads_per_busy_one(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const std::int64_t points = tiling.block_points();
  std::int64_t room = 0;
  for (int step = 0; step < tiling.steps(); ++step) {
    room += thread_dfts(pass, step) * step_unit(tiling, pass.role, step) * tiling.threads;
  }
  return static_cast<double>(room) / static_cast<double>(points * tiling.steps());
}

/// The rounds after the first, over all steps. Each has addresses and roots of its own.
double extra_rounds(const Pass& pass) {
  std::int64_t extra = 0;
  for (int step = 0; step < pass.tiling.steps(); ++step) {
    // Factors of two mostly go to spare registers, and what is left becomes rounds.
    const std::int64_t dfts = thread_dfts(pass, step);
    extra += (dfts >> trailing_zeros(dfts)) - 1;
  }
  return static_cast<double>(extra);
}

/// `apart` is what the join's passes would cost in launches of their own.
double joined_cost(const Join& join, double apart, std::span<const Pass> joined,
                   const DeviceLimits& device) {
  const Pass& first = joined.front();
  const auto share_of_l2 = [&](std::int64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(device.l2_bytes);
  };
  const int passes = join.count();
  const double waiting = (passes - 1) * share_of_l2(join.group_bytes);
  const double running = share_of_l2(first.role.point_bytes * resident_tiles(first.tiling, device) *
                                     first.tiling.tile_points());
  if (waiting > 0.45 || waiting + running > 0.7) return std::numeric_limits<double>::infinity();
  // A block starts for every turn, even if its tile is not full or its pass has none left.
  const auto turn_bytes = [&](const Pass& pass) {
    return static_cast<double>(pass.tiling.tile_points() * pass.role.point_bytes);
  };
  double unused = 0;
  for (const Pass& pass : joined) {
    unused += 1 - (static_cast<double>(join.group_bytes) / turn_bytes(pass) /
                   static_cast<double>(join.group_turns()));
  }
  return (through_l2 * passes) + (0.5 * (apart - passes)) + waiting + (0.25 * unused) +
         (first.tiling.resident_blocks == 1 ? 0.15 : 0);
}

}  // namespace

double cost_of(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const int registers = data_registers(tiling, pass.role);
  const double memory = memory_cost(pass);
  // With few blocks on a multiprocessor, none has loads in flight while another computes or waits.
  const double blocks = tiling.resident_blocks;
  const double exposed =
      (tiling.threads == max_block_threads ? 0.16 : 0.1) / (blocks * blocks * blocks);
  // The network between multiprocessors is a little slower than DRAM.
  const double cluster = tiling.cluster == 1
                             ? 0
                             : std::max(1.13 - memory, 0.0) +
                                   ((is_power_of_two(tiling.length()) ? 0.35 : 0.2) *
                                    std::log2(tiling.cluster) / (blocks * std::sqrt(blocks)));
  // These break ties: few steps are best, and blocks of 256 threads with 32 registers of data.
  const double shape = (0.006 * tiling.steps()) +
                       (0.002 * std::abs(std::log2(tiling.threads) - 8)) +
                       (0.003 * std::abs(std::log2(registers) - 5));
  // A thread works out an address for each line that it holds. If rows are no longer than a warp,
  // each of its registers may hold another line.
  const bool short_rows = tiling.length() <= warp_threads && pass.addressing.load.count == 0;
  const double points = 4.0 * registers / pass.role.point_bytes;
  const double addresses =
      0.004 * (short_rows
                   ? points
                   : std::max(std::log2(points / static_cast<double>(tiling.length())) - 1, 0.0));
  // Mirror lines bring more arithmetic to hide, and a fixed cost for each thread to locate them.
  const double mirrors = pass.role.mirror_lines ? exposed + cluster + (3.0 / registers) : 0;
  // Idle threads hold registers, and slow the arithmetic down.
  const double idle = threads_per_busy_one(pass) - 1;
  // Memory and chip work at once, so the slower of the two counts for most.
  const double chip = chip_cost(pass) * (1 + (0.3 * idle));
  const double busy = chip == 0 ? memory : std::cbrt(std::pow(memory, 3) + std::pow(chip, 3));
  return (busy + exposed + cluster + shape + addresses + mirrors + (0.03 * idle) +
          (0.003 * extra_rounds(pass))) *
         repetition(pass.addressing);
}

double cost_of(const Chain& chain, const DeviceLimits& device) {
  double joined = 0;
  double alone = 0;
  for (int number = 0; const Pass& pass : chain.passes) {
    (chain.join && chain.join->has(number) ? joined : alone) +=
        cost_of(pass) + (can_coalesce(pass) ? 0 : last_resort);
    ++number;
  }
  if (!chain.join) return alone;
  return joined_cost(*chain.join, joined,
                     std::span(chain.passes).subspan(chain.join->first, chain.join->count()),
                     device) +
         alone;
}

double least_cost(const GpuProblem& problem, int count) {
  // Each pass costs at least 1, less what it saves by loading or storing narrower types.
  const int bytes = problem.in.format.bytes() + (problem.sums ? 0 : problem.out.format.bytes());
  const double apart = problem.passes_run(count) - 1 + (0.5 * bytes / problem.point_bytes);
  return count == 1 ? apart : apart - ((1 - through_l2) * problem.passes_run(2));
}

double least_joined_cost(const GpuProblem& problem, double apart) {
  return (0.5 * apart) + ((through_l2 - 0.5) * problem.passes_run(2));
}

}  // namespace stagefft::plans

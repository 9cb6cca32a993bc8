#include "plans/search/cost.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// Added for accesses that do not coalesce, so that any tiling which avoids them wins.
constexpr double last_resort = 4;

/// The neighbouring bytes that a tile touches on one side.
struct Run {
  double bytes;
  /// It runs across the lines, and the next tile continues it.
  bool strided;
};

Run run_of(const Pass& pass, FastLines fast, Format format) {
  const int lines = std::max(ceil_log2(pass.lines_per_tile()) - fast.first, 0);
  const bool strided = fast.count > lines;
  const int bits = strided ? fast.after + lines : fast.count + pass.tiling.stages;
  // Split parts that are neighbours count as one piece, so that a row's alignment cannot change the
  // choice of its steps.
  const bool whole = format.storage != Storage::split || 2 * format.part_stride == format.bytes();
  const int piece_bytes = format.bytes() / (strided && !whole ? 2 : 1);
  return {static_cast<double>(piece_bytes * two_to(std::min(bits, 7))), strided};
}

/// Loading or storing costs half a copy, and more as the runs get shorter.
double side_cost(Run run) {
  return (0.5 * (1 + (14 / run.bytes) + (250 / (run.bytes * run.bytes)))) +
         (run.strided && run.bytes < sector_bytes ? last_resort : 0);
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
                          : 0.28 * pass.tiling.cluster_bits;
  }
  return can_coalesce(pass) ? cost : cost + last_resort;
}

/// Of the arithmetic and the exchanges. It is 0 for a plain pass, whose memory traffic hides them.
double chip_cost(const Pass& pass) {
  const Role& role = pass.role;
  const bool plain =
      pass.addressing.in.bytes() + pass.addressing.out.bytes() == 2 * role.point_bytes;
  if (plain && !role.convolves && !role.sums) return 0;
  const double one_way =
      (0.025 * pass.tiling.stages) + (0.12 * (step_count(pass.tiling, role) - 1));
  return ((role.convolves ? 2 : 1) * one_way) + (role.fix_up == FixUp::none ? 0.1 : 0.3);
}

/// The lines that a pass computes for each one that it stores. With mirror lines, those at both
/// ends of the digit that picks first lines are computed twice.
double repetition(const Addressing& addressing) {
  const auto digit = std::ranges::find_if(addressing.mirror_digits, &MirrorDigit::picks_first);
  return digit == addressing.mirror_digits.end() ? 1 : 1 + (2 / static_cast<double>(digit->size));
}

/// `apart` is what the join's passes would cost in launches of their own.
double joined_cost(const Join& join, double apart, const Pass& first, const DeviceLimits& device) {
  const auto share_of_l2 = [&](std::int64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(device.l2_bytes);
  };
  const int passes = join.count();
  const double waiting = (passes - 1) * share_of_l2(join.group_bytes);
  const double running = share_of_l2((first.role.point_bytes * resident_tiles(first.tiling, device))
                                     << first.tiling.tile_bits());
  if (waiting > 0.45 || waiting + running > 0.7) return std::numeric_limits<double>::infinity();
  // Moving the data through L2 takes 0.775 copies for each pass, however little reaches DRAM.
  return (0.775 * passes) + (0.5 * (apart - passes)) + waiting +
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
      (tiling.thread_bits() == max_thread_bits ? 0.16 : 0.1) / (blocks * blocks * blocks);
  // The network between multiprocessors is a little slower than DRAM.
  const double cluster = tiling.cluster_bits == 0
                             ? 0
                             : std::max(1.13 - memory, 0.0) +
                                   (0.35 * tiling.cluster_bits / (blocks * std::sqrt(blocks)));
  // These break ties: few steps are best, and blocks of 256 threads with 32 registers of data.
  const double shape = (0.006 * step_count(tiling, pass.role)) +
                       (0.002 * std::abs(tiling.thread_bits() - 8)) +
                       (0.003 * std::abs(ceil_log2(registers) - 5));
  // A thread works out an address for each line that it holds. If rows are no longer than a warp,
  // each of its registers may hold another line.
  const bool short_rows = tiling.stages <= lane_bits && pass.addressing.load.count == 0;
  const double addresses =
      0.004 * (short_rows ? 1 << tiling.register_bits
                          : std::max(tiling.register_bits - tiling.stages - 1, 0));
  // Mirror lines bring more arithmetic to hide, and a fixed cost for each thread to locate them.
  const double mirrors = pass.role.mirror_lines ? exposed + cluster + (3.0 / registers) : 0;
  // Memory and chip work at once, so the slower of the two counts for most.
  const double chip = chip_cost(pass);
  const double busy = chip == 0 ? memory : std::cbrt(std::pow(memory, 3) + std::pow(chip, 3));
  return (busy + exposed + cluster + shape + addresses + mirrors) * repetition(pass.addressing);
}

double cost_of(const Chain& chain, const DeviceLimits& device) {
  double joined = 0;
  double alone = 0;
  for (int number = 0; const Pass& pass : chain.passes) {
    (chain.join && chain.join->has(number) ? joined : alone) += cost_of(pass);
    ++number;
  }
  if (!chain.join) return alone;
  return joined_cost(*chain.join, joined, chain.passes[chain.join->first], device) + alone;
}

}  // namespace stagefft::plans

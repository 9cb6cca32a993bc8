#include "plans/cost.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plans/layout.hpp"
#include "plans/occupancy.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

constexpr double last_resort = 4;

/// The neighbouring bytes that a tile touches on one side.
struct Run {
  double bytes;
  /// It goes across lines, and the next tile continues it.
  bool strided;
};

Run run_of(const Tiling& tiling, FastLines fast, Format format) {
  const int lines = std::max(tiling.line_bits - int{tiling.twins} - fast.first, 0);
  const bool strided = fast.count > lines;
  const int bits = strided ? fast.after + lines : fast.count + tiling.stages;
  // Parts that are neighbours count as one piece, so a row's alignment has no say in its steps.
  const bool whole = format.storage != Storage::split || 2 * format.part_stride == format.bytes();
  const int piece_bytes = format.bytes() / (strided && !whole ? 2 : 1);
  return {static_cast<double>(piece_bytes * two_to(std::min(bits, 7))), strided};
}

/// Half a copy, and more as runs get shorter. Splitting sectors is a last resort.
double side_cost(Run run) {
  return (0.5 * (1 + (14 / run.bytes) + (250 / (run.bytes * run.bytes)))) +
         (run.strided && run.bytes < sector_bytes ? last_resort : 0);
}

double memory_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  const Run load = run_of(tiling, traversal.load, traversal.in);
  const Run store = run_of(tiling, traversal.store, traversal.out);
  const auto weight = [&](Format format) {
    return static_cast<double>(format.bytes()) / element_bytes;
  };
  double cost = (weight(traversal.in) * side_cost(load)) +
                (tiling.sums ? 0 : weight(traversal.out) * side_cost(store));
  if (traversal.in.ragged && load.strided) cost += 3 / load.bytes;
  // L2 can hold only so many sectors that are half written and half unknown.
  if (traversal.out.ragged && store.strided) cost += (traversal.overwrites ? 8 : 88) / store.bytes;
  if (traversal.out.ragged && !store.strided) cost += 0.28 * tiling.cluster_bits;
  return can_coalesce(tiling, traversal, element_bytes) ? cost : cost + last_resort;
}

/// The arithmetic and the exchanges, which a plain pass's memory traffic hides.
double chip_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  const bool plain = traversal.in.bytes() + traversal.out.bytes() == 2 * element_bytes;
  if (plain && !tiling.convolves && !tiling.sums) return 0;
  const double one_way = (0.025 * tiling.stages) + (0.12 * (tiling.steps() - 1));
  return ((tiling.convolves ? 2 : 1) * one_way) + (tiling.fold == Fold::none ? 0.1 : 0.3);
}

/// The lines that a pass runs for each that it stores: the twins at both ends come up twice.
double repetition(const Traversal& traversal) {
  const auto digit = std::ranges::find_if(traversal.mirrors, &Mirror::picks_first);
  return digit == traversal.mirrors.end() ? 1 : 1 + (2 / static_cast<double>(digit->size));
}

}  // namespace

double pass_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  const double memory = memory_cost(tiling, traversal, element_bytes);
  // With few blocks on a multiprocessor, nothing hides one's arithmetic or its wait for the others.
  const double blocks = tiling.resident_blocks;
  const double exposed =
      (tiling.thread_bits() == max_thread_bits ? 0.16 : 0.1) / (blocks * blocks * blocks);
  // The network between multiprocessors is a little slower than DRAM.
  const double cluster = tiling.cluster_bits == 0
                             ? 0
                             : std::max(1.13 - memory, 0.0) +
                                   (0.35 * tiling.cluster_bits / (blocks * std::sqrt(blocks)));
  // Otherwise few exchanges are best, and blocks of 256 threads with 32 registers of data.
  const double shape = (0.006 * tiling.steps()) + (0.002 * std::abs(tiling.thread_bits() - 8)) +
                       (0.003 * std::abs(ceil_log2(data_registers(tiling, element_bytes)) - 5));
  // Spare registers that hold further lines each cost an address. In rows no longer than a warp,
  // all may.
  const bool short_rows = tiling.stages <= lane_bits && traversal.load.count == 0;
  const double addresses =
      0.004 * (short_rows ? 1 << tiling.register_bits
                          : std::max(tiling.register_bits - tiling.stages - 1, 0));
  // Twins have more arithmetic to hide, and a thread takes as long to locate them however few it
  // holds.
  const double twins =
      tiling.twins ? exposed + cluster + (3.0 / data_registers(tiling, element_bytes)) : 0;
  const double chip = chip_cost(tiling, traversal, element_bytes);
  const double busy = chip == 0 ? memory : std::cbrt(std::pow(memory, 3) + std::pow(chip, 3));
  return (busy + exposed + cluster + shape + addresses + twins) * repetition(traversal);
}

double joined_cost(double separate, int passes, const Tiling& first, std::int64_t group_elements,
                   int element_bytes, const DeviceLimits& device) {
  const auto share_of_l2 = [&](std::int64_t elements) {
    return static_cast<double>(elements * element_bytes) / static_cast<double>(device.l2_bytes);
  };
  const double group = (passes - 1) * share_of_l2(group_elements);
  const double running =
      share_of_l2(two_to(first.tile_bits()) * first.resident_blocks * device.multiprocessors);
  if (group > 0.45 || group + running > 0.7) return std::numeric_limits<double>::infinity();
  // Moving the data through L2 takes 0.775 copies for each pass, however little reaches DRAM.
  return (0.775 * passes) + (0.5 * (separate - passes)) + group +
         (first.resident_blocks == 1 ? 0.15 : 0);
}

}  // namespace stagefft::plans

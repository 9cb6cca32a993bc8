#include "plans/search/cost.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/traffic.hpp"

namespace stagefft::plans {
namespace {

/// What a joined pass takes to move the data through L2, however little reaches DRAM.
constexpr double through_l2 = 0.69;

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

/// Of the memory traffic, and of a cluster's trades.
double movement(const Pass& pass, double memory) {
  const Tiling& tiling = pass.tiling;
  if (tiling.cluster == 1) return memory;
  // Fetching mirror points costs less than a whole trade, and least where lanes cross the lines.
  // The extra for powers of two is a compromise: an H100 measures less, and an H200 more.
  const double mirrors =
      (pass.addressing.store.count > 0 ? 0.5 : 0.8) + (is_power_of_two(tiling.length()) ? 0.2 : 0);
  const double trading =
      0.79 * (1 + int{pass.role.convolves} + (pass.role.fixes_up_whole() ? mirrors : 0));
  // Other lengths than powers of two trade misaligned runs, and very small blocks short ones.
  const double waiting =
      (is_power_of_two(tiling.length()) ? 0.0037 : 0.039) * std::log2(tiling.cluster);
  const bool small = tiling.block_points() * pass.role.point_bytes < 12 << 10;
  // The two overlap, but not quite fully.
  return std::pow(std::pow(memory, 8) + std::pow(trading, 8), 0.125) + waiting +
         (small ? 0.055 : 0);
}

/// A cluster starts only when all its blocks find room in one group of about 16 multiprocessors. So
/// some places for blocks stay empty, and the time on chip grows by this factor.
double empty_places(const Tiling& tiling) {
  const int side_by_side = max_cluster_blocks / tiling.cluster;
  return tiling.cluster == 1 ? 1 : 1 + (1.7 / (side_by_side * tiling.resident_blocks));
}

/// For each point. Threads gather a tile's samples, and its carry.
double overlap_add_instructions(const Pass& pass) {
  const double carry = 1 / static_cast<double>(pass.lines_per_tile());
  return pass.role.overlap_adds() ? 0.06 + (0.1 * (pass.addressing.out.share + carry)) : 0;
}

/// Of a sliding sum's products, and of the samples and weights that each thread's frames share.
double sliding_cost(const Pass& pass) {
  if (!pass.role.slides()) return 0;
  const auto terms = static_cast<double>(pass.role.input_terms);
  const double cost =
      (0.0127 * terms) + (0.13 * (terms - 1) / sliding_frames(pass.tiling, pass.role));
  // Its loads depend on L1, and suffer from a cluster's short runs and waits.
  const double trading =
      pass.tiling.cluster > 1 ? 0.25 + (0.25 * pass.tiling.steps_before_trade) : 0;
  return (pass.role.sums ? 1 : 0.4) * (cost + trading);  // stores hide the rest
}

/// An OverlapAdd reads its window and weights through L1, which is what its blocks leave of shared
/// memory.
double crowding_cost(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const std::int64_t bytes = (tiling.block_points() + carry_points(tiling, pass.role)) *
                             pass.role.point_bytes * tiling.resident_blocks;
  return pass.role.overlap_adds() && bytes > 190 << 10 ? 0.15 : 0;
}

/// Of a busy thread's instructions.
double instructions(const Pass& pass) {
  const Role& role = pass.role;
  const Tiling& tiling = pass.tiling;
  const double one_way = ((role.point_bytes == 8 ? 0.0178 : 0.012) * arithmetic(tiling)) +
                         (0.044 * (tiling.steps() - 1));
  const int regroupings = int{regroups(pass, Side::in) && !role.slides()} +
                          int{regroups(pass, Side::out) && !role.convolves && !role.overlap_adds()};
  const bool has_bounds = pass.addressing.in.share * pass.addressing.out.share < 1;
  // Each thread has to locate its mirror lines, however few points it holds.
  const double mirrors = role.mirror_lines ? 1.7 / data_registers(tiling, role) : 0;
  // Other lengths take divisions to find a mirror point's block, and the slots of a later trade.
  const bool divides = tiling.cluster > 1 && !is_power_of_two(tiling.length());
  const double trading =
      (pass.role.fixes_up_whole() ? 0.1 : 0) + (tiling.steps_before_trade > 1 ? 0.04 : 0);
  return ((role.convolves ? 2 : 1) * one_way) + (0.1 * regroupings) +
         (role.fix_up == FixUp::none ? 0 : 0.08) + (has_bounds ? 0.08 : 0) + mirrors +
         (divides ? trading : 0) + overlap_add_instructions(pass);
}

/// The lines that a pass computes for each one that it stores. With mirror lines, those at both
/// ends of the digit that picks first lines are computed twice. Shared frames fill whole tiles.
double repetition(const Pass& pass) {
  if (const std::optional<SharedFrames>& frames = pass.role.frames) {
    const std::int64_t lines = pass.lines_per_tile();
    return static_cast<double>(ceil_divide(frames->count, lines) * lines) /
           static_cast<double>(frames->count);
  }
  const Addressing& addressing = pass.addressing;
  const auto digit = std::ranges::find_if(addressing.mirror_digits, &MirrorDigit::picks_first);
  return digit == addressing.mirror_digits.end() ? 1 : 1 + (2 / static_cast<double>(digit->size));
}

/// What idle threads multiply the instructions' time by. Those in a busy warp cost the most.
double idleness(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  double factor = 0;
  for (int step = 0; step < tiling.steps(); ++step) {
    const std::int64_t dfts = tiling.block_points() / step_unit(tiling, pass.role, step);
    const auto idle_among = [&](std::int64_t threads) {
      return static_cast<double>((ceil_divide(dfts, threads) * threads) - dfts) /
             static_cast<double>(dfts);
    };
    factor += 1 + (0.22 * idle_among(tiling.threads)) + (0.87 * idle_among(warp_threads));
  }
  return factor / tiling.steps();
}

/// A thread works out an address for each line that it holds. If rows are no longer than a warp,
/// each of its registers may hold another line.
double address_cost(const Pass& pass) {
  const auto length = static_cast<double>(pass.tiling.length());
  const double points = thread_points(pass.tiling, pass.role);
  const bool short_rows = length <= warp_threads && pass.addressing.load.count == 0;
  return 0.004 * (short_rows ? points : std::max(std::log2(points / length) - 1, 0.0));
}

/// The time for which the blocks of a multiprocessor are resident, given their `compute` time. Each
/// loads, computes and stores in turn, and only the others can fill its pauses.
double latency(const Demand& demand, double compute, bool joined) {
  // A joined block also waits for its ticket and for the counters.
  const double pauses = demand.pauses + (joined ? 12.6 : 0);
  // Few warps leave gaps between their instructions, and very many are slow to start and to end.
  const double slowed = 1.28 * compute * (1 + (134.0 / demand.threads));
  return ((pauses / demand.tile_kib) + slowed + (demand.threads > 700 ? 0.05 : 0)) /
         demand.resident_blocks;
}

/// `waiting` is what a join adds to the time in memory.
double launch_cost(std::span<const Demand> passes, double waiting) {
  const bool joined = passes.size() > 1;
  double code = 0;
  for (const Demand& pass : passes) code += pass.code;
  // Past some length a kernel outgrows the instruction cache, and the sooner the more blocks are at
  // different places in it.
  const int blocks = passes.front().resident_blocks;
  const double fetching = 1 + (0.0044 * std::max(code - 49, 0.0) * blocks * blocks);

  double memory = waiting;
  double compute = 0;
  double resident = 0;
  double unhidden = 0;
  for (const Demand& pass : passes) {
    // Short runs cost the most where three passes share L2.
    const double excess = (passes.size() > 2 && pass.memory > 1 ? 1.8 : 0.87) * (pass.memory - 1);
    memory += joined ? through_l2 + excess : pass.memory;
    compute += pass.compute * fetching;
    resident += latency(pass, pass.compute * fetching, joined);
    unhidden += pass.unhidden;
  }
  // All three run at once, so the slowest counts for most.
  const auto cube = [](double time) { return time * time * time; };
  return std::cbrt(cube(memory) + cube(compute) + cube(resident)) + unhidden;
}

double joined_cost(const Join& join, std::span<const Pass> joined, const DeviceLimits& device) {
  const Pass& first = joined.front();
  const auto share_of_l2 = [&](std::int64_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(device.l2_bytes);
  };
  const double waiting = (join.count() - 1) * share_of_l2(join.group_bytes);
  const double running = share_of_l2(first.role.point_bytes * resident_tiles(first.tiling, device) *
                                     first.tiling.tile_points());
  if (waiting > 0.45 || waiting + running > 0.7) return std::numeric_limits<double>::infinity();
  // A block starts for every turn, even if its tile is not full or its pass has none left.
  double unused = 0;
  std::vector<Demand> demands;
  for (const Pass& pass : joined) {
    unused += 1 - (static_cast<double>(join.group_bytes) / 1024 /
                   demands.emplace_back(demand_of(pass)).tile_kib /
                   static_cast<double>(join.group_turns()));
  }
  // L2 writes a ring to memory unless it is discarded.
  const double ring = joined.back().can_discard() == Discard::nothing ? 0.2 : 0.12;
  return launch_cost(demands, (0.68 * waiting) + (join.has_ring ? ring : 0)) +
         (idle_turn_cost * unused) + (groups_share_sectors(joined.back()) ? 0.7 : 0);
}

/// A chunk's launch ends with the GPU partly idle, for about as long as one block takes. The
/// chunk's true size depends on the batch, so this is fitted to a typical one.
double tail_cost(const Demand& demand, const DeviceLimits& device) {
  const double resident_bytes =
      1024 * demand.tile_kib * demand.resident_blocks * device.multiprocessors;
  return 1.3 * latency(demand, demand.compute, false) * resident_bytes / cached_workspace;
}

}  // namespace

Demand demand_of(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const double repeated = repetition(pass);
  const double kib = static_cast<double>(tiling.block_points() * pass.role.point_bytes) / 1024;
  const double gaps = empty_places(tiling);
  const double busy = instructions(pass);
  const double starting = 1.76 / kib;  // blocks start no faster than this
  // If short rows are regrouped, each of a thread's points may be at frequency 0 and wait for two
  // further loads.
  const bool reloads =
      pass.role.mirror_lines && pass.role.fix_up == FixUp::on_load && regroups(pass, Side::in);
  // A sum that does not slide loads every term, in a loop.
  const double terms =
      pass.role.slides()
          ? 0
          : 0.07 * static_cast<double>(std::min<std::int64_t>(pass.role.input_terms, 16));
  const int exchanges = tiling.steps() - 1 + int{pass.role.frames.has_value()};
  return {.memory = movement(pass, std::max(memory_cost(pass) * repeated, starting)),
          .compute = (busy + terms) * idleness(pass) * repeated * gaps,
          .code = busy * data_registers(tiling, pass.role),
          .pauses = (6.3 * exchanges * (pass.role.convolves ? 2 : 1) * gaps) +
                    (reloads ? 0.01 * thread_points(tiling, pass.role) * kib : 0),
          .unhidden = address_cost(pass) + (sliding_cost(pass) * repeated) + crowding_cost(pass),
          .tile_kib = kib,
          .threads = tiling.threads,
          .resident_blocks = tiling.resident_blocks};
}

double cost_of(std::span<const Demand> launch) { return launch_cost(launch, 0); }

double cost_of(const Pass& pass) { return cost_of(std::array{demand_of(pass)}); }

double cost_of(const Chain& chain, const DeviceLimits& device) {
  const std::optional<Join>& join = chain.join;
  const bool in_chunks = chain.data_bytes > 0 && !(join && join->has_ring);
  double cost =
      join ? joined_cost(*join, std::span(chain.passes).subspan(join->first, join->count()), device)
           : 0;
  for (int number = 0; const Pass& pass : chain.passes) {
    if (!join || !join->has(number)) cost += cost_of(pass);
    if (in_chunks) cost += tail_cost(demand_of(pass), device);
    if (!can_coalesce(pass)) cost += last_resort;
    ++number;
  }
  // The same recipe serves in place, where this would take a workspace.
  return cost + (chain.reorders ? 0.05 : 0);
}

double least_cost(const GpuProblem& problem, int count) {
  // Each pass costs at least 1, less what it saves by loading or storing less.
  const auto bytes = [](Format format) { return format.share * format.bytes(); };
  const double ends = bytes(problem.in.format) + (problem.sums ? 0 : bytes(problem.out.format));
  const double apart = problem.passes_run(count) - 1 + (0.5 * ends / problem.point_bytes);
  return count == 1 ? apart : apart - ((1 - through_l2) * problem.passes_run(2));
}

double least_joined_cost(const GpuProblem& problem, double apart) {
  return (0.75 * apart) - ((0.75 - through_l2) * problem.passes_run(2));
}

}  // namespace stagefft::plans

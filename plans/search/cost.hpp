// The cost model. A cost is an estimated time over that of a copy, for data that fills the GPU. The
// constants are fitted to a sweep on an H100; docs/tuning.md has the method.
#pragma once

#include <span>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// The cost of a block that starts in a join and finds no tile, as a fraction of one that does.
inline constexpr double idle_turn_cost = 0.12;

/// What a pass asks of the GPU, whether or not it is joined.
struct Demand {
  /// The costs of its loads and stores, and of its instructions, each by themselves.
  double memory = 0;
  double compute = 0;
  /// The length of its instructions, in units of about 1 KiB.
  double code = 0;
  /// How long a block waits at barriers, as the KiB that it could move meanwhile.
  double pauses = 0;
  /// Costs that nothing hides, such as that of finding each line if a thread holds many.
  double unhidden = 0;
  /// Of one block.
  double tile_kib = 0;
  int threads = 0;
  int resident_blocks = 0;
};

Demand demand_of(const Pass& pass);

/// Of passes that share a launch, if L2 has room to spare.
double cost_of(std::span<const Demand> launch);

/// Of a pass that has a launch to itself, if its accesses coalesce.
double cost_of(const Pass& pass);

/// Infinite if L2 cannot hold what its joined passes hand to each other.
double cost_of(const Chain& chain, const DeviceLimits& device);

// Lower bounds, for skipping recipes that cannot win.

/// Of any recipe with this many passes, joined or not.
double least_cost(const GpuProblem& problem, int count);
/// Of joining some passes that cost `apart` in all.
double least_joined_cost(const GpuProblem& problem, double apart);

}  // namespace stagefft::plans

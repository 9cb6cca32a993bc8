#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <vector>

#include <stagefft/problem.hpp>

#include "bench/contenders.hpp"
#include "bench/gpu.hpp"

namespace stagefft::bench {

enum class Placement : std::uint8_t { out_of_place, in_place };

template <class Real>
using MakeContender = Contender<Real> (*)(const Gpu&, const Problem&);

/// One problem at each length from 2^min_stages to 2^max_stages.
template <class Real>
struct Family {
  const char* name;
  int min_stages;
  int max_stages;
  /// A dense, forward problem of this length.
  Problem (*problem)(std::int64_t length);
  Placement placement;
  /// How many executions are queued back to back for one timing.
  int executions;
  /// Those to time besides the library, cuFFT and a copy.
  std::vector<MakeContender<Real>> others;
};

/// Plans, checks and times every contender at one length. Each iteration of `state` times each of
/// them once, so that a drift of the clocks falls on all alike. Sets these counters:
///
///   NAME_ms               the median time of an execution, for each contender and for "copy"
///   NAME_workspace_bytes
///   plan_ms, replan_ms    the library's first plan of the problem, and the same plan again
///
/// Throws if anything fails, or if a result differs from cuFFT's.
template <class Real>
void measure(benchmark::State& state, const Gpu& gpu, const Family<Real>& family, int stages);

}  // namespace stagefft::bench

// Checks and times contenders under Google Benchmark, on the CPU and on a GPU alike.

#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/common/arena.hpp"
#include "bench/common/contender.hpp"
#include "bench/common/task.hpp"

namespace stagefft::bench {

/// A figure that is reported for each contender. Each comment gives its name in the JSON output.
enum class Counter : std::uint8_t {
  median_ms,        ///< NAME_ms
  median_us,        ///< NAME_us
  least_us,         ///< NAME_least_us
  error,            ///< NAME_error, for checked contenders only
  workspace_bytes,  ///< NAME_workspace_bytes, for checked contenders only
};

struct Method {
  /// The number of executions that run back to back in one timing.
  int executions;
  std::vector<Counter> counters;
  /// The contender whose time Google Benchmark prints in its own column.
  std::string printed = "stagefft";
  /// The first contender runs for this long before the first round.
  double warm_up_seconds = 0;
  /// Whether each round takes the contenders in a different order.
  bool permute = false;
};

/// Checks every contender's result, times the contenders, and sets their counters. Each iteration
/// of `state` is a round that times every contender once, so a drift in the machine's speed affects
/// them all alike. The arena must have been filled. Throws if a check fails.
void measure(benchmark::State& state, Arena& arena, const std::vector<Contender>& contenders,
             const Method& method);

/// Registers one benchmark of so many `rounds` for each shape. If `run` throws, its case fails and
/// the others still run.
void register_cases(const std::string& family, const std::vector<Shape>& shapes, int rounds,
                    const std::function<void(benchmark::State&, const Shape&)>& run);

/// Runs the cases that the command line selects, and returns the program's exit status. That is a
/// failure if any case fails, or if none is selected.
int run_cases();

}  // namespace stagefft::bench

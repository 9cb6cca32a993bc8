#include "bench/common/measure.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <numeric>

#include "bench/common/families.hpp"
#include "bench/common/timing.hpp"

namespace stagefft::bench {
namespace {

/// Google Benchmark reports a failed case and goes on, so the exit status needs this.
bool any_case_failed = false;

struct Result {
  double error = 0;
  /// The time of one execution, in each round.
  std::vector<double> seconds;
};

void report(benchmark::State& state, Counter counter, const Contender& contender,
            const Result& result) {
  const auto set = [&](const char* suffix, double value) {
    state.counters[contender.name + suffix] = value;
  };
  switch (counter) {
    case Counter::median_ms:
      set("_ms", 1e3 * median(result.seconds));
      break;
    case Counter::median_us:
      set("_us", 1e6 * median(result.seconds));
      break;
    case Counter::least_us:
      set("_least_us", 1e6 * std::ranges::min(result.seconds));
      break;
    case Counter::error:
      if (contender.checked) set("_error", result.error);
      break;
    case Counter::workspace_bytes:
      if (contender.checked)
        set("_workspace_bytes", static_cast<double>(contender.workspace_bytes));
      break;
  }
}

}  // namespace

void measure(benchmark::State& state, Arena& arena, const std::vector<Contender>& contenders,
             const Method& method) {
  std::vector<Result> results(contenders.size());
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::size_t index : order) {
    if (contenders[index].checked) results[index].error = arena.verify(contenders[index]);
  }

  for (double busy = 0; busy < method.warm_up_seconds;) {
    busy += method.executions * arena.time(contenders.front(), method.executions);
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const std::size_t index : order) {
      const double seconds = arena.time(contenders[index], method.executions);
      results[index].seconds.push_back(seconds);
      if (contenders[index].name == method.printed) state.SetIterationTime(seconds);
    }
    if (method.permute) std::ranges::next_permutation(order);
  }

  for (const std::size_t index : order) {
    for (const Counter counter : method.counters) {
      report(state, counter, contenders[index], results[index]);
    }
  }
}

void register_cases(const std::string& family, const std::vector<Shape>& shapes, int rounds,
                    const std::function<void(benchmark::State&, const Shape&)>& run) {
  for (const Shape& shape : shapes) {
    const auto attempt = [run, shape](benchmark::State& state) {
      try {
        run(state, shape);
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
        any_case_failed = true;
      }
    };
    benchmark::RegisterBenchmark(case_name(family, shape).c_str(), attempt)
        ->Iterations(rounds)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

int run_cases() {
  const bool passed = benchmark::RunSpecifiedBenchmarks() > 0 && !any_case_failed;
  benchmark::Shutdown();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace stagefft::bench

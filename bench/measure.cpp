#include "bench/measure.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>

#include "bench/timing.hpp"

namespace stagefft::bench {
namespace {

/// The GPU idles while plans compile, and its clocks need this long to rise again.
constexpr double warm_up_milliseconds = 50;

/// Plans the library's contender, and records how long that takes the first time and later.
Contender time_planning(benchmark::State& state, const Gpu& gpu, const Task& task,
                        Planning planning) {
  Contender first;
  const double first_time = 1e3 * seconds_for([&] { first = ours(gpu, task); });
  if (planning == Planning::in_turn) state.counters["plan_ms"] = first_time;
  std::vector<double> later(5);
  for (double& time : later) time = 1e3 * seconds_for([&] { ours(gpu, task); });
  state.counters["replan_ms"] = median(later);
  return first;
}

/// Warms the GPU up, runs the iterations, and sets every NAME_ms. The two functions return the mean
/// time of so many `executions`.
template <class TimeCopy, class Time>
void time_in_turn(benchmark::State& state, const std::vector<Contender>& contenders, int executions,
                  const TimeCopy& time_copy, const Time& time) {
  for (double busy = 0; busy < warm_up_milliseconds;) busy += executions * time_copy();

  std::vector<double> copy_times;
  std::vector<std::vector<double>> times(contenders.size());
  for ([[maybe_unused]] const auto iteration : state) {
    copy_times.push_back(time_copy());
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      times[index].push_back(time(contenders[index]));
    }
    state.SetIterationTime(times.front().back() / 1000);
  }
  state.counters["copy_ms"] = median(copy_times);
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    state.counters[contenders[index].name + "_ms"] = median(times[index]);
  }
}

}  // namespace

void measure(benchmark::State& state, const Gpu& gpu, Arrays& arrays, const Contest& contest,
             int stages) {
  const Task task = contest.family.task(stages);
  const Contender judge = cufft(gpu, task);
  std::vector contenders{time_planning(state, gpu, task, contest.planning), judge};
  for (const auto make : contest.others) contenders.push_back(make(gpu, task));

  Arena arena(gpu, arrays, task, judge);
  for (const Contender& contender : contenders) {
    arena.verify(contender, contest.placement);
    state.counters[contender.name + "_workspace_bytes"] =
        static_cast<double>(contender.workspace_bytes);
  }

  const Contender copy = device_copy(gpu, task);
  time_in_turn(
      state, contenders, contest.executions,
      [&] { return arena.milliseconds(copy, Placement::out_of_place, contest.executions); },
      [&](const Contender& each) {
        return arena.milliseconds(each, contest.placement, contest.executions);
      });
}

void measure(benchmark::State& state, const Gpu& gpu, Arrays& arrays, const Workload& workload,
             int stages, int executions) {
  const std::int64_t length = std::int64_t{1} << stages;
  const Contender pipeline = workload.ours(gpu, length);
  const Baselines baselines = workload.baselines(gpu, length);
  std::vector contenders{pipeline, baselines.unfused};
  for (const auto& plan : baselines.with_callbacks) {
    try {
      contenders.push_back(plan());
    } catch (const std::runtime_error& error) {
      state.SetLabel(std::string("callbacks were not planned: ") + error.what());
      cudaGetLastError();  // so that the next launch is not blamed
    }
  }

  // The baseline runs again after the library, which shows that the input is intact.
  const WorkloadArena arena(gpu, arrays, baselines);
  for (const Contender& contender : contenders) {
    const bool is_ours = contender.name == pipeline.name;
    state.counters[contender.name + "_error"] =
        arena.verify(contender, is_ours ? workload.tolerance : workload.baseline_tolerance);
  }
  state.counters[pipeline.name + "_workspace_bytes"] =
      static_cast<double>(pipeline.workspace_bytes);

  const Contender copy = arena.device_copy();
  const auto time = [&](const Contender& each) { return arena.milliseconds(each, executions); };
  time_in_turn(state, contenders, executions, [&] { return time(copy); }, time);
}

}  // namespace stagefft::bench

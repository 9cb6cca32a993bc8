// Times the library beside cuFFT and a device copy. bench/report.py reads the JSON output:
//
//   STAGEFFT_CACHE_DIR=off stagefft_bench --benchmark_out=results.json
//
// The variable turns off the disk cache, so that planning times include compilation.
// --benchmark_filter=REGEX selects cases, whose names begin like "r2c_2d_fp32/log2n:9/".
// --benchmark_filter=pipeline selects the workloads that a Pipeline does, and nothing else.
// --benchmark_filter=drawn selects the families of drawn sizes, and --seed=N draws other sizes.
// --plan_in_turn also times the first plan of each real and many-axis case. That is much slower:
// without it, their kernels are compiled ahead on all cores.

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "bench/common/cases.hpp"
#include "bench/common/drawn.hpp"
#include "bench/common/measure.hpp"
#include "bench/common/timing.hpp"
#include "bench/gpu/contenders.hpp"
#include "bench/gpu/families.hpp"
#include "bench/gpu/workloads.hpp"
#include "reference/norms.hpp"

namespace stagefft::bench {
namespace {

constexpr int rounds = 11;
/// A timing has few executions of a gibibyte, and many of a small case, so host overhead counts.
constexpr int few_executions = 3;
constexpr int many_executions = 200;
/// The GPU idles while plans compile, and its clocks need this long to rise again.
constexpr double warm_up_seconds = 0.05;

/// A family of plain transforms, and how to time it.
struct TimedFamily {
  Family family;
  int executions = few_executions;
  /// The contenders to time besides stagefft, cuFFT and a copy.
  std::vector<Contender (*)(const Gpu&, const Task&)> others{};
  bool in_place = false;
  /// If so, its kernels are compiled before its first case, and its first plans are not timed.
  bool compiled_ahead = false;
  /// Its executions are replayed from a graph.
  bool replayed = false;
};

/// Those that would take long to compile in turn.
std::vector<Family> large_families(std::uint64_t seed) {
  std::vector<Family> families = real_and_many_axis_families();
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    for (const auto& drawn : {drawn_families(precision, seed), drawn_boxes(precision, seed)}) {
      for (const Family& family : drawn) {
        families.emplace_back(family).name += precision == Precision::fp32 ? "_fp32" : "_fp64";
      }
    }
  }
  return families;
}

std::vector<TimedFamily> timed_families(bool plan_in_turn, std::uint64_t seed) {
  constexpr Precision fp32 = Precision::fp32;
  constexpr Kind complex = Kind::complex;
  std::vector<TimedFamily> families{
      {.family = rows_fp32(), .others = {plan_textbook}},
      {.family = {"columns_fp32", fp32, complex, powers_of_two(1, 20), Batch::last},
       .others = {plan_textbook, plan_transposed}},
      {.family = {"in_place_fp32", fp32, complex, powers_of_two(1, 27)}, .in_place = true},
      {.family = {"small_fp32", fp32, complex, powers_of_two(1, 21), Batch::first, 16 * mebibyte},
       .executions = many_executions},
      {.family = {"single_fp32", fp32, complex, powers_of_two(8, 22), Batch::none},
       .executions = many_executions},
      {.family = rows_fp64(), .others = {plan_textbook}},
  };
  // These come last, so that compiling them ahead cannot shorten a plan that is timed.
  for (const Family& family : large_families(seed)) {
    families.push_back({.family = family, .compiled_ahead = !plan_in_turn});
  }
  // These run the kernels of the families above, unless they cut an axis.
  for (const Family& family : {Family{"in_place_2d_fp32", fp32, complex, powers_of_two(4, 13, 2)},
                               Family{"in_place_3d_fp32", fp32, complex, powers_of_two(4, 9, 3)}}) {
    families.push_back({.family = family, .in_place = true, .compiled_ahead = !plan_in_turn});
  }
  for (const bool replayed : {false, true}) {
    for (Family& family : drawn_small_problems(seed)) {
      family.name.insert(0, replayed ? "drawn_replayed_" : "drawn_");
      families.push_back({.family = family, .executions = many_executions, .replayed = replayed});
    }
  }
  return families;
}

/// Returns 8·u·sqrt(log2 N). Correct results differ by under a quarter of that, and one wrong
/// element in 2^27 gives 50 times as much.
double tolerance_of(const Task& task) {
  const std::int64_t points = product(task.shape());
  return 8 * (task.precision == Precision::fp32 ? reference::error_unit<float>(points)
                                                : reference::error_unit<double>(points));
}

/// Plans every selected case on all cores. The library keeps the kernels after their plans have
/// gone. Nothing is timed meanwhile, since loading a kernel disturbs the GPU.
template <class AnyFamily, class MakePlan>
void compile_ahead(const std::vector<AnyFamily>& families, const MakePlan& make_plan) {
  std::cerr << attempt_in_parallel(select_cases(families, benchmark::GetBenchmarkFilter()),
                                   std::thread::hardware_concurrency(), make_plan);
}

/// Runs cases, and holds what they share.
class Runner {
 public:
  explicit Runner(std::uint64_t seed) : seed_(seed) {}

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }

  /// Checks each contender against cuFFT, and sets NAME_ms and NAME_workspace_bytes. It also sets
  /// plan_ms for stagefft's first plan, and replan_ms for the same plan made again.
  void run(benchmark::State& state, const TimedFamily& timed, const Shape& shape) {
    if (timed.compiled_ahead && !std::exchange(transforms_compiled_, true)) {
      compile_ahead(large_families(seed_), [this](const Family& family, const Shape& each) {
        plan_stagefft(gpu_, family.task(each));
      });
    }
    const Task task = timed.family.task(shape);
    Contender cufft = plan_cufft(gpu_, task);
    cufft.tolerance = tolerance_of(task);
    std::vector contenders{time_planning(state, task, !timed.compiled_ahead), cufft};
    for (const auto plan : timed.others) contenders.push_back(plan(gpu_, task));
    for (Contender& contender : contenders) {
      contender.tolerance = cufft.tolerance;
      if (timed.in_place) contender.input = Input::in_place;
      // With a copy for each of many executions, only cuFFT would find its input out of L2.
      if (timed.executions == many_executions && task.kind == Kind::complex_to_real)
        contender.input = Input::restored_per_timing;
    }
    contenders.insert(contenders.begin(), device_copy(gpu_, task.signal().bytes()));

    arena_.resize(task.in(), task.out(), task.out().type);
    arena_.fill([&](void* array) { gpu_.make_input(task, array); }, cufft);
    gpu_.set_replays(timed.replayed);
    measure(state, arena_, contenders,
            {.executions = timed.executions,
             .counters = {Counter::median_ms, Counter::workspace_bytes},
             .warm_up_seconds = warm_up_seconds});
  }

  /// Sets NAME_ms, NAME_error and stagefft_workspace_bytes. Callbacks that cuFFT cannot plan are
  /// left out, and the case's label says why.
  void run(benchmark::State& state, const Workload& workload, const Shape& shape) {
    if (!std::exchange(pipelines_compiled_, true)) {
      compile_ahead(workloads(seed_), [this](const Workload& selected, const Shape& each) {
        selected.pipeline(gpu_, each.front());
      });
    }
    Contender pipeline = workload.pipeline(gpu_, shape.front());
    pipeline.tolerance = workload.tolerance;
    const Baselines baselines = workload.baselines(gpu_, shape.front());
    std::vector contenders{baselines.unfused};
    for (const auto& plan : baselines.with_callbacks) {
      try {
        contenders.push_back(plan());
      } catch (const std::runtime_error& error) {
        state.SetLabel(std::string("callbacks were not planned: ") + error.what());
        cudaGetLastError();  // Clears the error, which the next launch would otherwise report.
      }
    }
    for (Contender& contender : contenders) contender.tolerance = workload.baseline_tolerance;
    // The copy moves as many bytes as reading the input once and writing the output once.
    const std::size_t copy_bytes = (baselines.in.bytes() + baselines.out.bytes()) / 2;
    contenders.insert(contenders.begin(), {device_copy(gpu_, copy_bytes), pipeline});

    arena_.resize(baselines.in, baselines.out,
                  baselines.fp32_reference ? Scalar::fp32 : baselines.out.type);
    const auto make_input = [&](void* array) {
      if (baselines.real_length == 0) {
        fill_with_noise(baselines.in, array, gpu_.stream());
      } else {
        fill_with_hermitian_noise(baselines.in, array, {baselines.real_length}, gpu_.stream());
      }
    };
    arena_.fill(make_input, baselines.fp32_reference.value_or(baselines.unfused));
    gpu_.set_replays(false);
    measure(state, arena_, contenders,
            {.executions = few_executions,
             .counters = {Counter::median_ms, Counter::error},
             .warm_up_seconds = warm_up_seconds});
    state.counters["stagefft_workspace_bytes"] = static_cast<double>(pipeline.workspace_bytes);
  }

 private:
  Contender time_planning(benchmark::State& state, const Task& task, bool report_first) const {
    Contender first;
    const double first_time = 1e3 * seconds_for([&] { first = plan_stagefft(gpu_, task); });
    if (report_first) state.counters["plan_ms"] = first_time;
    std::vector<double> later(5);
    for (double& time : later) time = 1e3 * seconds_for([&] { plan_stagefft(gpu_, task); });
    state.counters["replan_ms"] = median(later);
    return first;
  }

  std::uint64_t seed_;
  Gpu gpu_;
  Arena arena_{gpu_};
  bool transforms_compiled_ = false;
  bool pipelines_compiled_ = false;
};

/// CUDA's version 13000 is "13.0".
std::string cuda_version(cudaError_t (*query)(int*)) {
  int version = 0;
  check(query(&version), "a query of CUDA's version");
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// cuFFT's version 12001 is "12.0.1".
std::string cufft_version() {
  int version = 0;
  if (cufftGetVersion(&version) != CUFFT_SUCCESS) {
    throw std::runtime_error("cufftGetVersion failed");
  }
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 100) + "." +
         std::to_string(version % 100);
}

int run_benchmarks(bool plan_in_turn, std::uint64_t seed) {
  Runner runner(seed);
  benchmark::AddCustomContext("seed", std::to_string(seed));
  const char* cache = std::getenv("STAGEFFT_CACHE_DIR");
  benchmark::AddCustomContext("gpu", runner.gpu().device().name());
  benchmark::AddCustomContext("cuda_driver", cuda_version(cudaDriverGetVersion));
  benchmark::AddCustomContext("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  benchmark::AddCustomContext("cufft", cufft_version());
  benchmark::AddCustomContext("disk_cache",
                              cache != nullptr && std::string_view(cache) == "off" ? "off" : "on");

  const auto run = [&runner](const auto& family) {
    return [&runner, family](benchmark::State& state, const Shape& shape) {
      runner.run(state, family, shape);
    };
  };
  for (const TimedFamily& timed : timed_families(plan_in_turn, seed)) {
    register_cases(timed.family.name, timed.family.shapes, rounds, run(timed));
  }
  for (const Workload& workload : workloads(seed)) {
    register_cases(workload.name, workload.shapes, rounds, run(workload));
  }
  return run_cases();
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const std::uint64_t seed = stagefft::bench::take_seed(argc, argv);
  const bool plan_in_turn = argc == 2 && std::string_view(argv[1]) == "--plan_in_turn";
  if (!plan_in_turn && benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  return stagefft::bench::run_benchmarks(plan_in_turn, seed);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

// Times the library beside cuFFT and a device copy. bench/report.py reads the JSON output:
//
//   STAGEFFT_CACHE_DIR=off stagefft_bench --benchmark_out=results.json
//
// The variable turns off the disk cache, so that planning times include compilation.
// --benchmark_filter=REGEX selects cases, whose names begin like "r2c_2d_fp32/log2n:9/".
// --benchmark_filter=pipeline selects the workloads that a Pipeline does, and nothing else.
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
#include <vector>

#include "bench/cases.hpp"
#include "bench/measure.hpp"

namespace stagefft::bench {
namespace {

/// The timings of each contender, whose median is reported.
constexpr int timings = 11;
/// The executions in one timing: few of a gibibyte, and many where the host's share matters.
constexpr int short_queue = 3;
constexpr int long_queue = 200;

Problem single(std::int64_t /*points*/, std::int64_t length) {
  return {.shape = {length}, .axes = {0}};
}

/// The real and many-axis families come last, so that compiling them ahead shortens no timed plan.
std::vector<Contest> list_contests(Planning real_and_many_axis_planning) {
  using enum Placement;
  constexpr Precision fp32 = Precision::fp32;
  constexpr Kind complex = Kind::complex;
  std::vector<Contest> contests{
      {rows_fp32, out_of_place, short_queue, {textbook}},
      {{"columns_fp32", fp32, complex, 1, 20, columns},
       out_of_place,
       short_queue,
       {textbook, cufft_transposed}},
      {{"in_place_fp32", fp32, complex, 1, 27, cubes<1>}, in_place, short_queue},
      {{"small_fp32", fp32, complex, 1, 21, cubes<1>, 16 * mebibyte}, out_of_place, long_queue},
      {{"single_fp32", fp32, complex, 8, 22, single}, out_of_place, long_queue},
      {rows_fp64, out_of_place, short_queue, {textbook}},
  };
  for (const Family& family : real_and_many_axis_families) {
    contests.push_back({family, out_of_place, short_queue, {}, real_and_many_axis_planning});
  }
  return contests;
}

/// What the cases of one run share.
class Runner {
 public:
  [[nodiscard]] const Gpu& gpu() const { return gpu_; }
  /// Google Benchmark reports a failed case and goes on, so the exit status needs this.
  [[nodiscard]] bool failed() const { return failed_; }

  void run(benchmark::State& state, const Contest& contest) {
    attempt(state, [&](int stages) {
      if (contest.planning == Planning::ahead) compile_ahead();
      measure(state, gpu_, arrays_, contest, stages);
    });
  }

  void run(benchmark::State& state, const Workload& workload) {
    attempt(state, [&](int stages) {
      compile_pipelines_ahead();
      measure(state, gpu_, arrays_, workload, stages, short_queue);
    });
  }

 private:
  template <class Work>
  void attempt(benchmark::State& state, const Work& work) {
    try {
      work(static_cast<int>(state.range()));
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      failed_ = true;
    }
  }

  /// The library keeps kernels after their plan has gone. Nothing is timed meanwhile, since loading
  /// a kernel disturbs the GPU.
  void compile_ahead() {
    if (compiled_) return;
    compiled_ = true;
    std::cerr << attempt_in_parallel(
        select_cases(real_and_many_axis_families, benchmark::GetBenchmarkFilter()),
        std::thread::hardware_concurrency(), [this](const Case& each) { ours(gpu_, each.task); });
  }

  void compile_pipelines_ahead() {
    if (pipelines_compiled_) return;
    pipelines_compiled_ = true;
    struct Selected {
      std::string name;
      const Workload* workload;
      std::int64_t length;
    };
    std::vector<Selected> cases;
    for_each_selected(workloads(), benchmark::GetBenchmarkFilter(),
                      [&](const std::string& name, const Workload& workload, int stages) {
                        cases.push_back({name, &workload, std::int64_t{1} << stages});
                      });
    std::cerr << attempt_in_parallel(
        cases, std::thread::hardware_concurrency(),
        [this](const Selected& each) { each.workload->ours(gpu_, each.length); });
  }

  Gpu gpu_;
  Arrays arrays_{gpu_};
  bool compiled_ = false;
  bool pipelines_compiled_ = false;
  bool failed_ = false;
};

/// For a Contest and its Family, or for a Workload as both.
template <class Job, class Lengths>
void register_cases(Runner& runner, const Job& job, const Lengths& family) {
  const auto run = [&runner, job](benchmark::State& state) { runner.run(state, job); };
  benchmark::RegisterBenchmark(family.name, run)
      ->ArgName("log2n")
      ->DenseRange(family.min_stages, family.max_stages)
      ->Iterations(timings)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

/// 13000 is "13.0".
std::string cuda_version(cudaError_t (*query)(int*)) {
  int version = 0;
  check(query(&version), "a query of CUDA's version");
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// 12001 is "12.0.1".
std::string cufft_version() {
  int version = 0;
  if (cufftGetVersion(&version) != CUFFT_SUCCESS) {
    throw std::runtime_error("cufftGetVersion failed");
  }
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 100) + "." +
         std::to_string(version % 100);
}

bool run_benchmarks(Planning planning) {
  Runner runner;
  const char* cache = std::getenv("STAGEFFT_CACHE_DIR");
  benchmark::AddCustomContext("gpu", runner.gpu().device().name());
  benchmark::AddCustomContext("cuda_driver", cuda_version(cudaDriverGetVersion));
  benchmark::AddCustomContext("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  benchmark::AddCustomContext("cufft", cufft_version());
  benchmark::AddCustomContext("disk_cache",
                              cache != nullptr && std::string_view(cache) == "off" ? "off" : "on");

  for (const Contest& contest : list_contests(planning)) {
    register_cases(runner, contest, contest.family);
  }
  for (const Workload& workload : workloads()) register_cases(runner, workload, workload);
  return benchmark::RunSpecifiedBenchmarks() > 0 && !runner.failed();
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  using stagefft::bench::Planning;
  benchmark::Initialize(&argc, argv);
  const bool in_turn = argc == 2 && std::string_view(argv[1]) == "--plan_in_turn";
  if (!in_turn && benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  const bool passed =
      stagefft::bench::run_benchmarks(in_turn ? Planning::in_turn : Planning::ahead);
  benchmark::Shutdown();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

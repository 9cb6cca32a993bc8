// Times the library beside cuFFT and a device copy. bench/report.py reads the JSON output:
//
//   CUDA_CACHE_DISABLE=1 stagefft_bench --benchmark_out=results.json
//
// The variable turns off NVRTC's disk cache, so that planning times include compilation.

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <complex>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/measure.hpp"

namespace stagefft::bench {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
constexpr std::int64_t gibibyte = 1 << 30;
/// The timings of each contender, whose median is reported.
constexpr int timings = 11;
/// The executions in one timing: few of a gibibyte, and many where the host's share matters.
constexpr int short_queue = 3;
constexpr int long_queue = 200;

template <class Real, std::int64_t bytes>
Problem rows(std::int64_t length) {
  return {.shape = {bytes / std::int64_t{sizeof(std::complex<Real>)} / length, length}};
}

Problem columns(std::int64_t length) {
  return {.shape = {length, rows<float, gibibyte>(length).shape.front()}, .axes = {0}};
}

Problem single(std::int64_t length) { return {.shape = {length}}; }

using enum Placement;

std::vector<Family<float>> fp32_families() {
  return {
      {"rows_fp32", 1, 27, rows<float, gibibyte>, out_of_place, short_queue, {textbook}},
      {"columns_fp32", 1, 20, columns, out_of_place, short_queue, {textbook, cufft_transposed}},
      {"in_place_fp32", 1, 27, rows<float, gibibyte>, in_place, short_queue, {}},
      {"small_fp32", 1, 21, rows<float, 16 * mebibyte>, out_of_place, long_queue, {}},
      {"single_fp32", 8, 22, single, out_of_place, long_queue, {}},
  };
}

std::vector<Family<double>> fp64_families() {
  return {{"rows_fp64", 1, 26, rows<double, gibibyte>, out_of_place, short_queue, {textbook}}};
}

/// Google Benchmark reports a failed case and goes on, so `failures` counts them for the exit
/// status.
template <class Real>
void register_family(const Gpu& gpu, const Family<Real>& family, int& failures) {
  const auto run = [&gpu, family, &failures](benchmark::State& state) {
    try {
      measure(state, gpu, family, static_cast<int>(state.range()));
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      ++failures;
    }
  };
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

bool run_benchmarks() {
  const Gpu gpu;
  const char* cache_disabled = std::getenv("CUDA_CACHE_DISABLE");
  benchmark::AddCustomContext("gpu", gpu.device().name());
  benchmark::AddCustomContext("cuda_driver", cuda_version(cudaDriverGetVersion));
  benchmark::AddCustomContext("cuda_runtime", cuda_version(cudaRuntimeGetVersion));
  benchmark::AddCustomContext("cufft", cufft_version());
  benchmark::AddCustomContext("cuda_cache_disable",
                              cache_disabled == nullptr ? "0" : cache_disabled);

  int failures = 0;
  for (const auto& family : fp32_families()) register_family(gpu, family, failures);
  for (const auto& family : fp64_families()) register_family(gpu, family, failures);
  return benchmark::RunSpecifiedBenchmarks() > 0 && failures == 0;
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  const bool passed = stagefft::bench::run_benchmarks();
  benchmark::Shutdown();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

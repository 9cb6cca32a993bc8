// Regenerates plans/tuning/hopper.tuning: tunes each family at every length on 1 GiB of data.
// It saves after each problem and skips those that the file has, so a stopped run can go on.

#include <array>
#include <atomic>
#include <ctime>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <cuda_runtime_api.h>

#include <stagefft/stagefft.hpp>

#include "bench/common/cases.hpp"
#include "bench/gpu/families.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/validate.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft::bench {
namespace {

/// A family to tune, either as plain transforms or as pipelines.
struct TunedFamily : Family {
  /// The scalar type of both arrays, if it is not that of the precision.
  std::optional<Scalar> stored{};
  /// If this is set, the pipeline is a convolution, and `kind` says only whether the data is real.
  bool convolves = false;
};

std::vector<TunedFamily> tuned_families() {
  using enum Precision;
  // With columns longer than 2^22, a gibibyte has too few for the planner to treat as columns.
  std::vector<TunedFamily> families{
      {rows_fp32()},
      {{"columns_fp32", fp32, Kind::complex, powers_of_two(1, 22), Batch::last}},
      {rows_fp64()},
      {{"columns_fp64", fp64, Kind::complex, powers_of_two(1, 22), Batch::last}},
      {{"convolution_complex", fp32, Kind::complex, powers_of_two(6, 22)}, {}, true},
      {{"rows_fp16", fp32, Kind::complex, powers_of_two(4, 24), Batch::first, 2 * gibibyte},
       Scalar::fp16},
      {{"convolution_real", fp32, Kind::real_to_complex, powers_of_two(7, 22)}, {}, true},
  };
  for (const Family& family : real_and_many_axis_families()) families.push_back({family});
  return families;
}

/// Plans one case by timing candidates, which adds the fastest to `tuning`.
detail::UntypedPlan tune(const Device& device, const TunedFamily& family, const Shape& shape,
                         Tuning& tuning) {
  static constexpr std::array<float, 1> taps{1};
  detail::Signature signature = plans::signature_of(family.precision, family.kind);
  Operation operation = Fft{};
  if (family.stored) signature.in.scalar = signature.out.scalar = *family.stored;
  if (family.convolves) {
    signature.out = signature.in;
    operation = Convolve{{taps.data(), shape, {0}}};  // short taps would run in blocks
  }
  const PlanOptions options{.effort = Effort::measure, .tuning = &tuning};
  return {device, signature, family.task(shape).problem, {operation}, options};
}

/// Throws if the filter selects no case.
std::vector<Case<TunedFamily>> list_cases(const std::string& filter) {
  const std::vector<TunedFamily> families = tuned_families();
  std::vector<Case<TunedFamily>> cases = select_cases(families, filter);
  if (!cases.empty()) return cases;
  std::string names;
  for (const TunedFamily& family : families) names += text(" ", family.name);
  throw std::invalid_argument(text(filter, " matches no case of these families:", names));
}

std::string provenance(const Device& device) {
  const std::time_t now = std::time(nullptr);
  std::tm date{};
  gmtime_r(&now, &date);
  return text("# Measured by stagefft_tune on one ", device.name(), " with CUDA ",
              CUDART_VERSION / 1000, ".", CUDART_VERSION / 10 % 100, ", on ",
              std::put_time(&date, "%F"), ".");
}

/// Returns whether every case was tuned.
bool tune_all(const Device& device, const std::vector<Case<TunedFamily>>& cases,
              const std::filesystem::path& path) {
  Tuning{}.save(path);  // An unusable path fails here, before any tuning.
  Tuning tuning(path);
  tuning.with_table(
      [&](plans::TuningTable& table) { table.merge({.comments = {provenance(device)}}); });

  constexpr unsigned threads = 4;  // Some problems compile while another is timed.
  std::atomic<std::size_t> finished = 0;
  const auto tune_and_save = [&](const TunedFamily& family, const Shape& shape) {
    const detail::UntypedPlan plan = tune(device, family, shape, tuning);
    tuning.save(path);
    std::cerr << text("[", ++finished, "/", cases.size(), "] ", plan.describe());
  };
  const std::string failures = attempt_in_parallel(cases, threads, tune_and_save);
  std::cerr << failures;
  return failures.empty();
}

}  // namespace
}  // namespace stagefft::bench

int main(int count, char** arguments) try {
  if (count < 2 || count > 3 || arguments[1][0] == '-') {
    std::cerr << "usage: stagefft_tune FILE [FILTER]\n"
                 "FILTER is a regular expression, as for --benchmark_filter: 'c2c_[23]d_fp32' is\n"
                 "two families, and 'r2c_1d_fp64/log2n:20/' is one length.\n";
    return 2;
  }
  const auto cases = stagefft::bench::list_cases(count == 3 ? arguments[2] : "");
  return stagefft::bench::tune_all(stagefft::Device::cuda(), cases, arguments[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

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

#include "bench/cases.hpp"
#include "bench/families.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/validate.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft::bench {
namespace {

/// A family whose problems may be those of a Pipeline.
struct Subject : Family {
  /// Of both arrays, if it is not the precision's.
  std::optional<Scalar> stored{};
  /// Then its kind only says whether the data is real.
  bool convolves = false;
};

std::vector<Subject> list_subjects() {
  using enum Precision;
  // Past 2^22 rows, a gibibyte is too narrow for the planner to treat as columns.
  std::vector<Subject> subjects{
      {rows_fp32},
      {{"columns_fp32", fp32, Kind::complex, 1, 22, columns}},
      {rows_fp64},
      {{"columns_fp64", fp64, Kind::complex, 1, 22, columns}},
      {{"convolution_complex", fp32, Kind::complex, 6, 22, cubes<1>}, {}, true},
      {{"rows_fp16", fp32, Kind::complex, 4, 24, cubes<1>, 2 * gibibyte}, Scalar::fp16},
      {{"convolution_real", fp32, Kind::real_to_complex, 7, 22, cubes<1>}, {}, true},
  };
  for (const Family& family : real_and_many_axis_families) subjects.push_back({family});
  return subjects;
}

struct Job {
  std::string name;
  detail::Signature signature;
  Problem problem;
  Operation operation;
};

Job job_for(const std::string& name, const Subject& subject, int stages) {
  static constexpr std::array<float, 1> taps{1};
  Job job{name, plans::signature_of(subject.precision, subject.kind), subject.task(stages).problem,
          Fft{}};
  if (subject.stored) job.signature.in.scalar = job.signature.out.scalar = *subject.stored;
  if (subject.convolves) {
    job.signature.out = job.signature.in;
    job.operation = Convolve{taps};
  }
  return job;
}

/// Throws if the filter selects none.
std::vector<Job> list_jobs(const std::string& filter) {
  const std::vector<Subject> subjects = list_subjects();
  std::vector<Job> jobs;
  for_each_selected(subjects, filter,
                    [&](const auto&... which) { jobs.push_back(job_for(which...)); });
  if (!jobs.empty()) return jobs;
  std::string names;
  for (const Subject& subject : subjects) names += text(" ", subject.name);
  throw std::invalid_argument(text(filter, " matches no case of these families:", names));
}

std::string provenance(const Device& device) {
  const std::time_t now = std::time(nullptr);
  std::tm date{};
  gmtime_r(&now, &date);
  return text("# Measured by bench/stagefft_tune on one ", device.name(), " with CUDA ",
              CUDART_VERSION / 1000, ".", CUDART_VERSION / 10 % 100, ", on ",
              std::put_time(&date, "%F"), ".");
}

/// Returns whether every case was tuned.
bool tune_all(const Device& device, const std::vector<Job>& cases,
              const std::filesystem::path& path) {
  Tuning{}.save(path);  // creates the file, or refuses it before the wait
  Tuning tuning(path);
  tuning.with_table(
      [&](plans::TuningTable& table) { table.merge({.comments = {provenance(device)}}); });

  constexpr unsigned threads = 4;  // some problems compile while another is timed
  std::atomic<std::size_t> finished = 0;
  const std::string failures = attempt_in_parallel(cases, threads, [&](const Job& job) {
    const detail::UntypedPlan plan(device, job.signature, job.problem, {job.operation},
                                   {.effort = Effort::measure, .tuning = &tuning});
    tuning.save(path);
    std::cerr << text("[", ++finished, "/", cases.size(), "] ", plan.describe());
  });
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
  const auto cases = stagefft::bench::list_jobs(count == 3 ? arguments[2] : "");
  return stagefft::bench::tune_all(stagefft::Device::cuda(), cases, arguments[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

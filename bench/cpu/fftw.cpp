#include <fftw3.h>

#include <stdexcept>

#include "bench/cpu/libraries.hpp"
#include "reference/fftw.hpp"

namespace stagefft::bench {
namespace {

std::filesystem::path wisdom_prefix;

std::string wisdom_file(Precision precision) {
  return wisdom_prefix.string() + (precision == Precision::fp32 ? ".fp32" : ".fp64");
}

}  // namespace

BoundPlan plan_fftw(const Task& task, void* in, void* out) {
  const bool single = task.precision == Precision::fp32;
  const auto plan = single ? reference::planned_fftw<float> : reference::planned_fftw<double>;
  const auto save = single ? fftwf_export_wisdom_to_filename : fftw_export_wisdom_to_filename;
  BoundPlan bound = plan(task.problem, task.kind, in, out, Effort::measure);
  if (!wisdom_prefix.empty() && save(wisdom_file(task.precision).c_str()) == 0) {
    throw std::runtime_error("cannot write " + wisdom_file(task.precision));
  }
  return bound;
}

std::string fftw_build() { return fftwf_version; }

void keep_fftw_wisdom(const std::filesystem::path& prefix) {
  wisdom_prefix = prefix;
  if (prefix.empty()) return;
  fftwf_import_wisdom_from_filename(wisdom_file(Precision::fp32).c_str());
  fftw_import_wisdom_from_filename(wisdom_file(Precision::fp64).c_str());
}

}  // namespace stagefft::bench

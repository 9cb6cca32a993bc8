// Whole jobs on the CPU, each as one Pipeline and as FFTW with plain loops around it.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/common/scalars.hpp"
#include "bench/cpu/libraries.hpp"

namespace stagefft::bench {

/// A job's arrays. Each has room for `rows` complex rows of `length`.
struct JobArrays {
  std::int64_t rows;
  std::int64_t length;
  void* in;
  void* out;
};

struct PlannedJob {
  BoundPlan stagefft;
  BoundPlan fftw;
  /// How many floats it writes.
  std::int64_t results;
};

struct Job {
  std::string name;
  /// Planning overwrites both arrays. The input may then be any finite floats.
  PlannedJob (*plan)(const JobArrays& arrays);
};

std::vector<Job> jobs();

}  // namespace stagefft::bench

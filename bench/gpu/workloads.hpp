// A workload is a job that one Pipeline does. Its baselines do the same job with cuFFT.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/common/contender.hpp"
#include "bench/common/task.hpp"
#include "bench/gpu/gpu.hpp"

namespace stagefft::bench {

/// A workload's arrays at one length, and the ways to do it with cuFFT.
struct Baselines {
  Scalars in;
  Scalars out;
  /// cuFFT, with separate kernels for the element-wise work.
  Contender unfused;
  /// Each of these plans a contender with LTO callbacks, or throws.
  std::vector<std::function<Contender()>> with_callbacks{};
  /// If this is set, it computes the expected result in fp32. Otherwise `unfused` computes it.
  std::optional<Contender> fp32_reference{};
  /// If this is not 0, the input is the spectra of real rows of this length.
  std::int64_t real_length = 0;
};

struct Workload {
  std::string name;
  /// Each shape has one length, that of the transform.
  std::vector<Shape> shapes;
  Contender (*pipeline)(const Gpu& gpu, std::int64_t length);
  Baselines (*baselines)(const Gpu& gpu, std::int64_t length);
  // These are the largest relative L2 errors that the pipeline and the baselines may have.
  double tolerance;
  double baseline_tolerance = tolerance;
};

/// The seed draws some of the jobs' sizes.
std::vector<Workload> workloads(std::uint64_t seed);
/// Those of them that have frames, filter banks, long filters or cosine transforms.
std::vector<Workload> whole_jobs(std::uint64_t seed);

}  // namespace stagefft::bench

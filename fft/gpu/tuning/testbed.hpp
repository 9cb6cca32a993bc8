// Times recipes on the device, for the tuner.
#pragma once

#include <string>
#include <vector>

#include <stagefft/buffer.hpp>

#include "fft/gpu/runtime.hpp"
#include "plans/search/candidates.hpp"

namespace stagefft::gpu {

struct Timing {
  plans::Recipe recipe;
  double seconds = 0;
};

/// Runs one transform out of place, in arrays of its own that it fills with noise.
class Testbed {
 public:
  Testbed(const Runtime& runtime, const plans::GpuProblem& problem);

  /// The problem, with its outermost batch axes cut down to about 1 GiB of data.
  [[nodiscard]] const plans::GpuProblem& sample() const { return sample_; }
  /// Equal for recipes that run the same kernels in the same way, of which only one needs timing.
  [[nodiscard]] std::string fingerprint(const plans::Recipe& recipe) const;

  /// Compiles the kernels of all the recipes together, which keeps every core busy.
  void compile(const std::vector<std::vector<plans::Recipe>>& lists) const;
  /// Each recipe with its time in seconds as the cost, fastest first.
  [[nodiscard]] std::vector<Timing> time_each(const std::vector<plans::Recipe>& recipes) const;
  /// The fastest recipe whose kernels spill no registers, in any variant or direction. If all of
  /// them spill, it is simply the fastest.
  [[nodiscard]] plans::Recipe fastest(const std::vector<plans::Recipe>& recipes) const;

 private:
  /// For the sample, and with only the variant that is timed.
  [[nodiscard]] plans::Schedule timed_schedule(const plans::Recipe& recipe) const;
  [[nodiscard]] bool spills(const plans::Recipe& recipe) const;

  const Runtime& runtime_;
  plans::DeviceLimits limits_;
  plans::GpuProblem problem_;
  plans::GpuProblem sample_;
  mutable Buffer<std::byte> in_;
  mutable Buffer<std::byte> out_;
  /// A convolution's. They are noise, so their order does not matter and every recipe can use them.
  Buffer<std::byte> spectra_;
};

}  // namespace stagefft::gpu

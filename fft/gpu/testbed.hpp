#pragma once

#include <string>
#include <vector>

#include <stagefft/buffer.hpp>

#include "fft/gpu/runtime.hpp"
#include "plans/search/candidates.hpp"

namespace stagefft::gpu {

/// Times recipes for one transform, out of place, on noise.
class Testbed {
 public:
  Testbed(const Runtime& runtime, const plans::GpuProblem& problem);

  /// The problem, with its outermost batch axes cut down to about 1 GiB of data.
  [[nodiscard]] const plans::GpuProblem& sample() const { return sample_; }
  /// Equal for recipes that would do the same.
  [[nodiscard]] std::string fingerprint(const plans::Recipe& recipe) const;

  /// Gets all of their kernels ready at once, which keeps every core busy.
  void compile(const std::vector<std::vector<plans::Recipe>>& lists) const;
  /// Each recipe with its time in seconds as the cost, fastest first.
  [[nodiscard]] std::vector<plans::Candidate> race(const std::vector<plans::Recipe>& recipes) const;
  /// The fastest that spills in no variant and in neither direction; or else the fastest.
  [[nodiscard]] plans::Recipe winner(const std::vector<plans::Recipe>& recipes) const;

 private:
  [[nodiscard]] plans::Schedule timed_schedule(const plans::Recipe& recipe) const;
  [[nodiscard]] bool spills(const plans::Recipe& recipe) const;

  const Runtime& runtime_;
  plans::DeviceLimits limits_;
  plans::GpuProblem problem_;
  plans::GpuProblem sample_;
  mutable Buffer<std::byte> in_;
  mutable Buffer<std::byte> out_;
  /// Noise, which serves for every recipe.
  SharedFilter filter_;
};

}  // namespace stagefft::gpu

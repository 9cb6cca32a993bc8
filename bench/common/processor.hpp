#pragma once

#include <cstddef>
#include <functional>

#include <stagefft/device.hpp>

#include "bench/common/scalars.hpp"

namespace stagefft::bench {

/// What a measurement needs from the CPU or a GPU: a clock, and access to arrays in its memory.
/// Work runs in the order of the calls. On a GPU, only the calls that return a number wait for it.
class Processor {
 public:
  virtual ~Processor() = default;

  [[nodiscard]] virtual Device device() const = 0;

  /// Returns the seconds that the processor takes over the work that `start` gives it.
  [[nodiscard]] virtual double time(const std::function<void()>& start) const = 0;

  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void set_bytes(void* array, int value, std::size_t bytes) const = 0;

  /// Returns |actual - expected| / |expected| in the L2 norm, or NaN if either array holds a NaN.
  /// `scalars` describes `actual`, and `expected` has the same count.
  [[nodiscard]] virtual double relative_error(Scalars scalars, const void* actual,
                                              Scalar expected_type, const void* expected) const = 0;
};

}  // namespace stagefft::bench

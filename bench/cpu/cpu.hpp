#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <random>
#include <stdexcept>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/processor.hpp"
#include "bench/common/task.hpp"
#include "bench/common/timing.hpp"

namespace stagefft::bench {

/// The host, for arrays of fp32 or fp64.
class Cpu final : public Processor {
 public:
  [[nodiscard]] Device device() const override { return Device::cpu(); }

  [[nodiscard]] double time(const std::function<void()>& start) const override {
    return seconds_for(start);
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }

  void set_bytes(void* array, int value, std::size_t bytes) const override {
    std::memset(array, value, bytes);
  }

  [[nodiscard]] double relative_error(Scalars scalars, const void* actual, Scalar expected_type,
                                      const void* expected) const override {
    if (scalars.type == expected_type) {
      if (expected_type == Scalar::fp32) return error_of<float>(actual, expected, scalars.count);
      if (expected_type == Scalar::fp64) return error_of<double>(actual, expected, scalars.count);
    }
    throw std::logic_error("the CPU benchmark cannot compare these two types");
  }

  /// Writes noise that is uniform in [-1, 1). A complex-to-real task gets the spectrum of it.
  static void make_input(const Task& task, void* array) {
    (task.precision == Precision::fp32 ? write_input<float> : write_input<double>)(task, array);
  }

 private:
  template <class Real>
  static double error_of(const void* actual, const void* expected, std::int64_t count) {
    double error = 0;
    double norm = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      const double value = static_cast<const Real*>(expected)[index];
      const double difference = static_cast<const Real*>(actual)[index] - value;
      error += difference * difference;
      norm += value * value;
    }
    return std::sqrt(error / norm);
  }

  template <class Real>
  static void write_input(const Task& task, void* array) {
    std::minstd_rand engine;
    std::vector<Real> noise(task.signal().count);
    for (Real& value : noise) value = (static_cast<Real>(engine()) * Real{0x1p-30}) - 1;
    if (task.kind != Kind::complex_to_real) {
      std::memcpy(array, noise.data(), task.in().bytes());
      return;
    }
    const Problem forward{.shape = task.problem.shape, .axes = task.problem.axes};
    Task{task.precision, Kind::real_to_complex, forward}
        .plan(Device::cpu(), {})
        .execute(noise.data(), array, {});
  }
};

}  // namespace stagefft::bench

#pragma once

#include <array>
#include <cstdint>

#include <stagefft/elements.hpp>

#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// A loop of at least this length, which is a cache line of floats, is worth making the innermost.
inline constexpr int min_run_length = 16;
inline constexpr std::int64_t max_run_length = 256;

/// A *run* is some evenly spaced elements of an array. Offsets and strides count elements.
template <class Memory>
struct Run {
  Memory* array;
  ElementType type;
  std::int64_t offset;
  std::int64_t stride;
};

/// Holds a run on its way from one array to another, with the real and imaginary parts apart. It
/// stays in the L1 cache, so each operation can be a loop of its own, with no branches inside.
template <class Real>
class RunBuffer {
 public:
  /// Loads `count` elements, which is at most `max_run_length`, and reads no others.
  RunBuffer(const Run<const void>& source, std::int64_t count);

  [[nodiscard]] std::int64_t size() const { return count_; }

  /// Multiplies element by element. There must be as many factors as values.
  void multiply(const RunBuffer& factors);
  void add(const RunBuffer& terms);
  void conjugate();
  void take_real_parts() { complex_ = false; }
  /// Does what `half` asks for. The run begins at the frequency `first` on the halved axis, and
  /// each value is `step` further along that.
  void adjust(const plans::HalfSpectrum& half, std::int64_t first, std::int64_t step);
  /// Negates value i if first + i·step is odd.
  void alternate(std::int64_t first, std::int64_t step);
  void take_magnitude();
  void take_power();
  /// The values must be real.
  void take_log(const Log& log);

  /// Stores the values with a single rounding. The target's type must be complex if the values are.
  void store(const Run<void>& target);
  /// Adds the values to a target of floats or doubles. If its stride is 0, they are added in order.
  void add_to(const Run<void>& target);

 private:
  alignas(64) std::array<Real, max_run_length> real_;
  /// Unused unless `complex_` is set.
  alignas(64) std::array<Real, max_run_length> imag_;
  std::int64_t count_;
  bool complex_;
};

}  // namespace stagefft::cpu

#pragma once

#include <array>
#include <cstdint>

#include <stagefft/elements.hpp>

namespace stagefft::cpu {

/// The length from which a loop is worth making the innermost: a cache line of floats.
inline constexpr int min_run_length = 16;
inline constexpr std::int64_t max_run_length = 256;

/// Evenly spaced elements of an array. Offsets and strides count elements.
template <class Memory>
struct Run {
  Memory* array;
  ElementType type;
  std::int64_t offset;
  std::int64_t stride;
};

/// A run on its way from one array to another. It stays in the first-level cache, so each operation
/// can be a loop of its own, with no decisions inside.
template <class Real>
class Values {
 public:
  /// `count` is at most `max_run_length`. Reads those elements and no others.
  Values(const Run<const void>& source, std::int64_t count);

  /// The factors are as many.
  void multiply(const Values& factors);
  void conjugate();
  /// Takes squared magnitudes, which are real.
  void take_power();

  /// Rounds once, to a floating-point type, which is complex if the values are.
  void store(const Run<void>& target);
  /// The target holds doubles. With a stride of 0, the additions are in order.
  void add_to(const Run<void>& target) const;

 private:
  alignas(64) std::array<Real, max_run_length> real_;
  /// Only if `complex_`.
  alignas(64) std::array<Real, max_run_length> imag_;
  std::int64_t count_;
  bool complex_;
};

}  // namespace stagefft::cpu

#pragma once

#include <cstddef>
#include <cstdint>

#include "fft/cpu/pass.hpp"

namespace stagefft::cpu {

/// A cache line, and the widest vector.
inline constexpr std::size_t tile_alignment = 64;

/// A matrix of complex numbers, each of whose lines is transformed. Strides count complex numbers.
template <class Real>
struct Lines {
  Real* data;
  std::int64_t point_stride;
  std::int64_t line_stride;

  /// The address of a real part. The imaginary part follows it.
  [[nodiscard]] Real* at(std::int64_t line, std::int64_t point) const {
    return data + (2 * ((line * line_stride) + (point * point_stride)));
  }
  [[nodiscard]] Lines from(std::int64_t line) const {
    return {at(line, 0), point_stride, line_stride};
  }
};

/// The lines [first, first + count) of a pass's source and target, which may be the same memory.
template <class Real>
struct Strip {
  Lines<const Real> source;
  Lines<Real> target;
  std::int64_t first;
  std::int64_t count;
};

/// The vector code for one instruction set. Each lane of a vector works on a line of its own, so
/// the arithmetic needs no shuffles, and lines cannot affect each other.
template <class Real>
struct Kernel {
  /// Such as "AVX3".
  const char* target;
  int lanes;
  /// Runs a pass on a strip of at most `lanes` lines. `tile` is scratch memory for
  /// `lanes * pass.points` complex numbers, aligned to `tile_alignment`.
  void (*run)(const Pass<Real>& pass, const Strip<Real>& strip, Real* tile) noexcept;

  /// For the best instruction set that this processor has.
  static Kernel best();
};

template <>
Kernel<float> Kernel<float>::best();
template <>
Kernel<double> Kernel<double>::best();

}  // namespace stagefft::cpu

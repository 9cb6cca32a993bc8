// Finds a line in global memory from its number.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/block.cuh"

namespace stagefft::kernels {

struct Line {
  /// In bytes.
  long long in = 0;
  long long out = 0;
  /// What earlier passes resolved.
  int frequency = 0;
};

STAGEFFT_INLINE unsigned divide(unsigned number, const LineAxis& axis) {
  return (block::multiply_high(number, axis.multiplier) + number) >> axis.shift;
}

STAGEFFT_INLINE unsigned long long divide(unsigned long long number, const LineAxis& axis) {
  return number / axis.size;
}

/// Lines are numbered straight through all `Rank` axes, so a tile is full whatever their sizes.
/// `Number` is `unsigned` for up to 2^31 lines. The compiler drops the fields that go unused.
template <class Number, int Rank>
STAGEFFT_INLINE Line locate(Number number, const LineAxis (&axes)[Rank]) {
  Line line;
  STAGEFFT_UNROLL
  for (int each = 0; each < Rank; ++each) {
    const LineAxis& axis = axes[each];
    const Number higher = each + 1 < Rank ? divide(number, axis) : 0;
    const Number digit = number - (higher * static_cast<Number>(axis.size));
    line.in += static_cast<long long>(digit) * axis.in_stride;
    line.out += static_cast<long long>(digit) * axis.out_stride;
    line.frequency += static_cast<int>(digit) * axis.frequency_stride;
    number = higher;
  }
  return line;
}

}  // namespace stagefft::kernels

// Divides by sizes that are known only at run time, with a multiply and a shift where possible.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/block.cuh"

namespace stagefft::kernels {

/// `number` must be below 2^31.
STAGEFFT_INLINE unsigned divide(unsigned number, Reciprocal reciprocal) {
  return (block::multiply_high(number, reciprocal.multiplier) + number) >> reciprocal.shift;
}

STAGEFFT_INLINE unsigned divide(unsigned number, const LineDigit& digit) {
  return divide(number, digit.reciprocal);
}

/// For a pass with more than 2^31 lines.
STAGEFFT_INLINE unsigned long long divide(unsigned long long number, const LineDigit& digit) {
  return number / digit.size;
}

}  // namespace stagefft::kernels

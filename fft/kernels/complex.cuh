// The complex number that kernels keep in registers. butterfly.cuh has its arithmetic.
#pragma once

namespace stagefft::kernels {

/// Aligned to its size, so that it moves in one access.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

}  // namespace stagefft::kernels

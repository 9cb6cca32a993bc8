// Puts the kernel headers before clang-tidy, which sees only what a source file includes.

#include "fft/kernels/kernels.cuh"

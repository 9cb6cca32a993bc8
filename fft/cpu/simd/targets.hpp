// The instruction sets that the vector code is compiled for. This must come before Highway.
#pragma once

// The kernels keep vectors in structs and arrays, which the sizeless types of SVE and RVV forbid.
// Processors with SVE use NEON instead. Few processors have SSSE3 without SSE4.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

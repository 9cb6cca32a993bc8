// The kernels that the baselines of whole jobs run around cuFFT. The terms are those of
// elementwise.hpp.

#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "bench/gpu/elementwise.hpp"

namespace stagefft::bench {

inline constexpr int polyphase_taps = 16;

/// Computes out[s][c] = Σ weights[t][c]·in[s + t][c], from complex int8 to complex floats. Both
/// counts are multiples of 256.
void filter_phases(const void* in, void* out, const void* weights, std::int64_t spectra,
                   std::int64_t channels, cudaStream_t stream);

// In these two, frame f is centred on sample f·hop, and its length is a multiple of 8.

/// As `cut_frames`, with each clip reflected at its ends.
void cut_centred_frames(const void* in, void* out, const void* window, const Framing& framing,
                        cudaStream_t stream);
/// Adds up the frames under the window, and multiplies each clip by the weights.
void add_centred_frames(const void* in, void* out, const void* window, const void* weights,
                        const Framing& framing, cudaStream_t stream);

/// A batch of images. Rows are images whose height is 1. The width is a multiple of 8.
struct Images {
  std::int64_t count;
  std::int64_t height;
  std::int64_t width;
};

/// Along each axis, puts floats in the order 0, 2, 4, ..., 5, 3, 1, or takes them `back` from it.
void reorder_for_cosines(const void* in, void* out, const Images& images, bool back,
                         cudaStream_t stream);

// These convert between the half spectra of images in that order and their DCT-II. The way back
// suits a DCT-III. `roots` has exp(-πi·k / 2n) for k < n, where n is the width and any height.

void spectra_to_cosines(const void* in, void* out, const void* roots, const Images& images,
                        cudaStream_t stream);
void cosines_to_spectra(const void* in, void* out, const void* roots, const Images& images,
                        cudaStream_t stream);

}  // namespace stagefft::bench

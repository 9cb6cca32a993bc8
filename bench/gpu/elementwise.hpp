// The element-wise kernels that the baselines run around cuFFT. Each takes device pointers that are
// aligned to 16 bytes, and queues one kernel on the stream. Arrays have fewer than 2^32 elements.

#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace stagefft::bench {

/// The first `width` elements of each of `count` rows, at most 65535. A pitch is the distance
/// between rows, in the elements of its own side.
struct RowCopy {
  std::int64_t count;
  std::int64_t width;
  std::int64_t in_pitch;
  std::int64_t out_pitch;
};

void copy_complex_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream);

// These convert between real bf16 and floats. The width and the pitches are multiples of 4.
void widen_bf16_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream);
void narrow_to_bf16_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream);

/// Converts complex fp16 to complex floats. `size` is even.
void widen_complex_fp16(const void* in, void* out, std::int64_t size, cudaStream_t stream);

/// Writes the squared magnitudes of complex floats. `size` is even.
void take_powers(const void* in, void* out, std::int64_t size, cudaStream_t stream);

/// Multiplies complex floats by a `response` that repeats every `period` of them. The period must
/// be even. `size` must be 8 periods, or a multiple of that if the period is a power of two.
void multiply_in_place(void* data, std::int64_t size, const void* response, std::int64_t period,
                       cudaStream_t stream);

/// The two lengths and the hop are multiples of 4. There are at most 65535 clips, and at most 4096
/// points in a frame.
struct Framing {
  std::int64_t clips;
  std::int64_t clip_length;
  std::int64_t frames;
  std::int64_t frame_length;
  std::int64_t hop;
};

/// Computes, in floats, out[clip][frame][n] = window[n]·in[clip][frame·hop + n].
void cut_frames(const void* in, void* out, const void* window, const Framing& framing,
                cudaStream_t stream);

/// Each channel has `count` spectra in each polarisation. The length is a multiple of 128.
struct Spectra {
  std::int64_t channels;
  std::int64_t count;
  std::int64_t length;
  std::int64_t polarisations = 2;

  [[nodiscard]] constexpr std::int64_t rows() const { return channels * count * polarisations; }
  [[nodiscard]] constexpr std::int64_t size() const { return rows() * length; }
};

/// Converts complex int8 of shape [channels][count][length][2] to complex floats of shape
/// [channels][count][2][length]. The length is a power of two.
void separate_polarisations(const void* in, void* out, const Spectra& spectra, cudaStream_t stream);

// These sum [channels][count][polarisations][length] over `count`, in a fixed order, into floats of
// shape [channels][length][polarisations]. The first reads complex floats, and the second reads
// their powers.
void take_and_sum_powers(const void* in, void* out, const Spectra& spectra, cudaStream_t stream);
void sum_powers(const void* in, void* out, const Spectra& spectra, cudaStream_t stream);

}  // namespace stagefft::bench

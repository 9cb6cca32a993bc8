#include "bench/gpu/job_kernels.hpp"

#include <cuComplex.h>

#include "bench/gpu/kernels.hpp"

namespace stagefft::bench {
namespace {

constexpr unsigned block_threads = 256;

__device__ unsigned thread_number() { return (blockIdx.x * block_threads) + threadIdx.x; }

/// The kernel's first argument is the count of threads that have work.
template <class... Parameters>
void launch(void (*kernel)(unsigned, Parameters...), std::int64_t threads, cudaStream_t stream,
            auto... arguments) {
  const auto count = static_cast<unsigned>(threads);
  kernel<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream>>>(
      count, static_cast<Parameters>(arguments)...);
  check(cudaGetLastError(), "a job's kernel");
}

constexpr int spectra_per_thread = 64;

/// A thread slides along one channel, with its weights and its latest samples in registers.
__global__ void phases_kernel(unsigned /*threads*/, const char2* __restrict__ in,
                              float2* __restrict__ out, const float* __restrict__ weights,
                              unsigned channels) {
  const unsigned channel = thread_number() % channels;
  const unsigned first = (thread_number() / channels * spectra_per_thread * channels) + channel;
  float own[polyphase_taps];
  float2 samples[spectra_per_thread + polyphase_taps - 1];
#pragma unroll
  for (int tap = 0; tap < polyphase_taps; ++tap) own[tap] = weights[(tap * channels) + channel];
#pragma unroll
  for (int each = 0; each < spectra_per_thread + polyphase_taps - 1; ++each) {
    const char2 sample = in[first + (each * channels)];
    samples[each] = {static_cast<float>(sample.x), static_cast<float>(sample.y)};
    const int spectrum = each + 1 - polyphase_taps;
    if (spectrum < 0) continue;
    float2 sum = {};
#pragma unroll
    for (int tap = 0; tap < polyphase_taps; ++tap) {
      sum.x += own[tap] * samples[spectrum + tap].x;
      sum.y += own[tap] * samples[spectrum + tap].y;
    }
    out[first + (spectrum * channels)] = sum;
  }
}

__device__ float4 product(float4 a, float4 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

/// A Framing whose lengths count items of four floats.
struct FramingItems {
  explicit FramingItems(const Framing& framing)
      : clip(static_cast<int>(framing.clip_length / 4)),
        frames(static_cast<int>(framing.frames)),
        frame(static_cast<int>(framing.frame_length / 4)),
        hop(static_cast<int>(framing.hop / 4)) {}

  int clip;
  int frames;
  int frame;
  int hop;
};

__global__ void cut_kernel(unsigned threads, const float4* __restrict__ in,
                           float4* __restrict__ out, const float4* __restrict__ window,
                           FramingItems items) {
  const unsigned index = thread_number();
  if (index >= threads) return;
  const unsigned row = index / items.frame;
  const int within = index % items.frame;
  const float4* const clip = in + (row / items.frames * items.clip);
  const int position = (row % items.frames * items.hop) + within - (items.frame / 2);
  const auto reflected = [&](int part) {
    const int last = (4 * items.clip) - 1;
    return reinterpret_cast<const float*>(clip)[last - abs(last - abs((4 * position) + part))];
  };
  const float4 item = position >= 0 && position < items.clip
                          ? clip[position]
                          : float4{reflected(0), reflected(1), reflected(2), reflected(3)};
  out[index] = product(item, window[within]);
}

__global__ void add_kernel(unsigned threads, const float4* __restrict__ in,
                           float4* __restrict__ out, const float4* __restrict__ window,
                           const float4* __restrict__ weights, FramingItems items) {
  const unsigned index = thread_number();
  if (index >= threads) return;
  const float4* const frames = in + (index / items.clip * items.frames * items.frame);
  const int position = (index % items.clip) + (items.frame / 2);
  const int last = min(position / items.hop, items.frames - 1);
  float4 sum = {};
#pragma unroll 4
  for (int frame = max((position - items.frame + items.hop) / items.hop, 0); frame <= last;
       ++frame) {
    const int within = position - (frame * items.hop);
    const float4 term = product(frames[(frame * items.frame) + within], window[within]);
    sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
  }
  out[index] = product(sum, weights[index % items.clip]);
}

/// A thread takes four neighbours in the natural order. They are two pairs in the other.
template <bool Back>
__global__ void reorder_kernel(unsigned threads, const float* __restrict__ in,
                               float* __restrict__ out, unsigned height, unsigned width) {
  const unsigned index = thread_number();
  if (index >= threads) return;
  const unsigned row = index / (width / 4);
  const unsigned y = row % height;
  const unsigned start = (row - y + (y % 2 == 0 ? y / 2 : height - 1 - (y / 2))) * (width / 2);
  const unsigned even = start + (index % (width / 4));
  const unsigned odd = start + (width / 2) - 1 - (index % (width / 4));
  if constexpr (Back) {
    const float2 a = reinterpret_cast<const float2*>(in)[even];
    const float2 b = reinterpret_cast<const float2*>(in)[odd];
    reinterpret_cast<float4*>(out)[index] = {a.x, b.y, a.y, b.x};
  } else {
    const float4 item = reinterpret_cast<const float4*>(in)[index];
    reinterpret_cast<float2*>(out)[even] = {item.x, item.z};
    reinterpret_cast<float2*>(out)[odd] = {item.w, item.y};
  }
}

/// A thread's frequencies: (y, x) and (-y, x) in the spectrum, and all four signs in the cosines.
struct Quartet {
  __device__ Quartet(unsigned height, unsigned width) : x(thread_number() % ((width / 2) + 1)) {
    const unsigned rest = thread_number() / ((width / 2) + 1);
    y = rest % ((height / 2) + 1);
    row = (rest / ((height / 2) + 1) * height) + y;
    mirror_row = y == 0 ? row : row + height - (2 * y);
  }

  unsigned x;
  unsigned y;
  unsigned row;
  unsigned mirror_row;
};

__device__ float2 times_i(float2 value) { return {-value.y, value.x}; }

__global__ void to_cosines_kernel(unsigned threads, const float2* __restrict__ in,
                                  float* __restrict__ out, const float2* __restrict__ roots,
                                  unsigned height, unsigned width) {
  if (thread_number() >= threads) return;
  const Quartet at(height, width);
  const unsigned bins = (width / 2) + 1;
  const float2 p = cuCmulf(roots[at.y], in[(at.row * bins) + at.x]);
  const float2 q = cuCmulf(cuConjf(roots[at.y]), in[(at.mirror_row * bins) + at.x]);
  const auto store = [&, scale = height == 1 ? 1.0F : 2.0F](unsigned row, float2 value) {
    value = cuCmulf(value, roots[at.x]);
    out[(row * width) + at.x] = scale * value.x;
    if (at.x > 0) out[(row * width) + width - at.x] = -scale * value.y;
  };
  store(at.row, cuCaddf(p, q));
  if (at.y > 0) store(at.mirror_row, times_i(cuCsubf(p, q)));
}

__global__ void to_spectra_kernel(unsigned threads, const float* __restrict__ in,
                                  float2* __restrict__ out, const float2* __restrict__ roots,
                                  unsigned height, unsigned width) {
  if (thread_number() >= threads) return;
  const Quartet at(height, width);
  const unsigned bins = (width / 2) + 1;
  const auto load = [&](unsigned row) {
    const float2 value = {in[(row * width) + at.x],
                          at.x > 0 ? -in[(row * width) + width - at.x] : 0};
    return cuCmulf(value, cuConjf(roots[at.x]));
  };
  const float2 a = load(at.row);
  const float2 b = at.y > 0 ? times_i(load(at.mirror_row)) : float2{};
  out[(at.row * bins) + at.x] = cuCmulf(cuConjf(roots[at.y]), cuCsubf(a, b));
  if (at.y > 0) out[(at.mirror_row * bins) + at.x] = cuCmulf(roots[at.y], cuCaddf(a, b));
}

std::int64_t quartets(const Images& images) {
  return images.count * ((images.height / 2) + 1) * ((images.width / 2) + 1);
}

}  // namespace

void filter_phases(const void* in, void* out, const void* weights, std::int64_t spectra,
                   std::int64_t channels, cudaStream_t stream) {
  launch(phases_kernel, spectra / spectra_per_thread * channels, stream, in, out, weights,
         channels);
}

void cut_centred_frames(const void* in, void* out, const void* window, const Framing& framing,
                        cudaStream_t stream) {
  launch(cut_kernel, framing.clips * framing.frames * framing.frame_length / 4, stream, in, out,
         window, framing);
}

void add_centred_frames(const void* in, void* out, const void* window, const void* weights,
                        const Framing& framing, cudaStream_t stream) {
  launch(add_kernel, framing.clips * framing.clip_length / 4, stream, in, out, window, weights,
         framing);
}

void reorder_for_cosines(const void* in, void* out, const Images& images, bool back,
                         cudaStream_t stream) {
  launch(back ? reorder_kernel<true> : reorder_kernel<false>,
         images.count * images.height * images.width / 4, stream, in, out, images.height,
         images.width);
}

void spectra_to_cosines(const void* in, void* out, const void* roots, const Images& images,
                        cudaStream_t stream) {
  launch(to_cosines_kernel, quartets(images), stream, in, out, roots, images.height, images.width);
}

void cosines_to_spectra(const void* in, void* out, const void* roots, const Images& images,
                        cudaStream_t stream) {
  launch(to_spectra_kernel, quartets(images), stream, in, out, roots, images.height, images.width);
}

}  // namespace stagefft::bench

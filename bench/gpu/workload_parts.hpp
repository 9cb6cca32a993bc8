// The arrays, taps and plans that workloads are made of.

#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <memory>
#include <numbers>
#include <random>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/contender.hpp"
#include "bench/gpu/cufft_rows.hpp"
#include "bench/gpu/elementwise.hpp"
#include "bench/gpu/workloads.hpp"

namespace stagefft::bench {

/// This is above the rounding error of two transforms or of a long sum, and below the error from
/// one wrong element in 2^28.
inline constexpr double fp32_tolerance = 1e-5;

using ComplexFloat = std::complex<float>;

/// Device memory and plans are shared by the contenders that capture them.
template <class Type>
using Shared = std::shared_ptr<Buffer<Type>>;

template <class Type>
Shared<Type> allocate(const Gpu& gpu, std::int64_t size) {
  return std::make_shared<Buffer<Type>>(gpu.device(), static_cast<std::size_t>(size));
}

/// Padded rows get their zeros here, once, so a baseline is not timed writing them.
template <class Type>
Shared<Type> allocate_zeros(const Gpu& gpu, std::int64_t size) {
  Shared<Type> zeros = allocate<Type>(gpu, size);
  gpu.set_bytes(zeros->data(), 0, zeros->size() * sizeof(Type));
  return zeros;
}

template <class Type>
Shared<Type> upload(const Gpu& gpu, const std::vector<Type>& host) {
  return std::make_shared<Buffer<Type>>(gpu.device(), host, gpu.stream());
}

inline std::shared_ptr<const CufftRows> plan_rows(const Gpu& gpu, const Rows& rows,
                                                  const std::vector<Callback>& callbacks = {}) {
  return std::make_shared<const CufftRows>(gpu, rows, callbacks);
}

template <class In, class Out = In>
Contender plan_pipeline(const Gpu& gpu, const Problem& problem,
                        const std::vector<Operation>& operations,
                        const std::vector<Replacement>& arrays = {}) {
  const Pipeline<In, Out> pipeline(gpu.device(), problem, operations);
  const auto execute = [pipeline, options = ExecuteOptions{.stream = gpu.stream(),
                                                           .arrays = arrays}](void* in, void* out) {
    pipeline.execute(static_cast<const In*>(in), static_cast<Out*>(out), options);
  };
  return {"stagefft", execute, pipeline.workspace_bytes()};
}

/// Returns real or complex taps whose parts are uniform in [-1, 1), and the same every time.
template <class Type>
std::vector<Type> random_taps(std::int64_t size) {
  std::vector<Type> taps(static_cast<std::size_t>(size));
  std::minstd_rand engine;
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (Type& tap : taps) {
    if constexpr (element_type<Type>.complex) {
      tap = {uniform(engine), uniform(engine)};
    } else {
      tap = uniform(engine);
    }
  }
  return taps;
}

/// Returns the frequency response that a baseline multiplies its spectra by. Each row of taps is
/// padded with zeros, divided by the length and transformed.
template <class Type>
Shared<ComplexFloat> response_of(const Gpu& gpu, const std::vector<Type>& taps, const Rows& rows,
                                 Direction direction = Direction::forward) {
  const auto length = static_cast<std::size_t>(rows.length);
  const auto count = static_cast<std::size_t>(rows.count);
  const std::size_t width = taps.size() / count;
  std::vector<Type> padded(count * length);
  for (std::size_t tap = 0; tap < taps.size(); ++tap) {
    padded[(tap / width * length) + (tap % width)] = taps[tap] / static_cast<float>(length);
  }
  const Shared<Type> source = upload(gpu, padded);
  const std::int64_t bins = element_type<Type>.complex ? rows.length : (rows.length / 2) + 1;
  Shared<ComplexFloat> response = allocate<ComplexFloat>(gpu, rows.count * bins);
  const CufftRows plan(gpu, rows);
  if (direction == Direction::forward) {
    plan.forward(source->data(), response->data());
  } else {
    plan.inverse(source->data(), response->data());
  }
  // The transform must finish before `source` is freed.
  check(cudaStreamSynchronize(gpu.stream()), "cudaStreamSynchronize");
  return response;
}

inline Shared<float> hann_window(const Gpu& gpu, std::int64_t length) {
  std::vector<float> window(static_cast<std::size_t>(length));
  const double step = 2 * std::numbers::pi / static_cast<double>(length);
  for (std::size_t point = 0; point < window.size(); ++point) {
    window[point] = static_cast<float>((1 - std::cos(step * static_cast<double>(point))) / 2);
  }
  return upload(gpu, window);
}

/// The baseline for the power of frames under a Hann window. `cut` copies out the frames.
inline Baselines powers_of_frames(const Gpu& gpu, const Framing& framing,
                                  decltype(&cut_frames) cut) {
  const std::int64_t length = framing.frame_length;
  const std::int64_t rows = framing.clips * framing.frames;
  const std::int64_t bins = rows * ((length / 2) + 1);
  const auto window = hann_window(gpu, length);
  const auto plan = plan_rows(gpu, {rows, length, CUDA_R_32F, CUDA_C_32F});
  const auto frames = allocate<float>(gpu, rows * length);
  const auto spectra = allocate<ComplexFloat>(gpu, bins);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    cut(in, frames->data(), window->data(), framing, stream);
    plan->forward(frames->data(), spectra->data());
    take_powers(spectra->data(), out, bins, stream);
  };
  return {{Scalar::fp32, framing.clips * framing.clip_length},
          {Scalar::fp32, bins},
          {"cufft", unfused}};
}

}  // namespace stagefft::bench

#include "bench/gpu/workloads.hpp"

#include <cmath>
#include <complex>
#include <cstddef>
#include <memory>
#include <numbers>
#include <random>

#include <stagefft/stagefft.hpp>

#include "bench/common/families.hpp"
#include "bench/gpu/callbacks.hpp"
#include "bench/gpu/cufft_rows.hpp"
#include "bench/gpu/elementwise.hpp"

namespace stagefft::bench {
namespace {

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

std::shared_ptr<const CufftRows> plan_rows(const Gpu& gpu, const Rows& rows,
                                           const std::vector<Callback>& callbacks = {}) {
  return std::make_shared<const CufftRows>(gpu, rows, callbacks);
}

template <class In, class Out = In>
Contender plan_pipeline(const Gpu& gpu, const Problem& problem,
                        const std::vector<Operation>& operations) {
  const Pipeline<In, Out> pipeline(gpu.device(), problem, operations);
  const auto execute = [pipeline, stream = gpu.stream()](void* in, void* out) {
    pipeline.execute(static_cast<const In*>(in), static_cast<Out*>(out), {.stream = stream});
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

/// The circular convolution of complex rows with one filter, which is as long as a row.
namespace convolution {

constexpr std::int64_t size = gibibyte / sizeof(ComplexFloat);
constexpr std::int64_t longest_with_callbacks = 1 << 12;

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const auto taps = random_taps<ComplexFloat>(length);
  return plan_pipeline<ComplexFloat>(gpu, {.shape = {size / length, length}}, {Convolve{taps}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const Rows rows{size / length, length};
  const auto response = response_of(gpu, random_taps<ComplexFloat>(length), {1, length});
  const auto plain = plan_rows(gpu, rows);
  const auto spectra = allocate<ComplexFloat>(gpu, size);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    plain->forward(in, spectra->data());
    multiply_in_place(spectra->data(), size, response->data(), length, stream);
    plain->inverse(spectra->data(), out);
  };
  Baselines made{{Scalar::fp32, 2 * size}, {Scalar::fp32, 2 * size}, {"cufft", unfused}};
  if (length > longest_with_callbacks) return made;

  const auto execute_pair = [spectra, response](const auto& first, const auto& second) {
    return [spectra, response, first, second](void* in, void* out) {
      first->forward(in, spectra->data());
      second->inverse(spectra->data(), out);
    };
  };
  made.with_callbacks.emplace_back([=, &gpu] {
    const auto fused = plan_rows(gpu, rows, {multiply_on_store(response->data())});
    return Contender{"callback_store", execute_pair(fused, plain)};
  });
  made.with_callbacks.emplace_back([=, &gpu] {
    const auto fused = plan_rows(gpu, rows, {multiply_on_load(response->data())});
    return Contender{"callback_load", execute_pair(plain, fused)};
  });
  return made;
}

}  // namespace convolution

/// The power of complex int8 in two interleaved polarisations, summed over each channel's spectra.
namespace spectrometer {

constexpr std::int64_t channels = 85;
constexpr std::int64_t summed = 3072;

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  return plan_pipeline<Complex<std::int8_t>, float>(
      gpu, {.shape = {channels, summed, length, 2}, .axes = {2}}, {Fft{}, Power{}, Sum{1}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const Spectra shape{channels, summed, length};
  const Rows rows{shape.rows(), length};
  const auto plain = plan_rows(gpu, rows);
  const auto spectra = allocate<ComplexFloat>(gpu, shape.size());
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    separate_polarisations(in, spectra->data(), shape, stream);
    plain->forward(spectra->data(), spectra->data());
    take_and_sum_powers(spectra->data(), out, shape, stream);
  };
  const auto with_load = [=, &gpu] {
    const auto fused = plan_rows(gpu, rows, {separate_on_load()});
    const auto execute = [=, stream = gpu.stream()](void* in, void* out) {
      fused->forward(in, spectra->data());
      take_and_sum_powers(spectra->data(), out, shape, stream);
    };
    return Contender{"callback_load", execute};
  };
  const auto with_both = [=, &gpu] {
    const auto powers = allocate<float>(gpu, shape.size());
    const auto fused = plan_rows(gpu, rows, {separate_on_load(), power_on_store(powers->data())});
    const auto execute = [=, stream = gpu.stream()](void* in, void* out) {
      // The callback writes only `powers`, but cuFFT may use its output as scratch.
      fused->forward(in, spectra->data());
      sum_powers(powers->data(), out, shape, stream);
    };
    return Contender{"callback_both", execute};
  };
  return {.in = {Scalar::int8, 2 * shape.size()},
          .out = {Scalar::fp32, channels * length * 2},
          .unfused = {"cufft", unfused},
          .with_callbacks = {with_load, with_both}};
}

}  // namespace spectrometer

/// The power of overlapping frames of real clips, under a Hann window.
namespace spectrogram {

constexpr std::int64_t clips = 4096;
constexpr std::int64_t clip_length = 24000;
constexpr std::int64_t hop = 256;

constexpr std::int64_t frames_of(std::int64_t length) { return ((clip_length - length) / hop) + 1; }

Shared<float> hann_window(const Gpu& gpu, std::int64_t length) {
  std::vector<float> window(static_cast<std::size_t>(length));
  const double step = 2 * std::numbers::pi / static_cast<double>(length);
  for (std::size_t point = 0; point < window.size(); ++point) {
    window[point] = static_cast<float>((1 - std::cos(step * static_cast<double>(point))) / 2);
  }
  return upload(gpu, window);
}

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const auto window = hann_window(gpu, length);
  Contender made = plan_pipeline<float>(
      gpu, {.shape = {clips, frames_of(length), length}, .in_strides = {clip_length, hop, 1}},
      {Multiply{*window}, Fft{}, Power{}});
  // The pipeline only borrows the window.
  made.execute = [window, execute = made.execute](void* in, void* out) { execute(in, out); };
  return made;
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const Framing framing{clips, clip_length, frames_of(length), length, hop};
  const std::int64_t rows = clips * framing.frames;
  const std::int64_t bins = rows * ((length / 2) + 1);
  const auto window = hann_window(gpu, length);
  const auto plan = plan_rows(gpu, {rows, length, CUDA_R_32F, CUDA_C_32F});
  const auto frames = allocate<float>(gpu, rows * length);
  const auto spectra = allocate<ComplexFloat>(gpu, bins);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    cut_frames(in, frames->data(), window->data(), framing, stream);
    plan->forward(frames->data(), spectra->data());
    take_powers(spectra->data(), out, bins, stream);
  };
  return {{Scalar::fp32, clips * clip_length}, {Scalar::fp32, bins}, {"cufft", unfused}};
}

}  // namespace spectrogram

/// The correlation of complex rows with one pulse, at the lags where all of it overlaps the row.
namespace radar {

constexpr std::int64_t rows = 2048;
constexpr std::int64_t samples = 9000;
constexpr std::int64_t pulse_length = 1000;
constexpr std::int64_t lags = samples - pulse_length + 1;

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const auto pulse = random_taps<ComplexFloat>(pulse_length);
  return plan_pipeline<ComplexFloat>(gpu, {.shape = {rows, length}},
                                     {Pad{{samples}}, Correlate{pulse}, Crop{{lags}}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  // The conjugate of the pulse's spectrum is the inverse transform of its conjugate.
  auto pulse = random_taps<ComplexFloat>(pulse_length);
  for (ComplexFloat& tap : pulse) tap = std::conj(tap);
  const auto response = response_of(gpu, pulse, {1, length}, Direction::inverse);
  const auto plan = plan_rows(gpu, {rows, length});
  const auto padded = allocate_zeros<ComplexFloat>(gpu, rows * length);
  const auto spectra = allocate<ComplexFloat>(gpu, rows * length);
  const auto whole = allocate<ComplexFloat>(gpu, rows * length);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    copy_complex_rows(in, padded->data(), {rows, samples, samples, length}, stream);
    plan->forward(padded->data(), spectra->data());
    multiply_in_place(spectra->data(), rows * length, response->data(), length, stream);
    plan->inverse(spectra->data(), whole->data());
    copy_complex_rows(whole->data(), out, {rows, lags, length, lags}, stream);
  };
  return {{Scalar::fp32, 2 * rows * samples}, {Scalar::fp32, 2 * rows * lags}, {"cufft", unfused}};
}

}  // namespace radar

/// The causal convolution of real bf16 rows, with one filter for each channel. Rows and filters are
/// half as long as the transform.
namespace causal {

constexpr std::int64_t batch = 8;
constexpr std::int64_t channels = 768;
constexpr std::int64_t rows = batch * channels;

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const std::int64_t samples = length / 2;
  const auto taps = random_taps<float>(channels * samples);
  return plan_pipeline<BFloat16>(
      gpu, {.shape = {batch, channels, length}},
      {Pad{{samples}}, Convolve{Operand(taps, {channels, samples})}, Crop{{samples}}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const std::int64_t samples = length / 2;
  const std::int64_t bins = (length / 2) + 1;
  const auto response = response_of(gpu, random_taps<float>(channels * samples),
                                    {channels, length, CUDA_R_32F, CUDA_C_32F});
  const auto to_spectra = plan_rows(gpu, {rows, length, CUDA_R_32F, CUDA_C_32F});
  const auto from_spectra = plan_rows(gpu, {rows, length, CUDA_C_32F, CUDA_R_32F});
  const auto padded = allocate_zeros<float>(gpu, rows * length);
  const auto spectra = allocate<ComplexFloat>(gpu, rows * bins);
  const auto whole = allocate<float>(gpu, rows * length);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    widen_bf16_rows(in, padded->data(), {rows, samples, samples, length}, stream);
    to_spectra->forward(padded->data(), spectra->data());
    multiply_in_place(spectra->data(), rows * bins, response->data(), channels * bins, stream);
    from_spectra->inverse(spectra->data(), whole->data());
    narrow_to_bf16_rows(whole->data(), out, {rows, samples, length, samples}, stream);
  };
  return {{Scalar::bf16, rows * samples}, {Scalar::bf16, rows * samples}, {"cufft", unfused}};
}

}  // namespace causal

/// A plain transform of complex fp16 rows.
namespace half_precision {

constexpr std::int64_t size = gibibyte / sizeof(Complex<Half>);

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  return plan_pipeline<Complex<Half>>(gpu, {.shape = {size / length, length}}, {Fft{}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const auto narrow = plan_rows(gpu, {size / length, length, CUDA_C_16F, CUDA_C_16F});
  const auto wide = plan_rows(gpu, {size / length, length});
  const auto in_fp32 = [wide, stream = gpu.stream()](void* in, void* out) {
    widen_complex_fp16(in, out, size, stream);
    wide->forward(out, out);
  };
  return {.in = {Scalar::fp16, 2 * size},
          .out = {Scalar::fp16, 2 * size},
          .unfused = {"cufft", [narrow](void* in, void* out) { narrow->forward(in, out); }},
          .fp32_reference = Contender{"reference", in_fp32}};
}

}  // namespace half_precision

/// This is above the rounding error of two transforms or of a long sum, and below the error from
/// one wrong element in 2^28.
constexpr double fp32_tolerance = 1e-5;
/// Two correct results differ in bf16 only where their fp32 values round in opposite directions.
constexpr double bf16_tolerance = 0x1p-10;
/// This is twice the unit roundoff, for a result that is computed in fp32 and then rounded.
constexpr double fp16_tolerance = 0x1p-10;
/// cuFFT rounds to fp16 at every stage.
constexpr double fp16_arithmetic_tolerance = 0x1p-5;

}  // namespace

std::vector<Workload> workloads() {
  return {
      {"pipeline_convolution", powers_of_two(6, 22), convolution::pipeline, convolution::baselines,
       fp32_tolerance},
      {"pipeline_spectrometer", powers_of_two(10, 10), spectrometer::pipeline,
       spectrometer::baselines, fp32_tolerance},
      {"pipeline_spectrogram", powers_of_two(10, 10), spectrogram::pipeline, spectrogram::baselines,
       fp32_tolerance},
      {"pipeline_radar", powers_of_two(14, 14), radar::pipeline, radar::baselines, fp32_tolerance},
      {"pipeline_causal", powers_of_two(13, 13), causal::pipeline, causal::baselines,
       bf16_tolerance},
      {"pipeline_fp16", powers_of_two(4, 24), half_precision::pipeline, half_precision::baselines,
       fp16_tolerance, fp16_arithmetic_tolerance},
  };
}

}  // namespace stagefft::bench

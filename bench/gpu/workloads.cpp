#include "bench/gpu/workloads.hpp"

#include "bench/common/families.hpp"
#include "bench/gpu/callbacks.hpp"
#include "bench/gpu/elementwise.hpp"
#include "bench/gpu/workload_parts.hpp"

namespace stagefft::bench {
namespace {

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

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const auto window = hann_window(gpu, length);
  return plan_pipeline<float>(
      gpu, {.shape = {clips, frames_of(length), length}, .in_strides = {clip_length, hop, 1}},
      {Multiply{*window}, Fft{}, Power{}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  return powers_of_frames(gpu, {clips, clip_length, frames_of(length), length, hop}, cut_frames);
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

/// With `NewTaps`, each execution is given the taps, and so transforms them.
template <bool NewTaps>
Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const std::int64_t samples = length / 2;
  const auto taps = upload(gpu, random_taps<float>(channels * samples));
  return plan_pipeline<BFloat16>(
      gpu, {.shape = {batch, channels, length}},
      {Pad{{samples}}, Convolve{Operand(*taps, {channels, samples})}, Crop{{samples}}},
      NewTaps ? std::vector<Replacement>{{1, *taps}} : std::vector<Replacement>{});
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

/// Two correct results differ in bf16 only where their fp32 values round in opposite directions.
constexpr double bf16_tolerance = 0x1p-10;
/// This is twice the unit roundoff, for a result that is computed in fp32 and then rounded.
constexpr double fp16_tolerance = 0x1p-10;
/// cuFFT rounds to fp16 at every stage.
constexpr double fp16_arithmetic_tolerance = 0x1p-5;

}  // namespace

std::vector<Workload> workloads(std::uint64_t seed) {
  std::vector<Workload> all = {
      {"pipeline_convolution", powers_of_two(6, 22), convolution::pipeline, convolution::baselines,
       fp32_tolerance},
      {"pipeline_spectrometer", powers_of_two(10, 10), spectrometer::pipeline,
       spectrometer::baselines, fp32_tolerance},
      {"pipeline_spectrogram", powers_of_two(10, 10), spectrogram::pipeline, spectrogram::baselines,
       fp32_tolerance},
      {"pipeline_radar", powers_of_two(14, 14), radar::pipeline, radar::baselines, fp32_tolerance},
      {"pipeline_causal", powers_of_two(13, 13), causal::pipeline<false>, causal::baselines,
       bf16_tolerance},
      {"job_causal_with_new_taps", powers_of_two(13, 13), causal::pipeline<true>, causal::baselines,
       bf16_tolerance},
      {"pipeline_fp16", powers_of_two(4, 24), half_precision::pipeline, half_precision::baselines,
       fp16_tolerance, fp16_arithmetic_tolerance},
  };
  for (const Workload& job : whole_jobs(seed)) all.push_back(job);
  return all;
}

}  // namespace stagefft::bench

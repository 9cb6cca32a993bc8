// Whole jobs, each as one Pipeline and as cuFFT with kernels around it.

#include "bench/common/families.hpp"
#include "bench/gpu/job_kernels.hpp"
#include "bench/gpu/workload_parts.hpp"
#include "bench/gpu/workloads.hpp"
#include "reference/cufft.hpp"

namespace stagefft::bench {
namespace {

template <Kind Of = Kind::complex>
auto plan_cufft(const Problem& problem) {
  return std::make_shared<const reference::Cufft<float, Of>>(problem);
}

/// A polyphase filter bank on 1 GiB of complex int8. The powers of the even spectra of each group
/// are summed, and those of the odd ones.
namespace polyphase {

Spectra shape_of(std::int64_t channels) { return {(1 << 17) / channels, 2048, channels}; }

Contender pipeline(const Gpu& gpu, std::int64_t channels) {
  const auto [groups, count, length] = shape_of(channels);
  const auto weights = upload(gpu, random_taps<float>(polyphase_taps * length));
  return plan_pipeline<Complex<std::int8_t>, float>(
      gpu,
      {.shape = {groups, count, 2, polyphase_taps, length},
       .in_strides = {count * 2 * length, 2 * length, length, length, 1},
       .out_strides = {2 * length, 0, 1, 0, 2}},
      {Multiply{{*weights, {polyphase_taps, length}}}, Sum{3}, Fft{}, Power{}, Sum{1}});
}

Baselines baselines(const Gpu& gpu, std::int64_t channels) {
  const Spectra shape = shape_of(channels);
  const auto weights = upload(gpu, random_taps<float>(polyphase_taps * channels));
  const auto plan = plan_rows(gpu, {shape.rows(), channels});
  const auto spectra = allocate<ComplexFloat>(gpu, shape.size());
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    filter_phases(in, spectra->data(), weights->data(), shape.rows(), channels, stream);
    plan->forward(spectra->data(), spectra->data());
    take_and_sum_powers(spectra->data(), out, shape, stream);
  };
  return {{Scalar::int8, 2 * (shape.size() + ((polyphase_taps - 1) * channels))},
          {Scalar::fp32, shape.channels * channels * 2},
          {"cufft", unfused}};
}

}  // namespace polyphase

constexpr std::int64_t hop_of(std::int64_t length) { return length == 400 ? 160 : length / 4; }

/// The power of the centred STFT of 1024 clips of 30 s at 16 kHz.
namespace stft {

Framing framing_of(std::int64_t length) {
  return {1024, 480000, (480000 / hop_of(length)) + 1, length, hop_of(length)};
}

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const Framing framing = framing_of(length);
  const auto window = hann_window(gpu, length);
  return plan_pipeline<float>(
      gpu, {.shape = {framing.clips, framing.frames, length}},
      {Frames{1, framing.hop, framing.clip_length, -length / 2, Edges::reflect}, Multiply{*window},
       Fft{}, Power{}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  return powers_of_frames(gpu, framing_of(length), cut_centred_frames);
}

}  // namespace stft

/// The inverse of a centred STFT, from 1 GiB of spectra in clips of 1001 frames.
namespace inverse_stft {

Framing framing_of(std::int64_t length) {
  return {gibibyte / 8 / 1001 / ((length / 2) + 1), 1000 * hop_of(length), 1001, length,
          hop_of(length)};
}

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const Framing framing = framing_of(length);
  const auto window = hann_window(gpu, length);
  const auto weights = upload(gpu, random_taps<float>(framing.clip_length));
  return plan_pipeline<ComplexFloat, float>(
      gpu, {.shape = {framing.clips, framing.frames, length}, .direction = Direction::inverse},
      {Fft{}, Multiply{*window}, OverlapAdd{1, framing.hop, framing.clip_length, -length / 2},
       Multiply{*weights}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const Framing framing = framing_of(length);
  const std::int64_t rows = framing.clips * framing.frames;
  const auto window = hann_window(gpu, length);
  const auto weights = upload(gpu, random_taps<float>(framing.clip_length));
  const auto plan = plan_rows(gpu, {rows, length, CUDA_C_32F, CUDA_R_32F});
  const auto frames = allocate<float>(gpu, rows * length);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    plan->inverse(in, frames->data());
    add_centred_frames(frames->data(), out, window->data(), weights->data(), framing, stream);
  };
  return {.in = {Scalar::fp32, rows * (length + 2)},
          .out = {Scalar::fp32, framing.clips * framing.clip_length},
          .unfused = {.name = "cufft", .execute = unfused, .input = Input::copied_per_execution},
          .real_length = length};
}

}  // namespace inverse_stft

/// One complex signal of 1 GiB, at the outputs where all the taps overlap it. The length is that of
/// the taps. The baseline takes overlapping blocks by its strides.
namespace long_filter {

constexpr std::int64_t block = 4096;

std::int64_t step_of(std::int64_t taps) { return block + 1 - taps; }
std::int64_t blocks_of(std::int64_t taps) { return gibibyte / 8 / step_of(taps) / 8 * 8; }

Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const auto taps = random_taps<ComplexFloat>(length);
  const std::int64_t outputs = blocks_of(length) * step_of(length);
  return plan_pipeline<ComplexFloat>(gpu, {.shape = {outputs + length - 1}},
                                     {Convolve{taps}, Crop{{outputs}, {length - 1}}});
}

Baselines baselines(const Gpu& gpu, std::int64_t length) {
  const std::int64_t blocks = blocks_of(length);
  const std::int64_t step = step_of(length);
  const auto response = response_of(gpu, random_taps<ComplexFloat>(length), {1, block});
  const auto forward = plan_cufft({.shape = {blocks, block}, .in_strides = {step, 1}});
  const auto inverse = plan_rows(gpu, {blocks, block});
  const auto spectra = allocate<ComplexFloat>(gpu, blocks * block);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    forward->execute(static_cast<ComplexFloat*>(in), spectra->data(), stream);
    multiply_in_place(spectra->data(), blocks * block, response->data(), block, stream);
    inverse->inverse(spectra->data(), spectra->data());
    copy_complex_rows(spectra->data() + length - 1, out, {blocks, step, block, step}, stream);
  };
  return {{Scalar::fp32, 2 * ((blocks * step) + length - 1)},
          {Scalar::fp32, 2 * blocks * step},
          {"cufft", unfused}};
}

}  // namespace long_filter

/// 1 GiB of rows, squares or cubes.
Problem dense_batch(Kind kind, int rank, std::int64_t length) {
  return Family{.name = "", .precision = Precision::fp32, .kind = kind, .shapes = {}}
      .task(Shape(rank, length))
      .problem;
}

namespace cosines {

template <int Type, int Rank>
Contender pipeline(const Gpu& gpu, std::int64_t length) {
  return plan_pipeline<float>(gpu, dense_batch(Kind::real_to_complex, Rank, length), {Dct{Type}});
}

template <int Type, int Rank>
Baselines baselines(const Gpu& gpu, std::int64_t length) {
  constexpr Kind kind = Type == 2 ? Kind::real_to_complex : Kind::complex_to_real;
  const Problem problem = dense_batch(kind, Rank, length);
  const Images images{problem.shape.front(), Rank == 1 ? 1 : length, length};
  std::vector<ComplexFloat> table;
  table.reserve(length);
  for (int k = 0; k < length; ++k)
    table.emplace_back(std::polar(1.0, -std::numbers::pi * k / 2 / static_cast<double>(length)));
  const auto roots = upload(gpu, table);
  const auto plan = plan_cufft<kind>(problem);
  const auto reordered = allocate<float>(gpu, product(problem.shape));
  const auto spectra =
      allocate<ComplexFloat>(gpu, images.count * images.height * ((length / 2) + 1));
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    if constexpr (Type == 2) {
      reorder_for_cosines(in, reordered->data(), images, false, stream);
      plan->execute(reordered->data(), spectra->data(), stream);
      spectra_to_cosines(spectra->data(), out, roots->data(), images, stream);
    } else {
      cosines_to_spectra(in, spectra->data(), roots->data(), images, stream);
      plan->execute(spectra->data(), reordered->data(), stream);
      reorder_for_cosines(reordered->data(), out, images, true, stream);
    }
  };
  const Scalars data{Scalar::fp32, product(problem.shape)};
  return {data, data, {"cufft", unfused}};
}

template <int Type, int Rank>
Workload workload(const char* name) {
  return {name, powers_of_two(6, Rank == 1 ? 13 : 11), pipeline<Type, Rank>, baselines<Type, Rank>,
          fp32_tolerance};
}

}  // namespace cosines

/// The half of a split step that multiplies by a propagator in the spectrum.
namespace split_step {

template <int Rank>
Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const Shape field(Rank, length);
  const auto propagator = upload(gpu, random_taps<ComplexFloat>(product(field)));
  Problem problem = dense_batch(Kind::complex, Rank, length);
  problem.scale = static_cast<double>(product(field));  // the baseline does not divide by N
  return plan_pipeline<ComplexFloat>(gpu, problem, {Filter{{*propagator, field}}});
}

template <int Rank>
Baselines baselines(const Gpu& gpu, std::int64_t length) {
  Problem problem = dense_batch(Kind::complex, Rank, length);
  const std::int64_t size = product(problem.shape);
  const std::int64_t points = size / problem.shape.front();
  const auto propagator = upload(gpu, random_taps<ComplexFloat>(points));
  const auto forward = plan_cufft(problem);
  problem.direction = Direction::inverse;
  const auto inverse = plan_cufft(problem);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    auto* const field = static_cast<ComplexFloat*>(out);
    forward->execute(static_cast<ComplexFloat*>(in), field, stream);
    multiply_in_place(field, size, propagator->data(), points, stream);
    inverse->execute(field, field, stream);
  };
  return {{Scalar::fp32, 2 * size}, {Scalar::fp32, 2 * size}, {"cufft", unfused}};
}

}  // namespace split_step

}  // namespace

std::vector<Workload> whole_jobs() {
  return {
      {"job_polyphase",
       {{1024}, {8192}},
       polyphase::pipeline,
       polyphase::baselines,
       fp32_tolerance},
      {"job_stft", {{400}}, stft::pipeline, stft::baselines, fp32_tolerance},
      {"job_inverse_stft",
       {{400}, {1024}},
       inverse_stft::pipeline,
       inverse_stft::baselines,
       fp32_tolerance},
      {"job_long_filter", {{257}}, long_filter::pipeline, long_filter::baselines, fp32_tolerance},
      cosines::workload<2, 1>("job_dct2_rows"),
      cosines::workload<3, 1>("job_dct3_rows"),
      cosines::workload<2, 2>("job_dct2_images"),
      cosines::workload<3, 2>("job_dct3_images"),
      {"job_split_step_2d",
       {{1024}},
       split_step::pipeline<2>,
       split_step::baselines<2>,
       fp32_tolerance},
      {"job_split_step_3d",
       {{128}},
       split_step::pipeline<3>,
       split_step::baselines<3>,
       fp32_tolerance},
  };
}

}  // namespace stagefft::bench

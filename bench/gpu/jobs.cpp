// Whole jobs, each as one Pipeline and as cuFFT with kernels around it.

#include <bit>

#include "bench/common/drawn.hpp"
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

/// A polyphase filter bank on 1 GiB of complex int8. The powers of each 4096 spectra are summed.
namespace polyphase {

Spectra shape_of(std::int64_t channels) { return {(1 << 17) / channels, 4096, channels, 1}; }

Contender pipeline(const Gpu& gpu, std::int64_t channels) {
  const Spectra shape = shape_of(channels);
  const auto weights = upload(gpu, random_taps<float>(polyphase_taps * channels));
  return plan_pipeline<Complex<std::int8_t>, float>(
      gpu,
      {.shape = {shape.channels, shape.count, polyphase_taps, channels},
       .in_strides = {shape.count * channels, channels, channels, 1}},
      {Multiply{{*weights, {polyphase_taps, channels}}}, Sum{2}, Fft{}, Power{}, Sum{1}});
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
          {Scalar::fp32, shape.channels * channels},
          {"cufft", unfused}};
}

}  // namespace polyphase

constexpr std::int64_t hop_of(std::int64_t length) {
  return length <= 600 ? length * 2 / 5 : length / 4;
}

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

}  // namespace cosines

/// The half of a split step that multiplies by a propagator in the spectrum.
namespace split_step {

/// The baseline's product takes eight at a time.
Problem fields(int rank, std::int64_t length) {
  Problem problem = dense_batch(Kind::complex, rank, length);
  problem.shape.front() -= problem.shape.front() % 8;
  return problem;
}

template <int Rank>
Contender pipeline(const Gpu& gpu, std::int64_t length) {
  const Shape field(Rank, length);
  const auto propagator = upload(gpu, random_taps<ComplexFloat>(product(field)));
  Problem problem = fields(Rank, length);
  problem.scale = static_cast<double>(product(field));  // the baseline does not divide by N
  return plan_pipeline<ComplexFloat>(gpu, problem, {Filter{{*propagator, field}}});
}

template <int Rank>
Baselines baselines(const Gpu& gpu, std::int64_t length) {
  Problem problem = fields(Rank, length);
  const std::int64_t size = product(problem.shape);
  const std::int64_t points = size / problem.shape.front();
  const auto propagator = upload(gpu, random_taps<ComplexFloat>(points));
  const auto forward = plan_cufft(problem);
  problem.direction = Direction::inverse;
  const auto inverse = plan_cufft(problem);
  const auto unfused = [=, stream = gpu.stream()](void* in, void* out) {
    auto* const field = static_cast<ComplexFloat*>(out);
    forward->execute(static_cast<ComplexFloat*>(in), field, stream);
    const std::int64_t piece =
        std::has_single_bit(static_cast<std::uint64_t>(points)) ? size : 8 * points;
    for (std::int64_t first = 0; first < size; first += piece)
      multiply_in_place(field + first, piece, propagator->data(), points, stream);
    inverse->execute(field, field, stream);
  };
  return {{Scalar::fp32, 2 * size}, {Scalar::fp32, 2 * size}, {"cufft", unfused}};
}

}  // namespace split_step

}  // namespace

std::vector<Workload> whole_jobs(std::uint64_t seed) {
  std::vector<Workload> jobs;
  // Each job has its own sizes, and drawn ones near those.
  const auto add = [&](const std::string& name, auto pipeline, auto baselines,
                       const std::vector<Shape>& shapes, const std::vector<LengthRange>& near) {
    jobs.push_back({"job_" + name, shapes, pipeline, baselines, fp32_tolerance});
    jobs.push_back({"job_drawn_" + name, drawn_lengths(seed + jobs.size(), near), pipeline,
                    baselines, fp32_tolerance});
  };
  constexpr LengthRange speech{.least = 280, .most = 600, .unit = 40};
  constexpr LengthRange rows{.least = 64, .most = 8192, .unit = 8, .count = 6};
  constexpr LengthRange images{.least = 64, .most = 2048, .unit = 8, .count = 4};
  add("polyphase", polyphase::pipeline, polyphase::baselines, {{1024}, {8192}},
      {{512, 2048, 256}, {4096, 12288, 256}});
  add("stft", stft::pipeline, stft::baselines, {{400}}, {speech});
  add("inverse_stft", inverse_stft::pipeline, inverse_stft::baselines, {{400}, {1024}},
      {speech, {640, 2000, 16}});
  add("long_filter", long_filter::pipeline, long_filter::baselines, {{257}}, {{130, 520, 1}});
  add("dct2_rows", cosines::pipeline<2, 1>, cosines::baselines<2, 1>, powers_of_two(6, 13), {rows});
  add("dct3_rows", cosines::pipeline<3, 1>, cosines::baselines<3, 1>, powers_of_two(6, 13), {rows});
  add("dct2_images", cosines::pipeline<2, 2>, cosines::baselines<2, 2>, powers_of_two(6, 11),
      {images});
  add("dct3_images", cosines::pipeline<3, 2>, cosines::baselines<3, 2>, powers_of_two(6, 11),
      {images});
  add("split_step_2d", split_step::pipeline<2>, split_step::baselines<2>, {{1024}},
      {{720, 1440, 2}});
  add("split_step_3d", split_step::pipeline<3>, split_step::baselines<3>, {{128}}, {{96, 160, 2}});
  return jobs;
}

}  // namespace stagefft::bench

// FFTW transforms the whole batch in one call. The loops around it are compiled for this processor.

#include "bench/cpu/jobs.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>

namespace stagefft::bench {
namespace {

using Single = std::complex<float>;

template <class Element>
using Shared = std::shared_ptr<Buffer<Element>>;

template <class Element>
Shared<Element> scratch(std::int64_t size) {
  return std::make_shared<Buffer<Element>>(Device::cpu(), size);
}

/// Values that serve as a window or as taps.
Shared<float> weights(std::int64_t size) {
  Shared<float> made = scratch<float>(size);
  for (std::int64_t at = 0; at < size; ++at)
    made->data()[at] = static_cast<float>(std::sin(static_cast<double>(at * at) + 1));
  return made;
}

template <class In, class Out>
BoundPlan pipeline(const JobArrays& arrays, const std::vector<Operation>& operations) {
  const Pipeline<In, Out> planned(Device::cpu(), {.shape = {arrays.rows, arrays.length}},
                                  operations, {.threads = 1});
  return [planned, arrays] {
    planned.execute(static_cast<const In*>(arrays.in), static_cast<Out*>(arrays.out));
  };
}

BoundPlan fftw_rows(Kind kind, const JobArrays& arrays, void* in, void* out,
                    Direction direction = Direction::forward) {
  const Problem rows{.shape = {arrays.rows, arrays.length}, .axes = {1}, .direction = direction};
  return plan_fftw({Precision::fp32, kind, rows}, in, out);
}

/// The spectrum of `length` points that begin with these, over that length.
template <class Tap>
std::vector<Single> filter_of(const Tap* taps, std::int64_t count, std::int64_t length) {
  std::vector<Single> spectrum(length);
  std::copy_n(taps, count, spectrum.begin());
  Plan<Single>(Device::cpu(), {.shape = {length}, .scale = 1 / static_cast<double>(length)})
      .execute(spectrum, spectrum);
  return spectrum;
}

float power_of(Single value) {
  return (value.real() * value.real()) + (value.imag() * value.imag());
}

/// std::complex's own product would check for infinities.
void multiply_rows(Single* data, std::int64_t rows, std::int64_t length, const Single* factors) {
  for (std::int64_t row = 0; row < rows; ++row, data += length) {
    for (std::int64_t k = 0; k < length; ++k) {
      const Single a = data[k];
      const Single b = factors[k];
      data[k] = {(a.real() * b.real()) - (a.imag() * b.imag()),
                 (a.real() * b.imag()) + (a.imag() * b.real())};
    }
  }
}

void window_frames(const JobArrays& arrays, std::int64_t hop, const float* window, float* frames) {
  const auto* const in = static_cast<const float*>(arrays.in);
  const std::int64_t length = arrays.length;
  for (std::int64_t row = 0; row < arrays.rows; ++row) {
    for (std::int64_t n = 0; n < length; ++n)
      frames[(row * length) + n] = in[(row * hop) + n] * window[n];
  }
}

PlannedJob windowed_power(const JobArrays& arrays) {
  const std::int64_t bins = arrays.rows * ((arrays.length / 2) + 1);
  const Shared<float> window = weights(arrays.length);
  const Shared<float> frames = scratch<float>(arrays.rows * arrays.length);
  const Shared<Single> spectra = scratch<Single>(bins);
  const BoundPlan fft = fftw_rows(Kind::real_to_complex, arrays, frames->data(), spectra->data());
  const auto fftw = [=] {
    window_frames(arrays, arrays.length, window->data(), frames->data());
    fft();
    std::transform(spectra->data(), spectra->data() + bins, static_cast<float*>(arrays.out),
                   [](Single value) { return power_of(value); });
  };
  return {pipeline<float, float>(arrays, {Multiply{*window}, Fft{}, Power{}}), fftw, bins};
}

PlannedJob stft(const JobArrays& arrays) {
  const std::int64_t hop = arrays.length / 4;
  const Shared<float> window = weights(arrays.length);
  const Shared<float> frames = scratch<float>(arrays.rows * arrays.length);
  const BoundPlan fft = fftw_rows(Kind::real_to_complex, arrays, frames->data(), arrays.out);
  const auto fftw = [=] {
    window_frames(arrays, hop, window->data(), frames->data());
    fft();
  };
  const Frames cut{.axis = 0, .hop = hop, .length = ((arrays.rows - 1) * hop) + arrays.length};
  return {pipeline<float, Single>(arrays, {cut, Multiply{*window}, Fft{}}), fftw,
          2 * arrays.rows * ((arrays.length / 2) + 1)};
}

/// It reads the bits of the input as int16.
PlannedJob summed_power(const JobArrays& arrays) {
  const std::int64_t points = arrays.rows * arrays.length;
  const Shared<float> samples = scratch<float>(2 * points);
  const Shared<Single> spectra = scratch<Single>(points);
  const Shared<double> totals = scratch<double>(arrays.length);
  const BoundPlan fft = fftw_rows(Kind::complex, arrays, samples->data(), spectra->data());
  const auto fftw = [=, length = arrays.length] {
    std::copy_n(static_cast<const std::int16_t*>(arrays.in), 2 * points, samples->data());
    fft();
    double* const sums = totals->data();
    std::fill_n(sums, length, 0.0);
    for (const Single* row = spectra->data(); row != spectra->data() + points; row += length) {
      for (std::int64_t k = 0; k < length; ++k) sums[k] += power_of(row[k]);
    }
    std::ranges::transform(sums, sums + length, static_cast<float*>(arrays.out),
                           [](double sum) { return static_cast<float>(sum); });
  };
  return {pipeline<Complex<std::int16_t>, float>(arrays, {Fft{}, Power{}, Sum{0}}), fftw,
          arrays.length};
}

PlannedJob convolution(const JobArrays& arrays) {
  const Shared<float> parts = weights(2 * arrays.length);
  const auto* const taps = reinterpret_cast<const Single*>(parts->data());
  const std::vector<Single> filter = filter_of(taps, arrays.length, arrays.length);
  const Shared<Single> spectra = scratch<Single>(arrays.rows * arrays.length);
  const BoundPlan there = fftw_rows(Kind::complex, arrays, arrays.in, spectra->data());
  const BoundPlan back =
      fftw_rows(Kind::complex, arrays, spectra->data(), arrays.out, Direction::inverse);
  const auto fftw = [=] {
    there();
    multiply_rows(spectra->data(), arrays.rows, arrays.length, filter.data());
    back();
  };
  return {pipeline<Single, Single>(arrays, {Convolve{{taps, {arrays.length}}}}), fftw,
          2 * arrays.rows * arrays.length};
}

/// Real rows of half the length, with as many taps.
PlannedJob causal_filter(const JobArrays& arrays) {
  const std::int64_t half = arrays.length / 2;
  const Shared<float> taps = weights(half);
  const std::vector<Single> filter = filter_of(taps->data(), half, arrays.length);
  const Shared<float> padded = scratch<float>(arrays.rows * arrays.length);
  const Shared<Single> spectra = scratch<Single>(arrays.rows * (half + 1));
  const BoundPlan there = fftw_rows(Kind::real_to_complex, arrays, padded->data(), spectra->data());
  const BoundPlan back =
      fftw_rows(Kind::complex_to_real, arrays, spectra->data(), padded->data(), Direction::inverse);
  const auto fftw = [=] {
    for (std::int64_t row = 0; row < arrays.rows; ++row) {
      float* const line = padded->data() + (row * arrays.length);
      std::copy_n(static_cast<const float*>(arrays.in) + (row * half), half, line);
      std::fill(line + half, line + arrays.length, 0.0F);
    }
    there();
    multiply_rows(spectra->data(), arrays.rows, half + 1, filter.data());
    back();
    for (std::int64_t row = 0; row < arrays.rows; ++row) {
      std::copy_n(padded->data() + (row * arrays.length), half,
                  static_cast<float*>(arrays.out) + (row * half));
    }
  };
  return {pipeline<float, float>(arrays, {Pad{{half}}, Convolve{*taps}, Crop{{half}}}), fftw,
          arrays.rows * half};
}

PlannedJob centred_magnitude(const JobArrays& arrays) {
  const Shared<Single> spectra = scratch<Single>(arrays.rows * arrays.length);
  const BoundPlan fft = fftw_rows(Kind::complex, arrays, arrays.in, spectra->data());
  const auto fftw = [=, length = arrays.length] {
    fft();
    const auto magnitude = [](Single value) { return std::sqrt(power_of(value)); };
    for (std::int64_t row = 0; row < arrays.rows; ++row) {
      const Single* const from = spectra->data() + (row * length);
      float* const to = static_cast<float*>(arrays.out) + (row * length);
      std::transform(from, from + length - (length / 2), to + (length / 2), magnitude);
      std::transform(from + length - (length / 2), from + length, to, magnitude);
    }
  };
  return {pipeline<Single, float>(arrays, {Fft{}, Shift{}, Magnitude{}}), fftw,
          arrays.rows * arrays.length};
}

/// FFTW needs no loops for this one.
PlannedJob cosines(const JobArrays& arrays) {
  const auto length = static_cast<int>(arrays.length);
  const fftwf_r2r_kind kind = FFTW_REDFT10;
  const std::shared_ptr<fftwf_plan_s> plan(
      fftwf_plan_many_r2r(1, &length, static_cast<int>(arrays.rows), static_cast<float*>(arrays.in),
                          nullptr, 1, length, static_cast<float*>(arrays.out), nullptr, 1, length,
                          &kind, FFTW_MEASURE),
      fftwf_destroy_plan);
  return {pipeline<float, float>(arrays, {Dct{2}}), [plan] { fftwf_execute(plan.get()); },
          arrays.rows * arrays.length};
}

}  // namespace

std::vector<Job> jobs() {
  return {{"windowed_power", windowed_power},
          {"stft", stft},
          {"summed_power", summed_power},
          {"convolution", convolution},
          {"causal_filter", causal_filter},
          {"centred_magnitude", centred_magnitude},
          {"cosines", cosines}};
}

}  // namespace stagefft::bench

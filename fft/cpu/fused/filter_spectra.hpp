#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <vector>

#include "fft/backend.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/dense_transform.hpp"
#include "fft/cpu/plain/plain_executor.hpp"
#include "fft/taps.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// The spectrum of each channel of a filter, in the layout of `dense_transform`. It is computed in
/// fp64, and already divided by the number of points, as the inverse transform needs.
template <class Real>
class FilterSpectra {
 public:
  FilterSpectra(const Backend& backend, const plans::Transform& transform, int most_threads)
      : size_(dense_transform(transform, transform.kind, Direction::forward).batch[0].out_stride) {
    const Taps taps(backend, transform);
    const PlainExecutor<double> forward(
        dense_transform({.precision = Precision::fp64, .axes = transform.axes}, Kind::complex,
                        Direction::forward),
        most_threads);
    const std::int64_t points = plans::volume(transform.axes);
    const std::int64_t row = transform.axes.back().size;
    // A real transform keeps only the first n/2 + 1 frequencies of each row.
    const std::int64_t kept = size_ / (points / row);
    std::vector<std::complex<double>> response(points);
    values_.reserve(taps.channels() * size_);
    for (std::int64_t channel = 0; channel < taps.channels(); ++channel) {
      taps.respond(channel, 1 / static_cast<double>(points), response.data());
      forward.execute({response.data(), response.data()});
      for (auto first = response.begin(); first != response.end(); first += row) {
        values_.insert(values_.end(), first, first + kept);
      }
    }
  }

  /// Multiplies one transform's spectrum by a channel's.
  void multiply(Real* spectrum, std::int64_t channel, int threads) const noexcept {
    const auto* factors = reinterpret_cast<const Real*>(values_.data() + (channel * size_));
    const std::int64_t pieces = plans::ceil_divide(size_, elements_per_thread);
    parallel_for(pieces, threads, [=, this](std::int64_t piece, int /*thread*/) noexcept {
      const std::int64_t end = 2 * std::min((piece + 1) * elements_per_thread, size_);
      // std::complex's product checks for infinities, and so would not vectorise.
      for (std::int64_t at = 2 * piece * elements_per_thread; at < end; at += 2) {
        const Real real = (spectrum[at] * factors[at]) - (spectrum[at + 1] * factors[at + 1]);
        const Real imag = (spectrum[at] * factors[at + 1]) + (spectrum[at + 1] * factors[at]);
        spectrum[at] = real;
        spectrum[at + 1] = imag;
      }
    });
  }

 private:
  /// The complex numbers of one channel.
  std::int64_t size_;
  std::vector<std::complex<Real>> values_;
};

}  // namespace stagefft::cpu

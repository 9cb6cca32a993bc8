// The method of the Gravitational Wave Open Science Center's event tutorial (gwosc.org).

#include "signal_search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>

namespace ligo {
namespace {

namespace sf = stagefft;
using Complex = std::complex<double>;
using std::numbers::pi;

/// Transforms each run of `length` values, unscaled.
Series fft(const sf::Device& device, const Series& values, std::size_t length,
           sf::Direction direction = sf::Direction::forward) {
  const auto points = static_cast<std::int64_t>(length);
  const sf::Plan<Complex> plan(
      device, {.shape = {std::ssize(values) / points, points}, .direction = direction});
  sf::Buffer<Complex> buffer(device, values);
  plan.execute(buffer.data(), buffer.data());
  return buffer.to_host();
}

/// From 0 at the first sample to 1 at the last, as symmetric windows count.
double position(std::size_t sample, std::size_t length) {
  return static_cast<double>(sample) / static_cast<double>(length - 1);
}

double blackman(double position) {
  return 0.42 - (0.5 * std::cos(2 * pi * position)) + (0.08 * std::cos(4 * pi * position));
}

double tukey(double position) {
  constexpr double taper = 1.0 / 16;  // at each end
  const double edge = std::min({position, 1 - position, taper});
  return 0.5 - (0.5 * std::cos(pi * edge / taper));
}

/// The one-sided power spectral density from DC to Nyquist, by Welch's method on frames that
/// overlap by half.
std::vector<double> noise_spectrum(const sf::Device& device, const Series& strain) {
  Series frames;
  double window_energy = 0;  // of all frames together
  for (std::size_t start = 0; start + frame_length <= strain.size(); start += frame_length / 2) {
    for (std::size_t sample = 0; sample < frame_length; ++sample) {
      const double weight = blackman(position(sample, frame_length));
      frames.push_back(weight * strain[start + sample]);
      window_energy += weight * weight;
    }
  }

  const Series spectra = fft(device, frames, frame_length);
  std::vector<double> density((frame_length / 2) + 1);
  for (std::size_t bin = 0; bin < density.size(); ++bin) {
    double power = 0;
    for (std::size_t index = bin; index < spectra.size(); index += frame_length) {
      power += std::norm(spectra[index]);
    }
    const double sides = bin == 0 || bin == frame_length / 2 ? 1 : 2;
    density[bin] = sides * power / (sample_rate * window_energy);
  }
  return density;
}

/// Interpolates the density to a bin of a transform of `length` points.
double density_at(const std::vector<double>& density, std::size_t bin, std::size_t length) {
  const std::size_t ratio = length / frame_length;
  const std::size_t frequency = std::min(bin, length - bin);
  const std::size_t below = frequency / ratio;
  return std::lerp(density[below], density[std::min(below + 1, density.size() - 1)],
                   static_cast<double>(frequency % ratio) / static_cast<double>(ratio));
}

}  // namespace

Peak search(const sf::Device& device, const Series& strain, const Series& waveform) {
  const std::size_t length = strain.size();
  const std::vector<double> density = noise_spectrum(device, strain);
  if (!std::ranges::all_of(density, [](double power) { return std::isnormal(power); })) {
    throw std::runtime_error("the strain's noise power is zero or out of range at some frequency");
  }

  Series tapered(2 * length);
  for (std::size_t sample = 0; sample < length; ++sample) {
    const double weight = tukey(position(sample, length));
    tapered[sample] = weight * strain[sample];
    tapered[length + sample] = weight * waveform[sample];
  }
  const Series spectra = fft(device, tapered, length);

  Series product(length);
  double waveform_power = 0;
  for (std::size_t bin = 0; bin < length; ++bin) {
    const double noise = density_at(density, bin, length);
    product[bin] = spectra[bin] * std::conj(spectra[length + bin]) / noise;
    waveform_power += std::norm(spectra[length + bin]) / noise;
  }
  if (!std::isnormal(waveform_power)) {
    throw std::runtime_error("the template's power is zero or out of range");
  }

  const Series matches = fft(device, product, length, sf::Direction::inverse);
  const auto best = std::ranges::max_element(matches, {}, [](Complex z) { return std::norm(z); });
  const double normalisation = sample_rate * static_cast<double>(length);
  // The signal-to-noise ratio that the waveform would have at its own distance.
  const double sigma = std::sqrt(waveform_power / normalisation);
  const double signal_to_noise = 2 * std::abs(*best) / (normalisation * sigma);
  return {.index = (static_cast<std::size_t>(best - matches.begin()) + (length / 2)) % length,
          .signal_to_noise = signal_to_noise,
          .distance = sigma / signal_to_noise};
}

}  // namespace ligo

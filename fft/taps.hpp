#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fft/backend.hpp"
#include "fft/phases.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft {

/// A filter's taps, copied to the host. Spectra are made from them there, in fp64, so a filter adds
/// only one rounding to the error of a plan.
class Taps {
 public:
  /// The transform must have a filter. Throws std::bad_alloc if the host has too little memory
  /// to make its spectra.
  Taps(const Backend& backend, const plans::Transform& transform);

  [[nodiscard]] std::int64_t channels() const { return plans::volume(filter_.channels); }

  /// Writes a channel's impulse response times `factor`, dense and row-major over the transform's
  /// axes. For a correlation that is the taps reversed and conjugated, so the caller always
  /// convolves.
  void respond(std::int64_t channel, double factor, std::complex<double>* response) const;

 private:
  /// Writes the taps along this axis and the later ones. `source` and `target` are the offsets that
  /// the earlier axes lead to.
  void place(std::size_t axis, std::int64_t source, std::complex<double> factor,
             std::int64_t target, std::complex<double>* response) const;
  /// Conjugated for a correlation.
  [[nodiscard]] std::complex<double> tap(std::int64_t offset) const;

  plans::Filter filter_;
  std::vector<plans::Axis> axes_;
  /// The taps come from one of these two.
  std::vector<PhaseFactors> phases_;
  std::vector<std::byte> bytes_;
};

}  // namespace stagefft

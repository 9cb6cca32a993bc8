#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fft/backend.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft {

/// A filter's taps, copied to the host. Spectra are made from them there, in fp64, so a filter adds
/// only one rounding to the error of a plan.
class Taps {
 public:
  /// The transform must have a filter.
  Taps(const Backend& backend, const plans::Transform& transform);

  [[nodiscard]] std::int64_t channels() const { return plans::volume(filter_.channels); }

  /// Writes a channel's impulse response times `factor`, dense and row-major over the transform's
  /// axes. For a correlation that is the taps reversed and conjugated, so the caller always
  /// convolves.
  void respond(std::int64_t channel, double factor, std::complex<double>* response) const;

 private:
  plans::Filter filter_;
  std::vector<plans::Axis> axes_;
  std::vector<std::byte> bytes_;
};

}  // namespace stagefft

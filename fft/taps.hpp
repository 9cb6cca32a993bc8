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
  /// The transform has a filter.
  Taps(const Backend& backend, const plans::Transform& transform);

  [[nodiscard]] std::int64_t channels() const { return plans::volume(filter_.channels); }

  /// Writes what a channel makes of an impulse, times `factor`, dense and row-major over the
  /// transform's axes. To correlate with the taps is to convolve with this.
  void respond(std::int64_t channel, double factor, std::complex<double>* response) const;

 private:
  plans::Filter filter_;
  std::vector<plans::Axis> axes_;
  std::vector<std::byte> bytes_;
};

}  // namespace stagefft

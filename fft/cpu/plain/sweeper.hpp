#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/simd/kernel.hpp"

namespace stagefft::cpu {

/// Runs one sweep. Immutable. Its bits do not depend on its threads or on whether it is in place.
template <class Real>
class Sweeper {
 public:
  virtual ~Sweeper() = default;

  /// `scratch` is aligned to `tile_alignment`.
  virtual void run(Arrays<Real> arrays, Real* scratch, Traffic traffic) const noexcept = 0;
  /// In complex numbers.
  [[nodiscard]] virtual std::int64_t scratch_elements(bool in_place) const = 0;
  [[nodiscard]] virtual int threads() const = 0;
  /// A phrase for each pass.
  [[nodiscard]] virtual std::vector<std::string> describe() const = 0;
};

}  // namespace stagefft::cpu

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/simd/kernel.hpp"

namespace stagefft::cpu {

/// Runs one sweep, and does not change once it is made. Its results are bit-identical on any number
/// of threads, and whether or not it runs in place.
template <class Real>
class Sweeper {
 public:
  virtual ~Sweeper() = default;

  /// `scratch` is aligned to a cache line.
  virtual void run(Arrays<Real> arrays, Real* scratch, Hints hints) const noexcept = 0;
  /// The size of the scratch memory, in complex numbers.
  [[nodiscard]] virtual std::int64_t scratch_elements(bool in_place) const = 0;
  [[nodiscard]] virtual int threads() const = 0;
  /// A phrase for each pass.
  [[nodiscard]] virtual std::vector<std::string> describe() const = 0;
};

}  // namespace stagefft::cpu

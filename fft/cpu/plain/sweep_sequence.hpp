#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fft/cpu/plain/sweep.hpp"
#include "fft/cpu/plain/sweeper.hpp"

namespace stagefft::cpu {

/// All the sweeps of a transform, each over its whole batch. What they compute does not depend on
/// the threads.
template <class Real>
class Program {
 public:
  Program(const plans::Transform& transform, int most_threads);

  /// `scratch` is aligned to `tile_alignment`. It holds the plane, and then what each sweep needs.
  void run(Arrays<Real> arrays, Real* scratch, Traffic traffic = {}) const noexcept;
  /// In complex numbers, and a multiple of `tile_alignment` bytes.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const;
  /// A line for each pass, when `copies` threads each run the program.
  [[nodiscard]] std::string describe(int copies) const;

 private:
  struct Part {
    Sweep sweep;
    std::unique_ptr<const Sweeper<Real>> sweeper;
  };

  /// Picks a sweeper. Lines that would leave its lanes idle become a sweep of their own.
  void add(Sweep sweep, const std::vector<Kernel<Real>>& kernels, int most_threads);

  std::vector<Part> parts_;
  std::int64_t plane_elements_ = 0;
};

}  // namespace stagefft::cpu

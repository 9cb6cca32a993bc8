#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/matrix.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"

namespace stagefft::cpu {

/// Transforms whole lines in a single pass. The lanes run across the lines, along the first loop of
/// the sweep.
template <class Real>
class OnePass final : public Sweeper<Real> {
 public:
  OnePass(const Sweep& sweep, const Kernel<Real>& kernel, int most_threads)
      : runner_{.kernel = kernel,
                .pass = {radices_of(sweep, kernel), sweep.direction, sweep.scale,
                         sweep.kind != Kind::complex},
                .prefetches = sweep.is_uncached},
        panels_(sweep, kernel.lanes,
                runner_.best_strips(runner_.prefetches && sweep.has_columns() ? 2048 : 0)) {
    runner_.strips = panels_.strips();
    runner_.threads = thread_count(panels_.count(), sweep.elements(), most_threads);
  }

  void run(Arrays<Real> arrays, Real* scratch, Hints hints) const noexcept override {
    const auto panel_at = [&](std::int64_t index) { return panels_.at(arrays, index); };
    runner_.run(panels_.count(), panel_at, scratch, hints);
  }

  [[nodiscard]] std::int64_t scratch_elements(bool /*in_place*/) const override {
    return runner_.threads * runner_.tile_elements();
  }
  [[nodiscard]] int threads() const override { return runner_.threads; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    return {runner_.describe("side by side")};
  }

 private:
  /// 32 complex points that are a single step need no tile.
  static std::vector<int> radices_of(const Sweep& sweep, const Kernel<Real>& kernel) {
    const std::int64_t points = sweep.packed_points();
    const bool complex = sweep.kind == Kind::complex;
    // Columns whose points lie far apart would push each other out of the L1 cache in one step.
    const bool near =
        std::max(sweep.points.distance(plans::Side::in), sweep.points.distance(plans::Side::out)) *
            sizeof(Real) <=
        1024;
    if (sweep.has_columns()) return pass_radices(points, complex && near && kernel.has_masks);
    return points == 32 && complex ? std::vector{32} : row_radices(points);
  }

  PassRunner<Real> runner_;
  Panels<Real> panels_;
};

}  // namespace stagefft::cpu

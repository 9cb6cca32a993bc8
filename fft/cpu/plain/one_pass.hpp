#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"

namespace stagefft::cpu {

/// Whole lines side by side in a tile, with the lanes running along the sweep's first loop.
template <class Real>
class OnePass final : public Sweeper<Real> {
 public:
  OnePass(const Sweep& sweep, const Kernel<Real>& kernel, int most_threads)
      : runner_{.kernel = kernel,
                .pass = {sweep.packed_points(), sweep.direction, sweep.scale, form_of(sweep)},
                .distant = sweep.elements() > max_private_elements},
        panels_(sweep, kernel.lanes,
                runner_.best_strips(runner_.distant && sweep.has_columns() ? 2048 : 0)) {
    runner_.strips = panels_.strips();
    runner_.threads = thread_count(panels_.count(), sweep.elements(), most_threads);
  }

  void run(Arrays<Real> arrays, Real* scratch, Traffic traffic) const noexcept override {
    const auto panel_at = [&](std::int64_t index) { return panels_.at(arrays, index); };
    runner_(panels_.count(), panel_at, scratch, traffic);
  }

  [[nodiscard]] std::int64_t scratch_elements(bool /*in_place*/) const override {
    return runner_.threads * runner_.tile_elements();
  }
  [[nodiscard]] int threads() const override { return runner_.threads; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    return {runner_.describe("side by side")};
  }

 private:
  static Form form_of(const Sweep& sweep) {
    if (sweep.kind != Kind::complex) return Form::real;
    return sweep.has_columns() ? Form::complex : Form::row;
  }

  Runner<Real> runner_;
  Panels<Real> panels_;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Complex columns that are too long for a tile, in the two passes of FourStep. The lanes run
/// across the columns in both, and one panel of them goes through both before the next.
template <class Real>
class LongColumns final : public Sweeper<Real> {
 public:
  LongColumns(const Sweep& sweep, const Kernel<Real>& kernel, int most_threads)
      : first_{kernel,
               {plans::two_to(plans::ceil_log2(sweep.points.size) / 2), sweep.direction, 1.0}},
        second_{kernel, {sweep.points.size / first_.pass.points, sweep.direction, sweep.scale}},
        panels_(sweep, kernel.lanes, std::min(second_.best_strips(4096), widest(sweep, kernel))),
        target_holds_middle_(sweep.target.part_stride != real_parts_only &&
                             sweep.loops.front().distance(plans::Side::out) <= 2) {
    first_.pass.column_roots.emplace(sweep.points.size, sweep.direction);
    first_.strips = second_.strips = panels_.strips();
    first_.threads = second_.threads =
        thread_count(first_.pass.points, middle_elements(), most_threads);
  }

  void run(Arrays<Real> arrays, Real* scratch, Traffic /*traffic*/) const noexcept override {
    const std::int64_t a = first_.pass.points;
    const std::int64_t b = second_.pass.points;
    const std::int64_t strip = 2 * first_.kernel.lanes;
    for (std::int64_t index = 0; index < panels_.count(); ++index) {
      const Panel<Real> whole = panels_.at(arrays, index);
      const Lines<Real> middle =
          in_target(arrays.in == arrays.out)
              ? whole.target
              : Lines<Real>{scratch + (2 * tiles_elements()), strip * whole.strips, 2, strip, 1};
      const auto first_panel = [&](std::int64_t line) {
        return Panel<Real>{whole.source.every(b, line), middle.every(1, line * a), whole.strips,
                           whole.width, line};
      };
      const auto second_panel = [&](std::int64_t line) {
        return Panel<Real>{middle.every(a, line).read_only(), whole.target.every(a, line),
                           whole.strips, whole.width};
      };
      first_(b, first_panel, scratch, {});
      second_(a, second_panel, scratch, {});
    }
  }

  /// A tile for each thread, and then the middle.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const override {
    return tiles_elements() + (in_target(in_place) ? 0 : middle_elements());
  }
  [[nodiscard]] int threads() const override { return second_.threads; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    return {first_.describe("side by side"), second_.describe("side by side")};
  }

 private:
  /// The strips whose middle stays within 32 MiB, and at least one.
  static std::int64_t widest(const Sweep& sweep, const Kernel<Real>& kernel) {
    constexpr std::int64_t elements = (32 << 20) / (2 * sizeof(Real));
    return std::max<std::int64_t>(elements / (sweep.points.size * kernel.lanes), 1);
  }

  [[nodiscard]] bool in_target(bool in_place) const { return target_holds_middle_ && !in_place; }
  [[nodiscard]] std::int64_t tiles_elements() const {
    return second_.threads * second_.tile_elements();
  }
  [[nodiscard]] std::int64_t middle_elements() const {
    return first_.pass.points * second_.pass.points * second_.strips * second_.kernel.lanes;
  }

  Runner<Real> first_;
  /// Its lines are no shorter.
  Runner<Real> second_;
  Panels<Real> panels_;
  bool target_holds_middle_;
};

}  // namespace stagefft::cpu

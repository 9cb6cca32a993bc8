#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"
#include "plans/base/factors.hpp"

namespace stagefft::cpu {

/// Transforms complex columns that are too long for a tile, by the two passes that FourStep
/// describes. Here the lanes run across the columns in both passes. One panel of columns goes
/// through both before the next one starts.
template <class Real>
class LongColumns final : public Sweeper<Real> {
 public:
  LongColumns(const Sweep& sweep, const Kernel<Real>& kernel, int most_threads)
      : first_{kernel, {radices_for(first_points(sweep.points.size)), sweep.direction, 1.0}},
        second_{
            kernel,
            {radices_for(sweep.points.size / first_.pass.points), sweep.direction, sweep.scale}},
        panels_(sweep, kernel.lanes,
                std::min(second_.best_strips(4096), most_strips(sweep, kernel))),
        can_use_target_(sweep.target.part_stride != real_parts_only &&
                        sweep.loops.front().distance(plans::Side::out) <= 2) {
    first_.pass.column_roots.emplace(sweep.points.size, sweep.direction);
    first_.strips = second_.strips = panels_.strips();
    first_.threads = second_.threads =
        thread_count(first_.pass.points, intermediate_elements(), most_threads);
  }

  void run(Arrays<Real> arrays, Real* scratch, Hints /*hints*/) const noexcept override {
    const std::int64_t a = first_.pass.points;
    const std::int64_t b = second_.pass.points;
    const std::int64_t strip = 2 * panels_.full().width;
    for (std::int64_t index = 0; index < panels_.count(); ++index) {
      const Panel<Real> whole = panels_.at(arrays, index);
      const Lines<Real> intermediate =
          uses_target(arrays.in == arrays.out)
              ? whole.target
              : Lines<Real>{scratch + (2 * tiles_elements()), strip * whole.strips, 2, strip, 1};
      const auto first_panel = [&](std::int64_t line) {
        return Panel<Real>{whole.source.every(b, line), intermediate.every(1, line * a),
                           whole.strips, whole.width, line};
      };
      const auto second_panel = [&](std::int64_t line) {
        return Panel<Real>{intermediate.every(a, line).read_only(), whole.target.every(a, line),
                           whole.strips, whole.width};
      };
      first_.run(b, first_panel, scratch, {});
      second_.run(a, second_panel, scratch, {});
    }
  }

  /// The scratch memory holds a tile for each thread, and then the intermediate.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const override {
    return tiles_elements() + (uses_target(in_place) ? 0 : intermediate_elements());
  }
  [[nodiscard]] int threads() const override { return second_.threads; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    return {first_.describe("side by side"), second_.describe("side by side")};
  }

 private:
  /// The largest divisor that is no more than the square root.
  static std::int64_t first_points(std::int64_t points) {
    const std::vector<std::int64_t> divisors = plans::divisors(points);
    return divisors[(divisors.size() - 1) / 2];
  }

  /// The most strips whose intermediate fits in 32 MiB, but at least one.
  static std::int64_t most_strips(const Sweep& sweep, const Kernel<Real>& kernel) {
    constexpr std::int64_t elements = (32 << 20) / (2 * sizeof(Real));
    return std::max<std::int64_t>(elements / (sweep.points.size * kernel.lanes), 1);
  }

  [[nodiscard]] bool uses_target(bool in_place) const { return can_use_target_ && !in_place; }
  [[nodiscard]] std::int64_t tiles_elements() const {
    return second_.threads * second_.tile_elements();
  }
  [[nodiscard]] std::int64_t intermediate_elements() const {
    return first_.pass.points * second_.pass.points * second_.strips * panels_.full().width;
  }

  PassRunner<Real> first_;
  /// Its lines are at least as long as the first pass's, so its tile is large enough for both.
  PassRunner<Real> second_;
  Panels<Real> panels_;
  /// Whether the target can hold the intermediate, if it is not also the source.
  bool can_use_target_;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/plain/sweep.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// A sweep's lines cut into panels. The lanes run along its first loop, whose size is below theirs
/// or a multiple. If that is a single strip, the strips run along the next loop.
template <class Real>
class Panels {
 public:
  Panels(const Sweep& sweep, int lanes, std::int64_t most_strips) {
    const plans::Axis lines = sweep.loops.front();
    const std::int64_t width = std::min<std::int64_t>(lines.size, lanes);
    loops_ = sweep.loops;
    loops_.front() = lines.coarsened(lines.size / width, width);
    loops_ = plans::merge(loops_);
    if (loops_.empty()) loops_.emplace_back();

    const plans::Axis strips = loops_.front();
    const std::int64_t held = std::min(strips.size, most_strips);
    first_ = panel_of(sweep, lines.coarsened(width, 1), strips.coarsened(held, 1));
    loops_.front() = strips.coarsened(plans::ceil_divide(strips.size, held), held);
    last_strips_ = strips.size - ((loops_.front().size - 1) * held);
  }

  [[nodiscard]] std::int64_t count() const { return plans::volume(loops_); }
  /// It has null pointers, and the most strips.
  [[nodiscard]] const Panel<Real>& first() const { return first_; }
  [[nodiscard]] std::int64_t strips() const { return first_.strips; }

  [[nodiscard]] Panel<Real> at(Arrays<Real> arrays, std::int64_t index) const {
    Panel<Real> panel = first_;
    const Arrays<Real> corner = arrays.at(loops_, index);
    panel.source.data = corner.in;
    panel.target.data = corner.out;
    if (last_strips_ != panel.strips && (index + 1) % loops_.front().size == 0) {
      panel.strips = last_strips_;
    }
    return panel;
  }

 private:
  /// Real points are taken in pairs, as complex numbers.
  static Panel<Real> panel_of(const Sweep& sweep, const plans::Axis& lines,
                              const plans::Axis& strips) {
    const auto describe = [&]<class Element>(Lines<Element>& made, plans::Side side, bool real,
                                             const Place& place) {
      const std::int64_t step = sweep.points.stride(side);
      made = {nullptr, real ? 2 * step : step, lines.stride(side), strips.stride(side),
              real ? step : place.part_stride};
    };
    Panel<Real> panel{.strips = strips.size, .width = lines.size, .nyquist = sweep.nyquist};
    describe(panel.source, plans::Side::in, sweep.kind == Kind::real_to_complex, sweep.source);
    describe(panel.target, plans::Side::out, sweep.kind == Kind::complex_to_real, sweep.target);
    return panel;
  }

  std::vector<plans::Axis> loops_;
  Panel<Real> first_;
  std::int64_t last_strips_;
};

}  // namespace stagefft::cpu

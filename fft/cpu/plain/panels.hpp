#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/plain/sweep.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Cuts a sweep's lines into panels. The lanes run along the sweep's first loop, whose size must be
/// less than `lanes` or a multiple of it. A panel's strips run along the same loop, or along the
/// next one if the first makes only one strip.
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
    const std::int64_t per_panel = std::min(strips.size, most_strips);
    full_ = panel_of(sweep, lines.coarsened(width, 1), strips.coarsened(per_panel, 1));
    loops_.front() = strips.coarsened(plans::ceil_divide(strips.size, per_panel), per_panel);
    last_strips_ = strips.size - ((loops_.front().size - 1) * per_panel);
  }

  [[nodiscard]] std::int64_t count() const { return plans::volume(loops_); }
  /// The shape of a full panel. Its pointers are null.
  [[nodiscard]] const Panel<Real>& full() const { return full_; }
  [[nodiscard]] std::int64_t strips() const { return full_.strips; }

  [[nodiscard]] Panel<Real> at(Arrays<Real> arrays, std::int64_t index) const {
    Panel<Real> panel = full_;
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
    const auto set_strides = [&]<class Element>(Lines<Element>& made, plans::Side side, bool real,
                                                const Location& location) {
      const std::int64_t step = sweep.points.stride(side);
      made = {nullptr, real ? 2 * step : step, lines.stride(side), strips.stride(side),
              real ? step : location.part_stride};
    };
    Panel<Real> panel{
        .strips = strips.size, .width = lines.size, .nyquist_offset = sweep.nyquist_offset};
    set_strides(panel.source, plans::Side::in, sweep.kind == Kind::real_to_complex, sweep.source);
    set_strides(panel.target, plans::Side::out, sweep.kind == Kind::complex_to_real, sweep.target);
    return panel;
  }

  /// The loops over the panels.
  std::vector<plans::Axis> loops_;
  Panel<Real> full_;
  /// The strips in the last panel along the first of those loops, which may not be full.
  std::int64_t last_strips_;
};

}  // namespace stagefft::cpu

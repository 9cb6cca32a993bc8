// Orders nested loops, and steps through them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "plans/base/axes.hpp"

namespace stagefft::cpu {

/// Whether a loop's steps are shorter than those along all these axes, on either side. Its
/// transforms then share cache lines.
inline bool is_interleaved(const plans::Axis& loop, const std::vector<plans::Axis>& axes) {
  const auto on = [&](plans::Side side) {
    return loop.stride(side) != 0 && std::ranges::all_of(axes, [&](const plans::Axis& axis) {
             return axis.size == 1 || loop.distance(side) < axis.distance(side);
           });
  };
  return on(plans::Side::in) || on(plans::Side::out);
}

/// The loops with the best one for a vector's lanes in front: the first that fills them, or else
/// the longest. If there are none, one of size 1.
inline std::vector<plans::Axis> lanes_first(std::vector<plans::Axis> loops, int lanes) {
  if (loops.empty()) return {plans::Axis{}};
  const auto best = std::ranges::max_element(loops, {}, [lanes](const plans::Axis& axis) {
    return std::min<std::int64_t>(axis.size, lanes);
  });
  std::rotate(loops.begin(), best, best + 1);
  return loops;
}

/// The two sides of a transform, as pointers to real parts.
template <class Real>
struct Arrays {
  const Real* in;
  Real* out;

  /// The pointers at step `index` of the nested loops `axes`, whose first is the fastest and
  /// whose strides count reals.
  [[nodiscard]] Arrays at(const std::vector<plans::Axis>& axes, std::int64_t index) const {
    Arrays moved = *this;
    for (auto axis = axes.begin(); index > 0; ++axis) {
      const bool last = index < axis->size;  // and needs no division
      const std::int64_t steps = last ? index : index % axis->size;
      moved.in += steps * axis->in_stride;
      moved.out += steps * axis->out_stride;
      index = last ? 0 : index / axis->size;
    }
    return moved;
  }
};

}  // namespace stagefft::cpu

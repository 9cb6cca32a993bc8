// Orders nested loops, and steps through them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "plans/base/axes.hpp"

namespace stagefft::cpu {

/// Whether the loop's stride is smaller than that of each of the transformed `axes`, in the input
/// or in the output. Its transforms then share cache lines, as the columns of a row-major matrix
/// do.
inline bool is_interleaved(const plans::Axis& loop, const std::vector<plans::Axis>& axes) {
  const auto on = [&](plans::Side side) {
    return loop.stride(side) != 0 && std::ranges::all_of(axes, [&](const plans::Axis& axis) {
             return axis.size == 1 || loop.distance(side) < axis.distance(side);
           });
  };
  return on(plans::Side::in) || on(plans::Side::out);
}

/// Moves the best loop for a vector's lanes to the front. That is the first with at least `lanes`
/// indices, or else the longest. If there are no loops, the result has one of size 1.
inline std::vector<plans::Axis> lanes_first(std::vector<plans::Axis> loops, int lanes) {
  if (loops.empty()) return {plans::Axis{}};
  const auto best = std::ranges::max_element(loops, {}, [lanes](const plans::Axis& axis) {
    return std::min<std::int64_t>(axis.size, lanes);
  });
  std::rotate(loops.begin(), best, best + 1);
  return loops;
}

/// The widest vector has this many floats.
inline constexpr int most_lanes = 16;

/// Rounds a count of transforms down, so that they fill vectors of any width.
inline std::int64_t in_whole_vectors(std::int64_t count) {
  return count < most_lanes ? count : count / most_lanes * most_lanes;
}

/// The input and the output of a transform, as pointers to their first real parts.
template <class Real>
struct Arrays {
  const Real* in;
  Real* out;

  /// The pointers in iteration `index` of the nested loops `axes`. The first loop is the innermost,
  /// and the strides count what the pointers point to.
  [[nodiscard]] Arrays at(const std::vector<plans::Axis>& axes, std::int64_t index) const {
    Arrays moved = *this;
    for (auto axis = axes.begin(); index > 0; ++axis) {
      const bool last = index < axis->size;  // which saves a division
      const std::int64_t steps = last ? index : index % axis->size;
      moved.in += steps * axis->in_stride;
      moved.out += steps * axis->out_stride;
      index = last ? 0 : index / axis->size;
    }
    return moved;
  }
};

}  // namespace stagefft::cpu

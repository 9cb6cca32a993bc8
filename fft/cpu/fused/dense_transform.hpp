#pragma once

#include <cstdint>

#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// A plain, in-place transform of `count` row-major arrays that have the axes of `model`. After
/// each array, `gap` complex numbers are unused. A row of n reals is padded to n/2 + 1 complex
/// numbers. The batch has exactly one axis.
inline plans::Transform dense_transform(const plans::Transform& model, Kind kind,
                                        Direction direction, std::int64_t count = 1,
                                        std::int64_t gap = 0) {
  plans::Transform plain{.precision = model.precision, .kind = kind, .direction = direction};
  const auto axis_of = [kind](std::int64_t size, std::int64_t stride) {
    return plans::Axis{size, (kind == Kind::real_to_complex ? 2 : 1) * stride,
                       (kind == Kind::complex_to_real ? 2 : 1) * stride};
  };
  const std::int64_t row = model.axes.back().size;
  std::int64_t stride = kind == Kind::complex ? row : (row / 2) + 1;
  plain.axes = {{row, 1, 1}};
  for (auto axis = model.axes.rbegin() + 1; axis != model.axes.rend(); ++axis) {
    plain.axes.insert(plain.axes.begin(), axis_of(axis->size, stride));
    stride *= axis->size;
  }
  plain.batch = {axis_of(count, stride + gap)};
  for (const plans::Side side : {plans::Side::in, plans::Side::out}) {
    plain.make_whole(side, {plans::scalar_of(plain.precision), !plain.is_real(side)});
  }
  return plain;
}

}  // namespace stagefft::cpu

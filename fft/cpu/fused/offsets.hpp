#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <stagefft/operations.hpp>

#include "plans/base/axes.hpp"

namespace stagefft::cpu {

/// An operation has at most one, except for a Function, which the CPU refuses. Lowering adds the
/// others, of which only an axis that wraps round needs any for itself.
inline constexpr std::size_t max_affine_indices = max_operations + 16;

/// Where one element lies in each array, in elements of that array. It also serves as a stride.
struct Offsets {
  void advance(const plans::Axis& axis, std::int64_t steps = 1) {
    in += steps * axis.in_stride;
    out += steps * axis.out_stride;
    for (int number = 0; number < axis.index_strides.count(); ++number) {
      affine_indices[number] += steps * axis.index_strides[number];
    }
  }

  void advance(const Offsets& stride, std::int64_t steps = 1) {
    in += steps * stride.in;
    out += steps * stride.out;
    buffer += steps * stride.buffer;
    sum += steps * stride.sum;
    for (std::size_t number = 0; number < max_affine_indices; ++number) {
      affine_indices[number] += steps * stride.affine_indices[number];
    }
  }

  std::int64_t in = 0;
  std::int64_t out = 0;
  /// In the chunk's buffer, and in the sums of the chunk's block.
  std::int64_t buffer = 0;
  std::int64_t sum = 0;
  /// The value of each affine index.
  std::array<std::int64_t, max_affine_indices> affine_indices{};
};

}  // namespace stagefft::cpu

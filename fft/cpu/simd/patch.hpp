// Vector loops that treat each element by itself. They take a *patch* of an array at a time, which
// is some evenly spaced rows of evenly spaced elements, so that short rows share one call.
#pragma once

#include <cstdint>

#include <stagefft/elements.hpp>

#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

struct PatchSize {
  std::int64_t length;
  std::int64_t rows;
};

/// Where a patch lies in an array. The offset and the strides count elements.
template <class Memory>
struct Patch {
  Memory* array;
  ElementType type;
  std::int64_t offset;
  std::int64_t stride;
  std::int64_t row_stride;

  [[nodiscard]] int parts() const { return type.complex ? 2 : 1; }
  [[nodiscard]] std::int64_t offset_of(std::int64_t row, std::int64_t index) const {
    return offset + (row * row_stride) + (index * stride);
  }
  /// What is left from this element on.
  [[nodiscard]] Patch from(std::int64_t row, std::int64_t index) const {
    return {array, type, offset_of(row, index), stride, row_stride};
  }
  /// The type must not be int4, whose parts share a byte.
  [[nodiscard]] Patch real_parts() const {
    return {array, {type.scalar, false}, parts() * offset, parts() * stride, parts() * row_stride};
  }
  [[nodiscard]] Patch<const void> read_only() const {
    return {array, type, offset, stride, row_stride};
  }
};

/// Copies elements with a single rounding. One side must be floats or doubles. A real target gets
/// the real parts, and a complex one gets zeros for any imaginary parts that the source lacks.
void copy_patch(PatchSize size, const Patch<const void>& source,
                const Patch<void>& target) noexcept;

/// The same, but adds to the target, in the order of the rows and of the elements in each. Both
/// sides are floats or doubles, and the target is at least as wide.
void add_patch(PatchSize size, const Patch<const void>& source, const Patch<void>& target) noexcept;

/// Applies one operation, which is not a function or `real_part`. The patches are all floats or all
/// doubles, with a stride of 1. `results` is complex exactly if the operation's results are, and
/// may be `values`. If the operation has an affine index but no array, the offsets of `operand`
/// give that index.
void apply_to_patch(const plans::Pointwise& work, PatchSize size, const Patch<const void>& values,
                    const Patch<const void>& operand, const Patch<void>& results) noexcept;

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <stagefft/operations.hpp>

#include "fft/cpu/simd/patch.hpp"
#include "plans/base/axes.hpp"

namespace stagefft::cpu {

/// An operation has at most one, except for a Function, which the CPU refuses. Lowering adds the
/// others, of which only an axis that wraps round needs any for itself.
inline constexpr std::size_t max_affine_indices = max_operations + 16;

/// Where one element lies in each array, in elements of that array. It also serves as a stride.
struct Offsets {
  // Few of the indices are ever in use, and copying or clearing them all would outlast a short
  // patch.
  Offsets() {}  // NOLINT(modernize-use-equals-default)
  Offsets(const Offsets& other) { advance(other); }
  Offsets& operator=(const Offsets&) = default;

  /// The value of an affine index.
  [[nodiscard]] std::int64_t index(int number) const {
    return number < used_ ? indices_[number] : 0;
  }
  void add_to_index(int number, std::int64_t amount) {
    for (; used_ < number; ++used_) indices_[used_] = 0;
    indices_[number] = index(number) + amount;
    used_ = std::max(used_, number + 1);
  }

  void advance(const plans::Axis& axis, std::int64_t steps = 1) {
    in += steps * axis.in_stride;
    out += steps * axis.out_stride;
    for (int number = 0; number < axis.index_strides.count(); ++number)
      add_to_index(number, steps * axis.index_strides[number]);
  }

  void advance(const Offsets& stride, std::int64_t steps = 1) {
    in += steps * stride.in;
    out += steps * stride.out;
    buffer += steps * stride.buffer;
    sum += steps * stride.sum;
    for (int number = 0; number < stride.used_; ++number)
      add_to_index(number, steps * stride.indices_[number]);
  }

  [[nodiscard]] bool is_zero() const {
    return (in | out | buffer | sum) == 0 &&
           std::count(indices_.begin(), indices_.begin() + used_, 0) == used_;
  }

  std::int64_t in = 0;
  std::int64_t out = 0;
  /// In the chunk's buffer, and in the sums of the chunk's block.
  std::int64_t buffer = 0;
  std::int64_t sum = 0;

 private:
  /// The indices from this one on are zero, whatever the array holds.
  int used_ = 0;
  std::array<std::int64_t, max_affine_indices> indices_;
};

/// The same patch of a chunk's elements, in each of the arrays.
struct Patches {
  /// `place` says which array it is, such as `&Offsets::in`.
  template <class Memory>
  [[nodiscard]] Patch<Memory> of(Memory* array, ElementType type,
                                 std::int64_t Offsets::* place) const {
    return {array, type, first.*place, along.*place, down.*place};
  }
  /// For an array that an affine index leads into.
  [[nodiscard]] Patch<const void> of(const void* array, ElementType type, int number) const {
    return {array, type, first.index(number), along.index(number), down.index(number)};
  }

  PatchSize size;
  const Offsets& first;
  /// From one element of a row to the next, and from one row to the next.
  const Offsets& along;
  const Offsets& down;
};

}  // namespace stagefft::cpu

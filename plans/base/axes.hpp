#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace stagefft::plans {

/// The input or the output, of a transform or of one pass.
enum class Side : std::uint8_t { in, out };

/// An *affine index* is a number of the form origin + Σ index·stride, summed over an element's
/// axes, just as its address is. Fused work uses them: the offset into a window is one, and so is
/// the `index` that a user's function receives. A transform numbers its affine indices from 0.
///
/// This holds one axis's stride for each of them. Any that has not been set is zero.
class IndexStrides {
 public:
  [[nodiscard]] int count() const { return static_cast<int>(values_.size()); }
  [[nodiscard]] std::int64_t operator[](int number) const {
    return number < count() ? values_[number] : 0;
  }
  void set(int number, std::int64_t stride);

  [[nodiscard]] IndexStrides operator*(std::int64_t factor) const;
  IndexStrides& operator+=(const IndexStrides& other);
  bool operator==(const IndexStrides& other) const = default;

 private:
  /// Zeros at the end are left out, so that equal strides compare equal.
  std::vector<std::int64_t> values_;
};

/// One loop over the data. Strides count elements in a Transform, and bytes from GpuProblem on.
struct Axis {
  std::int64_t size = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
  /// Only between the lines of a pass. If earlier passes have begun to transform an axis, each line
  /// has a frequency along it, which selects its twiddles. This is that frequency's stride.
  std::int64_t frequency_stride = 0;
  IndexStrides index_strides{};

  [[nodiscard]] std::int64_t& stride(Side side) {
    return side == Side::in ? in_stride : out_stride;
  }
  [[nodiscard]] std::int64_t stride(Side side) const {
    return side == Side::in ? in_stride : out_stride;
  }
  /// The magnitude of the stride. The axis with the smallest is called the fastest.
  [[nodiscard]] std::int64_t distance(Side side) const { return std::abs(stride(side)); }

  /// An axis of `count` indices, each of which moves as far as `factor` of this one's.
  [[nodiscard]] Axis coarsened(std::int64_t count, std::int64_t factor) const {
    return {count, factor * in_stride, factor * out_stride, factor * frequency_stride,
            index_strides * factor};
  }

  /// Adds the strides, and keeps this size.
  Axis& operator+=(const Axis& other);
  bool operator==(const Axis&) const = default;
};

/// The same loops in the same order, but as few as possible. Axes of size 1 go, and two neighbours
/// become one if each stride of the second is the first one's times the first one's size.
std::vector<Axis> merge(const std::vector<Axis>& axes);

/// Sorts the axes, fastest on `side` first, and merges them.
std::vector<Axis> simplify(std::vector<Axis> axes, Side side);

/// Gives the axes the output strides of a dense array, in the order of those that they have. The
/// fastest gets 1. Returns the stride that a further axis would get.
std::int64_t set_dense_out_strides(std::vector<Axis*> axes);

/// The product of the sizes.
std::int64_t volume(const std::vector<Axis>& axes);

}  // namespace stagefft::plans

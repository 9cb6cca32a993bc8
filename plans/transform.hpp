#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>

#include "plans/axes.hpp"

namespace stagefft::plans {

constexpr int complex_bytes(Precision precision) { return precision == Precision::fp32 ? 8 : 16; }
constexpr const char* name(Precision precision) {
  return precision == Precision::fp32 ? "fp32" : "fp64";
}

/// The elements [begin, end), counted from an array's pointer.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The two layouts that have been measured, and the rest.
enum class Arrangement : std::uint8_t {
  rows,     ///< points are neighbours, in the input and the output
  columns,  ///< at least 256 bytes' worth of transforms are, instead
  other,
};

/// A problem that has passed `validate`. No count or byte offset in it overflows.
struct Transform {
  Precision precision = Precision::fp32;
  Direction direction = Direction::forward;
  double scale = 1.0;
  /// The transformed axis. Its size is a power of two.
  Axis points;
  /// The other axes, simplified by their output strides. Empty for a single transform.
  std::vector<Axis> batch;

  [[nodiscard]] int stages() const;
  [[nodiscard]] Arrangement arrangement() const;
  [[nodiscard]] bool empty() const { return volume(batch) == 0; }
  /// Whether each output has its input's offset, which a run in place needs.
  [[nodiscard]] bool same_layout() const;
  /// From the lowest element that a side touches to the highest.
  [[nodiscard]] Extent extent(Side side) const;
};

/// Throws Error for a problem that cannot be run.
Transform validate(const Problem& problem, Precision precision);
void validate(const PlanOptions& options);

/// One line, such as "1000 forward fp32 transforms of 4096 points".
std::string describe(const Transform& transform);

}  // namespace stagefft::plans

// A family is one kind of transform at a list of shapes. A case is a family at one of its shapes.

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "bench/common/task.hpp"

namespace stagefft::bench {

inline constexpr std::int64_t mebibyte = 1 << 20;
inline constexpr std::int64_t gibibyte = 1 << 30;

/// Returns the shapes with `rank` equal lengths, from 2^first to 2^last.
inline std::vector<Shape> powers_of_two(int first, int last, int rank = 1) {
  std::vector<Shape> shapes;
  for (int log2 = first; log2 <= last; ++log2) shapes.emplace_back(rank, std::int64_t{1} << log2);
  return shapes;
}

/// Returns "FAMILY/log2n:9" if every length is 2^9, and otherwise the form "FAMILY/n:1080x1920".
inline std::string case_name(const std::string& family, const Shape& shape) {
  const auto first = static_cast<std::uint64_t>(shape.front());
  if (std::has_single_bit(first) && std::ranges::count(shape, shape.front()) == std::ssize(shape)) {
    return family + "/log2n:" + std::to_string(std::countr_zero(first));
  }
  std::string name = family + "/n";
  char separator = ':';
  for (const std::int64_t length : shape) {
    name += separator;
    name += std::to_string(length);
    separator = 'x';
  }
  return name;
}

/// Where the batch axis lies.
enum class Batch : std::uint8_t {
  /// Each transform is contiguous, as a row is.
  first,
  /// The transforms are interleaved, as columns are.
  last,
  /// There is one transform, and no batch axis.
  none,
};

struct Family {
  std::string name;
  Precision precision;
  Kind kind;
  std::vector<Shape> shapes;
  Batch batch = Batch::first;
  /// The batch has as many transforms as fit in a signal of this size, and at least one.
  std::int64_t bytes = gibibyte;
  /// If it is over 1, a further batch axis of this size comes last.
  std::int64_t columns = 1;

  /// The task is a forward transform, unless it is complex-to-real.
  [[nodiscard]] Task task(const Shape& shape) const {
    const std::int64_t count =
        std::max<std::int64_t>(bytes / point_bytes(precision, kind) / product(shape) / columns, 1);
    Problem problem{.shape = shape};
    if (batch == Batch::first) problem.shape.insert(problem.shape.begin(), count);
    if (batch == Batch::last) problem.shape.push_back(count);
    if (columns > 1) problem.shape.push_back(columns);
    problem.axes.resize(shape.size());
    std::iota(problem.axes.begin(), problem.axes.end(), batch == Batch::first ? 1 : 0);
    if (kind == Kind::complex_to_real) problem.direction = Direction::inverse;
    return {precision, kind, problem};
  }
};

}  // namespace stagefft::bench

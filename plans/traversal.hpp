// Where a pass finds its lines.
#pragma once

#include <vector>

#include "plans/axes.hpp"
#include "plans/dimensions.hpp"

namespace stagefft::plans {

/// The bits [first, first + count) of a line's number move less far in memory than a step along
/// the line does. None does in contiguous rows; many do in the columns of a wide matrix.
struct FastLines {
  int first = 0;
  int count = 0;
};

struct Traversal {
  int earlier_stages = 0;
  /// Along a line.
  Axis points{};
  /// From line to line, in the order in which they are numbered. Never empty.
  std::vector<Axis> lines{};
  FastLines load{};
  FastLines store{};
};

/// Pass number `pass`, which reads one array and writes another.
Traversal traverse(const Dimensions& dimensions, int pass, Array source, Array target,
                   int element_bytes);

}  // namespace stagefft::plans

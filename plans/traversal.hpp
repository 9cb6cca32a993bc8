// Where a pass finds its lines.
//
// Passes of s1, s2, ... stages split the input index into digits (n1, n2, ...), n1 the highest. The
// first pass turns n1 into k1 and stores it at k1 + 2^s1·n2 + 2^(s1+s2)·n3 + ..., which does all
// the reordering there is. Each later pass turns its own digit into a frequency where it lies, so
// it sees the data as a matrix 2^(earlier stages) wide and works down the columns.
#pragma once

#include <cstddef>
#include <vector>

#include "plans/axes.hpp"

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

/// Pass number `pass` of a transform whose passes have these stage counts. The strides of `points`
/// and `batch` are those of the arrays that this pass reads and writes.
Traversal traverse(const Axis& points, const std::vector<Axis>& batch,
                   const std::vector<int>& pass_stages, std::size_t pass, int element_bytes);

}  // namespace stagefft::plans

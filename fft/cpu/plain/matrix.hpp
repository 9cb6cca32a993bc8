// Chooses how rows are transformed: side by side in one pass, or each as a matrix by FourStep. The
// arithmetic depends only on a row's length, so a finite result is the same in any batch.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace stagefft::cpu {

/// Up to this size of a line, the first pass has a table of all its twiddles.
inline constexpr std::int64_t short_line_bytes = 128 << 10;

/// What the choice depends on, apart from the length.
struct VectorWidths {
  /// Of each kernel, widest first.
  std::vector<int> lanes;
  bool has_masks;
  int point_bytes;
};

struct MatrixPass {
  std::vector<int> radices;
  int lanes;
};

struct Matrix {
  MatrixPass first;
  MatrixPass second;
};

/// As `radices_for`, except that 32 points are one step on a kernel with masks. Those also have the
/// registers for it.
std::vector<int> pass_radices(std::int64_t points, bool has_masks);
/// The steps of a row that goes side by side with others.
std::vector<int> row_radices(std::int64_t points);

/// Empty if the rows should go side by side. Rows that are `alone` are too few to fill a strip, so
/// they get a matrix even then. That takes the steps of `row_radices`, with the last as its second
/// pass.
std::optional<Matrix> choose_matrix(std::int64_t points, bool alone, const VectorWidths& widths);

}  // namespace stagefft::cpu

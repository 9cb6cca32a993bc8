// Chooses how FourStep sees a line as a matrix.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace stagefft::cpu {

/// Up to this size of a line, the first pass has a table of all its twiddles.
inline constexpr std::int64_t short_line_bytes = 128 << 10;

struct Matrix {
  /// The length of the first pass.
  std::int64_t first_points;
  /// Both passes have at least this many lines.
  int lanes;
};

/// `widths` are the lanes of each kernel, widest first. The choice depends on nothing but the
/// arguments, so a row's result is the same in any batch. Empty if no matrix fills any vector.
std::optional<Matrix> choose_matrix(std::int64_t points, int point_bytes,
                                    const std::vector<int>& widths);

}  // namespace stagefft::cpu

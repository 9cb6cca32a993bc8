// Splits the index of each transformed axis into digits, one for each pass that works on it.
//
// Take N = N1·N2, done by two passes. The input index is n = N2·n1 + n2, and the frequency is
// k = k1 + N1·k2. The first pass turns the digit n1 into k1, and the second turns n2 into k2.
//
// The first pass stores the point (k1, n2) at k1 + N1·n2, which is already where (k1, k2) belongs.
// So the first pass does all the reordering, and every later pass stores where it has loaded.
//
// A convolution never needs its spectrum in order. There every digit keeps its place in the input,
// and the passes on the way back take the digits in reverse.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "plans/passes/gpu_problem.hpp"

namespace stagefft::plans {

/// One loop over the data: a part of a transformed axis's index, or a batch axis.
struct Digit {
  std::int64_t size = 1;
  /// In each Array, in bytes.
  std::array<std::int64_t, 3> strides{};
  IndexStrides index_strides{};

  /// Its axis among GpuProblem::axes, and the pass that transforms it. Both are -1 in the batch.
  int axis = -1;
  int pass = -1;
  /// What it is multiplied by in its axis's input index and frequency. For n1 above, N2 and 1.
  std::int64_t input_weight = 1;
  std::int64_t frequency_weight = 1;

  /// It tells apart the groups of joined passes, and so is the slowest in both of them.
  bool numbers_groups = false;
  /// It runs over the terms of a sum.
  bool summed = false;

  [[nodiscard]] bool is_transformed() const { return pass >= 0; }
  [[nodiscard]] std::int64_t stride(Array array) const { return strides[static_cast<int>(array)]; }
  /// Splits this digit in two. It returns the lower one, of size `count`, and becomes the upper.
  Digit split_off(std::int64_t count);
};

/// Sorted with the fastest in the output first. The workspace is dense in that order.
using Digits = std::vector<Digit>;

Digits split_into_digits(const GpuProblem& problem, const std::vector<std::int64_t>& pass_lengths);

/// The digits as the passes on a convolution's way back see them. Input index and frequency trade
/// places, and the axes and passes come in the opposite order, up to pass number `last_pass`.
Digits on_the_way_back(Digits digits, int last_pass);

/// Pass number `first` and the next both work down columns if the fastest digit where they load
/// belongs to neither of them. This is that digit's size, and otherwise 1.
std::int64_t column_count(const Digits& digits, int first);

/// Divides the data into *groups*, such that the pass after number `first` can start on a group as
/// soon as `first` has finished it. A group has the digits of both passes, and up to `width`
/// neighbouring columns. Every other digit numbers the groups.
///
/// Empty if `width` does not divide the columns, or if two groups would share sectors of the
/// output.
std::optional<Digits> split_into_groups(Digits digits, int first, std::int64_t width);

/// Gives the digits dense strides in the workspace. If there are groups, it holds one of them.
void set_workspace_strides(Digits& digits, int point_bytes);

/// In one group, or in all the data if it has no groups.
std::int64_t points_per_group(const Digits& digits);

}  // namespace stagefft::plans

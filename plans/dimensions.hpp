// The data as a many-dimensional array: the batch axes, and one digit of the index for each pass.
//
// Passes of s1, s2, ... stages split the input index into digits (n1, n2, ...), n1 the highest. The
// first pass turns n1 into k1 and stores it at k1 + 2^s1·n2 + 2^(s1+s2)·n3 + ..., which does all
// the reordering there is. Each later pass turns its own digit into a frequency where it lies, so
// it sees the data as a matrix 2^(earlier stages) wide and works down the columns.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "plans/axes.hpp"

namespace stagefft::plans {

enum class Array : std::uint8_t { in, out, workspace };

struct Dimension {
  std::int64_t size = 1;
  /// In each Array.
  std::array<std::int64_t, 3> strides{};
  /// For a digit: the pass that transforms it, and its weight in the frequency afterwards.
  std::optional<int> pass{};
  std::int64_t frequency_stride = 0;
  /// Tells the groups of a joined launch apart, and so runs slowest in both of its passes.
  bool numbers_groups = false;

  [[nodiscard]] std::int64_t stride(Array array) const {
    return strides.at(static_cast<std::size_t>(array));
  }
};

/// Fastest in the output first. The workspace is dense, in that order.
using Dimensions = std::vector<Dimension>;

Dimensions split_into_digits(const Axis& points, const std::vector<Axis>& batch,
                             const std::vector<int>& pass_stages);

/// Divides the data into the groups that pass number `producer` hands to the next pass through L2.
/// A group has both of their digits, and `width` neighbouring columns if they work down columns.
/// Nothing if the columns do not divide like that.
std::optional<Dimensions> split_into_groups(const Dimensions& dimensions, int producer,
                                            std::int64_t width);

/// Makes the workspace one slot of a ring: dense, and the same for every group.
void pack_workspace(Dimensions& dimensions);

/// In one group, or in all the data if it has no groups.
std::int64_t elements_per_group(const Dimensions& dimensions);

}  // namespace stagefft::plans

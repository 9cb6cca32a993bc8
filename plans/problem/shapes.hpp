// The shape of a Pipeline's data at each place among its operations.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/strides.hpp"

namespace stagefft::plans {

/// Every shape has all of the problem's axes, in the caller's order.
struct Shapes {
  /// Throws Error, naming the operation that does not suit the problem.
  Shapes(const Problem& problem, const ParsedOperations& parsed);

  [[nodiscard]] bool is_transformed(std::size_t axis) const;

  /// The transformed ones, as the caller lists them.
  std::vector<std::size_t> axes;
  /// The batch axes that the operations of these names run along.
  std::optional<std::size_t> frames{};
  std::optional<std::size_t> input_sum{};
  std::optional<std::size_t> sum{};

  /// The input array.
  Sizes in{};
  /// What the work before the transform sees.
  Sizes before{};
  /// The problem's, less the terms of an earlier Sum.
  Sizes transformed{};
  /// What the work after the transform sees.
  Sizes after{};
  /// The output array.
  Sizes out{};
  /// Which of the transform's indices comes first in `before`, and in `after`.
  Sizes in_first{};
  Sizes out_first{};
};

}  // namespace stagefft::plans

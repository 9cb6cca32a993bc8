#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <stagefft/distribution.hpp>

#include "plans/problem/strides.hpp"

namespace stagefft::plans {

/// A box, and where its elements lie in some rank's memory. Both count elements.
struct View {
  Box box;
  Sizes strides;
  /// Of the box's first element.
  std::int64_t offset = 0;

  /// With no gaps. `order` lists the axes, slowest first.
  static View dense(Box box, const std::vector<std::size_t>& order);

  /// What it has of another box, which may be nothing.
  [[nodiscard]] View within(const Box& other) const;
  /// Whether the elements are in the same order as in `other`, which has the same box.
  [[nodiscard]] bool lies_like(const View& other) const;
};

/// Part number `part` of `size` indices. The first parts get one more where that does not divide.
Box even_share(std::int64_t size, std::int64_t parts, std::int64_t part);

/// Which rank has which elements of an array.
struct Distribution {
  /// An axis that is cut into `parts`. Rank r has part number r / rank_stride % parts.
  struct Cut {
    std::size_t axis;
    int parts;
    int rank_stride;
  };

  /// It must not have a `slow_axis`.
  [[nodiscard]] Box box(int rank) const;
  /// All of a rank's elements. Some views may be empty.
  [[nodiscard]] std::vector<View> views(int rank) const;
  /// The order of the axes in memory, slowest first.
  [[nodiscard]] std::vector<std::size_t> order() const;
  [[nodiscard]] bool cuts_axis(std::size_t axis) const;
  /// Whether every rank has the same elements in the same places.
  [[nodiscard]] bool matches(const Distribution& other) const;

  Sizes shape;
  int ranks;
  std::vector<Cut> cuts{};
  /// If this is set, the array is one long row that is seen as a matrix, with this as its slow
  /// axis. There are then no cuts, and each rank has an even share of the row.
  std::optional<std::size_t> slow_axis{};
};

}  // namespace stagefft::plans

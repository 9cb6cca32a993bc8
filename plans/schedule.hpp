#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plans/layout.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"
#include "plans/traversal.hpp"

namespace stagefft::plans {

enum class Array : std::uint8_t { in, out, workspace };

/// One trip through device memory.
struct Pass {
  Array source = Array::in;
  Array target = Array::out;
  Tiling tiling{};
  Traversal traversal{};
  Layout layout{};

  [[nodiscard]] std::int64_t tiles() const;
};

/// Passes that take one chunk of the batch from input to output. They run once for each index of
/// `chunks`, with `in` and `out` moved by that index's strides and by `offset`.
struct Sweep {
  std::vector<Pass> passes{};
  std::vector<Axis> chunks{};
  std::int64_t offset = 0;
};

/// A recipe applied to a transform: everything that an executor needs.
struct Schedule {
  Transform transform{};
  Recipe recipe{};
  /// The output itself holds the data between passes, so this is one sweep with one chunk.
  std::vector<Sweep> out_of_place{};
  /// The first of several passes reorders, so in place they go through a workspace, a chunk at a
  /// time. Empty if the strides rule out running in place.
  std::vector<Sweep> in_place{};
  std::int64_t workspace_bytes = 0;
};

Schedule make_schedule(const Transform& transform, const Recipe& recipe);

/// The traversal of each pass out of place, for passes with these stage counts.
std::vector<Traversal> traverse_all(const Transform& transform,
                                    const std::vector<int>& pass_stages);

/// One indented line for each pass, and a summary.
std::string describe(const Schedule& schedule);

}  // namespace stagefft::plans

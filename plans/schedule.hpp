#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plans/device_limits.hpp"
#include "plans/layout.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"
#include "plans/traversal.hpp"

namespace stagefft::plans {

struct Pass {
  Array source = Array::in;
  Array target = Array::out;
  Tiling tiling{};
  Traversal traversal{};
  Layout layout{};
  /// The tiles that the whole GPU works on at once.
  std::int64_t resident_tiles = 0;
  /// What the pass loads, or stores, should leave L2 first, to keep another pass's data there.
  bool streams_in = false;
  bool streams_out = false;

  [[nodiscard]] std::int64_t tiles() const;
};

/// How two passes in one launch hand over their data.
struct Join {
  std::int64_t tiles_per_group = 0;
  /// How many tiles the first pass runs ahead of the second.
  std::int64_t lead = 0;
  /// Of a ring at the start of the workspace. Where the passes meet in the output instead, slots
  /// have no size.
  std::int64_t slots = 0;
  std::int64_t slot_bytes = 0;
  /// Where the counters lie in the workspace.
  std::int64_t counter_offset = 0;

  /// A ticket counter and two for each slot, in whole cache lines.
  [[nodiscard]] std::int64_t counter_bytes() const;
};

/// One trip through device memory.
struct Launch {
  /// Two if they are joined, otherwise one.
  std::vector<Pass> passes{};
  std::optional<Join> join{};

  [[nodiscard]] std::int64_t blocks() const;
};

/// Launches that take one chunk of the batch from input to output. They run once for each index of
/// `chunks`, with `in` and `out` moved by that index's strides and by `offset`.
struct Sweep {
  std::vector<Launch> launches{};
  std::int64_t workspace_bytes = 0;
  std::vector<Axis> chunks{};
  std::int64_t offset = 0;
};

/// A recipe applied to a transform: everything that an executor needs.
struct Schedule {
  Transform transform{};
  Recipe recipe{};
  /// The output itself holds the data between passes, so this is one sweep with one chunk.
  std::vector<Sweep> out_of_place{};
  /// The first of several passes reorders, so in place it writes to a workspace: a ring, or a chunk
  /// of the batch at a time. Empty if the strides rule out running in place.
  std::vector<Sweep> in_place{};
};

Schedule make_schedule(const Transform& transform, const Recipe& recipe,
                       const DeviceLimits& device);

/// The most that any of the sweeps needs.
std::int64_t workspace_bytes(const std::vector<Sweep>& sweeps);

/// The traversal of each pass out of place, for separate passes with these stage counts.
std::vector<Traversal> traverse_all(const Transform& transform,
                                    const std::vector<int>& pass_stages);

/// One indented line for each pass, and a summary.
std::string describe(const Schedule& schedule);

}  // namespace stagefft::plans

#pragma once

#include <algorithm>
#include <array>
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
  /// Of all the transform's, in earlier passes.
  int first_stage = 0;
  bool inverse = false;
  double scale = 1;
  Port in{};
  Port out{};
  /// All of the transform's, or none if this pass reads none.
  std::vector<Track> tracks{};
  std::optional<int> filter_track{};
  std::vector<int> filter_bounds{};
  /// Twins have left the upper half of this pass's first digit as negative indices.
  bool centred = false;
  /// The tiles that the whole GPU works on at once.
  std::int64_t resident_tiles = 0;
  /// What the pass loads, or stores, should leave L2 first, to keep another pass's data there.
  bool streams_in = false;
  bool streams_out = false;

  [[nodiscard]] std::int64_t tiles() const;
  /// Whether the pass works down the columns of a ragged side, and one shift of a row's tiles puts
  /// them all on cache lines.
  [[nodiscard]] bool aligns(Side side, int element_bytes) const;
  /// The stages that a convolving pass runs after its product, as far as twiddles tell.
  [[nodiscard]] Pass way_back() const;
};

/// How the passes of one launch hand over their data.
struct Join {
  std::int64_t groups = 0;
  /// Of each pass, in a group. Twins take a few more.
  std::vector<std::int64_t> tiles{};
  /// How many turns each pass runs ahead of the next.
  std::int64_t lead = 0;
  /// Of a ring at the start of the workspace. Where the passes meet in the output instead, slots
  /// have no size.
  std::int64_t slots = 0;
  std::int64_t slot_bytes = 0;
  /// Where the counters lie in the workspace.
  std::int64_t counter_offset = 0;

  /// Of each pass, for one group and for all.
  [[nodiscard]] std::int64_t group_turns() const { return std::ranges::max(tiles); }
  [[nodiscard]] std::int64_t turns() const { return groups * group_turns(); }
  /// A ticket counter and for each slot one for each pass, in whole cache lines.
  [[nodiscard]] std::int64_t counter_bytes() const;
};

/// One trip through device memory.
struct Launch {
  /// Several only if they are joined.
  std::vector<Pass> passes{};
  std::optional<Join> join{};
  /// It runs only after the last chunk of a sum.
  bool finishes_sum = false;

  [[nodiscard]] std::int64_t blocks() const;
};

/// Launches that take one chunk of the batch from input to output. They run once for each index of
/// `chunks`, with `in`, `out` and the tracks moved by that index's strides and by those of
/// `offset`.
struct Leg {
  std::vector<Launch> launches{};
  std::int64_t workspace_bytes = 0;
  std::vector<Axis> chunks{};
  Axis offset{};
  /// So many chunks in a row add to the same sums.
  std::int64_t chunks_per_sum = 1;
};

/// All the work of one execution. The output itself holds the data between passes where it can,
/// and then this is one leg with one chunk. Otherwise a workspace does: a ring, or a chunk of the
/// batch at a time.
using Route = std::vector<Leg>;

/// A recipe applied to a transform: everything that an executor needs.
struct Schedule {
  Transform transform{};
  Recipe recipe{};
  Route out_of_place{};
  /// Empty if the layout rules it out, or for a convolution, whose other routes serve in place too.
  Route in_place{};
  /// Out of place, for real data that is not aligned like complex data. Empty if `out_of_place`
  /// serves for that too.
  Route misaligned{};

  [[nodiscard]] std::array<const Route*, 3> routes() const {
    return {&out_of_place, &in_place, &misaligned};
  }
  /// The one that an execution on these arrays takes.
  [[nodiscard]] const Route& route_for(const void* in, const void* out) const;
};

Schedule make_schedule(const Transform& transform, const Recipe& recipe,
                       const DeviceLimits& device);

/// The most that any of the legs needs.
std::int64_t workspace_bytes(const Route& route);

/// One indented line for each pass, and a summary.
std::string describe(const Schedule& schedule);

}  // namespace stagefft::plans

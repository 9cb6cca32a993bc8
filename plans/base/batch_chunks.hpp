// Cuts a batch into *chunks* of a bounded size, which run one after another.
#pragma once

#include <cstdint>
#include <vector>

#include "plans/base/axes.hpp"

namespace stagefft::plans {

/// The most workspace that a ring takes, or a chunk of transforms that are each smaller than this.
/// It is large enough that the launches for a chunk cost little.
inline constexpr std::int64_t workspace_budget = 64 << 20;
/// About as much as stays in L2. A ring is no larger unless it needs to be.
inline constexpr std::int64_t cached_workspace = 32 << 20;

/// Where some chunks of one shape start: at each index of `loops`, plus the strides of `offset`.
struct ChunkStarts {
  std::vector<Axis> loops{};
  Axis offset{};

  [[nodiscard]] std::int64_t count() const { return volume(loops); }
  /// Its strides lead from the start of the batch to that of the chunk with this number.
  [[nodiscard]] Axis start(std::int64_t chunk) const;
};

struct ChunkShape {
  /// Of each chunk.
  std::vector<Axis> batch{};
  ChunkStarts starts{};
};

/// How many transforms along `axes` lie side by side in the output, up to a cache line's worth. A
/// chunk takes at least these, however long they are, so that it moves whole cache lines.
std::int64_t narrowest_chunk(const std::vector<Axis>& axes, const std::vector<Axis>& batch,
                             int point_bytes);

/// Chunks of at most `room` transforms. They have one shape, or two if the last are smaller. Unless
/// they should `fill` the room, they take a power of two along the axis that is cut.
std::vector<ChunkShape> cut_batch(const std::vector<Axis>& batch, std::int64_t room,
                                  bool fill = false);

}  // namespace stagefft::plans

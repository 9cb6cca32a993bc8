// The free choices of a GPU plan. A search makes them, and a tuning file records them. Everything
// else about the kernels follows from them and from the problem.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <stagefft/problem.hpp>

#include "plans/base/factors.hpp"
#include "plans/recipe/device_limits.hpp"
#include "plans/recipe/outline.hpp"

namespace stagefft::plans {

inline constexpr int max_cluster_blocks = 16;
/// Every GPU with clusters allows this many blocks, and so does an ordinary green context.
inline constexpr int portable_cluster_blocks = 8;
inline constexpr int max_steps_with_stages = 4;
/// The most that one thread holds, which is 128 registers.
inline constexpr int max_thread_bytes = 512;

/// The choices for one pass.
struct Tiling {
  /// Of each step that has stages. A line's length is their product.
  std::vector<int> radices{};
  /// A tile has 2^line_bits lines.
  int line_bits = 0;
  /// In a block.
  int threads = 0;
  /// The blocks that should fit on a multiprocessor, which caps the registers of a thread.
  int resident_blocks = 1;
  /// Spend exchanges so that warps touch whole cache lines, and not only whole sectors; see
  /// `least_run_bytes`.
  bool whole_cache_lines = false;
  /// The blocks that share a tile.
  int cluster = 1;
  /// They trade points after so many steps.
  int steps_before_trade = 1;
  /// Each block asks L2 for a tile that a later block will load.
  bool prefetches = false;

  [[nodiscard]] std::int64_t length() const;
  [[nodiscard]] int stages() const { return stage_count(length()); }
  /// A pass with no stages still takes one step.
  [[nodiscard]] int steps() const { return std::max(static_cast<int>(radices.size()), 1); }
  /// Such as "20x20", or "1" if there are none.
  [[nodiscard]] std::string radices_text() const;
  /// The product of the radices before a cluster's trade.
  [[nodiscard]] std::int64_t length_before_trade() const;
  [[nodiscard]] std::int64_t tile_points() const { return length() << line_bits; }
  [[nodiscard]] std::int64_t block_points() const { return tile_points() / cluster; }

  bool operator==(const Tiling&) const = default;
};

/// The choices for a whole transform.
struct Recipe {
  /// In the order in which they run. A convolution's way back is not listed.
  std::vector<Tiling> passes{};
  /// Asks that two passes share a launch, so that the second finds its input in L2. In a
  /// convolution that makes three. The Chain says whether they can.
  bool joined = false;
  /// If those passes work down columns, they take this many at a time.
  int width = 1;

  [[nodiscard]] int count() const { return static_cast<int>(passes.size()); }
  /// Whether the join that it asks for leaves no pass outside.
  [[nodiscard]] bool joins_all() const { return joined && count() == 2; }
  bool operator==(const Recipe&) const = default;
};

/// The largest prime radix that leaves a thread room for the other work of any pass.
int largest_radix(const Transform& transform);

/// The fewest points that a thread can take on in a step. That is the step's radix, or twice that
/// if the step pairs each point with its mirror point.
int step_unit(const Tiling& tiling, const Role& role, int step);

/// The most points that a thread holds in any step.
int thread_points(const Tiling& tiling, const Role& role);

/// The fewest threads, in whole warps, of which none holds more than `points` in any step.
int threads_for(const Tiling& tiling, const Role& role, int points);

/// How many of a tile's frames each thread of a sliding sum adds up at once.
int sliding_frames(const Tiling& tiling, const Role& role);

/// The shared memory in which an OverlapAdd carries sums from one tile to the next.
std::int64_t carry_points(const Tiling& tiling, const Role& role);

/// The neighbouring bytes that a warp must touch with each register on one side. A step whose runs
/// would be shorter gets an exchange to lengthen them.
int least_run_bytes(const Tiling& tiling, Side side);

/// The length of each pass's lines.
std::vector<std::int64_t> pass_lengths(const Recipe& recipe);

/// Whether a step or a pass may end after these many points of a transform along these axes. It may
/// at the end of an axis, or within one if the points so far divide it.
bool can_end_at(std::int64_t points, const std::vector<std::int64_t>& lengths);

/// The rule that keeps a kernel from being built, or null if there is none.
const char* why_invalid(const Tiling& tiling, const Role& role);
const char* why_invalid(const Recipe& recipe, const Outline& outline);

/// The recipe with no cluster of over portable_cluster_blocks. Where one had more, pairs of its
/// blocks become one. The steps stay the same.
Recipe with_portable_clusters(Recipe recipe);

/// Whether the recipe keeps to the options' caps on stages.
bool obeys(const Recipe& recipe, const PlanOptions& options);

}  // namespace stagefft::plans

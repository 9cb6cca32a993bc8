// The free choices of a GPU plan. A search makes them, and a tuning file records them. Everything
// else about the kernels follows from them and from the problem.
#pragma once

#include <vector>

#include <stagefft/problem.hpp>

#include "plans/recipe/device_limits.hpp"
#include "plans/recipe/outline.hpp"

namespace stagefft::plans {

inline constexpr int max_register_bits = 5;
inline constexpr int max_cluster_bits = 3;

/// The choices for one pass.
struct Tiling {
  /// Radix-2 stages: each line has 2^stages points.
  int stages = 0;
  /// A tile has 2^line_bits lines.
  int line_bits = 0;
  /// A thread holds 2^register_bits points.
  int register_bits = 0;
  /// The blocks that should fit on a multiprocessor, which caps the registers of a thread.
  int resident_blocks = 1;
  /// Spend exchanges so that warps touch whole cache lines, and not only whole sectors.
  bool whole_cache_lines = false;
  /// A cluster of 2^cluster_bits blocks shares a tile.
  int cluster_bits = 0;
  /// Each block asks L2 for a tile that a later block will load.
  bool prefetches = false;

  [[nodiscard]] int tile_bits() const { return stages + line_bits; }
  [[nodiscard]] int thread_bits() const { return tile_bits() - register_bits - cluster_bits; }
  [[nodiscard]] int threads() const { return 1 << thread_bits(); }

  bool operator==(const Tiling&) const = default;
};

/// The choices for a whole transform.
struct Recipe {
  /// In the order in which they run. A convolution's way back is not listed.
  std::vector<Tiling> passes{};
  /// Asks that two passes share a launch, so that the second finds its input in L2. In a
  /// convolution that makes three. The Chain says whether they can.
  bool joined = false;
  /// If those passes work down columns, they take 2^width_bits columns at a time.
  int width_bits = 0;

  [[nodiscard]] int count() const { return static_cast<int>(passes.size()); }
  /// Whether the join that it asks for leaves no pass outside.
  [[nodiscard]] bool joins_all() const { return joined && count() == 2; }
  bool operator==(const Recipe&) const = default;
};

/// The fewest steps that can hold the pass's stages in registers.
int step_count(const Tiling& tiling, const Role& role);

/// The stages of each step. The first takes as many as it can, since its twiddles may all be
/// constants. So does a last step that has the fix-up and mirror lines, whose points share their
/// roots. The steps between share the rest evenly.
std::vector<int> step_stages(const Tiling& tiling, const Role& role);

/// The stages of each pass.
std::vector<int> pass_stages(const Recipe& recipe);

/// The rule that keeps a kernel from being built, or null if there is none.
const char* why_invalid(const Tiling& tiling, const Role& role);
const char* why_invalid(const Recipe& recipe, const Outline& outline);

/// Whether one kernel can run both passes, since their blocks are alike and form no clusters.
bool can_share_launch(const Tiling& first, const Tiling& second);

/// Whether the recipe keeps to the options' caps on stages.
bool obeys(const Recipe& recipe, const PlanOptions& options);

}  // namespace stagefft::plans

#pragma once

#include <vector>

#include <stagefft/problem.hpp>

#include "plans/device_limits.hpp"
#include "plans/packed.hpp"

namespace stagefft::plans {

inline constexpr int max_register_bits = 5;
inline constexpr int max_cluster_bits = 3;

/// The free choices for one pass. Everything else about its kernel follows from them and from the
/// strides.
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

  // These are not free: assign_roles sets them.
  Fold fold = Fold::none;
  /// The pass folds, and is not the only one. So half of its lines mirror the others.
  bool twins = false;
  bool convolves = false;
  bool sums = false;

  /// The step that folds keeps one register bit to tell twins apart.
  [[nodiscard]] bool twins_share_threads() const { return twins && fold != Fold::between; }

  [[nodiscard]] int tile_bits() const { return stages + line_bits; }
  [[nodiscard]] int thread_bits() const { return tile_bits() - register_bits - cluster_bits; }
  [[nodiscard]] int threads() const { return 1 << thread_bits(); }
  /// The fewest steps that hold the stages in registers.
  [[nodiscard]] int steps() const {
    return stages == 0 ? 1
                       : (stages + int{twins_share_threads()} + register_bits - 1) / register_bits;
  }

  bool operator==(const Tiling&) const = default;
};

/// The stages of each step. A step that folds twins takes all it can hold, as they share their
/// roots. So does the first step, whose twiddles may be trivial. The others share the rest evenly.
std::vector<int> step_stages(const Tiling& tiling);

/// A way to run a transform.
struct Recipe {
  /// Low stages first. A convolution runs all but the last again on its way back.
  std::vector<Tiling> passes{};
  /// Two passes share a launch and meet in L2, where the batch allows it. In a convolution that
  /// makes three.
  bool joined = false;
  /// Where those two work down columns, they take 2^width_bits columns at a time.
  int width_bits = 0;

  /// The first of the two that may be joined: the last two, or if the last pass folds the first
  /// two. A fold brings together data from both ends of a transform, so it joins only as one of
  /// two.
  [[nodiscard]] int producer() const {
    return passes.back().fold == Fold::on_store ? 0 : static_cast<int>(passes.size()) - 2;
  }

  [[nodiscard]] bool joins(int pass) const {
    return joined && (pass == producer() || pass == producer() + 1);
  }

  bool operator==(const Recipe&) const = default;
};

std::vector<int> pass_stages(const Recipe& recipe);

/// The fields that are not free, for pass `number` of a recipe's `count`.
void assign_role(Tiling& tiling, const Packed& packed, int number, int count);
void assign_roles(Recipe& recipe, const Packed& packed);

/// Why no kernel can be built from this, or null if one can.
const char* flaw(const Tiling& tiling, int element_bytes);
const char* flaw(const Recipe& recipe, int stages, int element_bytes);

/// Whether the recipe keeps to the options' caps on stages.
bool obeys(const Recipe& recipe, const PlanOptions& options);

/// Whether one kernel can run both passes, since their blocks are alike and form no clusters.
bool can_share_launch(const Tiling& first, const Tiling& second);

}  // namespace stagefft::plans

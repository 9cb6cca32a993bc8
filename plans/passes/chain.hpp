// Works out which passes run when a recipe is applied to a problem. The cost model, the built-in
// table and the schedule all read the result, so they agree on the passes and their joins.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "plans/base/batch_chunks.hpp"
#include "plans/passes/addressing.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// A larger transform gets no workspace of its own size just for the sake of speed.
inline constexpr std::int64_t largest_optional_workspace = 1 << 30;

/// Whether a pass discards its input from L2 once it has loaded it, and whether its lines are rows
/// or columns there. The kernels have an enum with the same names.
enum class Discard : std::uint8_t { nothing, rows, columns };

struct Pass {
  /// Its place in Recipe::passes. A convolution's way back uses those entries a second time.
  int in_recipe = 0;
  Tiling tiling{};
  Role role{};
  /// Which of the problem's strides and formats it loads and stores with.
  Array source = Array::in;
  Array target = Array::out;
  Addressing addressing{};
  /// If it is joined. Each group's lines have consecutive numbers, and tiles of their own.
  std::int64_t groups = 1;

  /// Takes the recipe's tiling. On a convolution's way back the axes come in the opposite order,
  /// and so must any radices that would not fit them otherwise.
  void set_tiling(const Tiling& given, bool on_the_way_back);

  /// A line and its mirror line count as one.
  [[nodiscard]] std::int64_t lines_per_tile() const;
  [[nodiscard]] std::int64_t group_lines() const { return volume(addressing.lines) / groups; }
  [[nodiscard]] std::int64_t group_tiles() const;
  /// What it can discard of a ring, which is only cache lines that no other tile loads from.
  [[nodiscard]] Discard can_discard() const;
};

/// How several passes share one launch. They hand the data on one group at a time, through L2.
/// fft/kernels/join.cuh has the kernel's side of this.
struct Join {
  /// The first of the passes, among the chain's.
  int first = 0;
  std::int64_t groups = 0;
  std::int64_t group_bytes = 0;
  /// The tiles in a group, for each of the passes.
  std::vector<std::int64_t> tiles{};
  /// Whether the passes meet in a *ring* of buffers at the start of the workspace, each of which
  /// holds a group. Otherwise each group has its own place in their target.
  bool has_ring = false;
  /// The groups that may be in progress at once. Each has counters, and in a ring a buffer.
  std::int64_t buffers = 0;
  /// How many turns each pass runs ahead of the next.
  std::int64_t lead = 0;

  [[nodiscard]] int count() const { return static_cast<int>(tiles.size()); }
  [[nodiscard]] bool has(int pass) const { return first <= pass && pass < first + count(); }
  [[nodiscard]] std::int64_t buffer_bytes() const { return has_ring ? group_bytes : 0; }
  /// In a *turn*, each pass runs one tile, or idles if it has fewer than another. These count the
  /// turns for one group, and for all.
  [[nodiscard]] std::int64_t group_turns() const { return std::ranges::max(tiles); }
  [[nodiscard]] std::int64_t turns() const { return groups * group_turns(); }
  /// One counter for the tickets, and one for each pass and buffer, in whole cache lines.
  [[nodiscard]] std::int64_t counter_bytes() const;
};

/// Every pass that runs, in order.
struct Chain {
  std::vector<Pass> passes{};
  /// Empty unless the recipe asks for a join and the problem allows it.
  std::optional<Join> join{};
  /// Some axis is cut between two passes, so the first moves points to other places.
  bool reorders = false;
  /// The workspace that holds points between passes. A join's counters come after that.
  std::int64_t data_bytes = 0;

  /// Gives a recipe's pass this tiling, and calls `visit(pass)`. A convolution may run it twice.
  template <class Visit>
  void for_each_run(int in_recipe, const Tiling& tiling, Visit visit) {
    for (Pass& pass : passes) {
      if (pass.in_recipe != in_recipe) continue;
      pass.set_tiling(tiling, &pass != &passes[in_recipe]);
      visit(pass);
    }
  }

  /// The launches, each of which takes the data through device memory once.
  [[nodiscard]] int trips() const {
    return static_cast<int>(passes.size()) - (join ? join->count() - 1 : 0);
  }
};

/// The recipe must be valid for the problem. Without a join, only its passes' lengths matter here.
Chain make_chain(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device);

/// Whether some of that chain's passes would meet in the workspace.
bool needs_workspace(const GpuProblem& problem, const Recipe& recipe);

/// Whether it would need a workspace as large as the whole problem.
bool needs_chunks(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device);

}  // namespace stagefft::plans

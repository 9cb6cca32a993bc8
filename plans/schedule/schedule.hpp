// The planner's result: the launches of an execution, with all that their kernels and arguments are
// made from.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plans/base/batch_chunks.hpp"
#include "plans/passes/tile_layout.hpp"

namespace stagefft::plans {

/// A pass of a chain, completed.
struct ScheduledPass : Pass {
  TileLayout layout{};
  GpuPort in{};
  GpuPort out{};
  /// The stages of the whole transform that come before this pass's.
  int first_stage = 0;
  bool inverse = false;
  double scale = 1;
  /// All of the problem's, or none if this pass reads none.
  std::vector<AffineIndex> affine_indices{};
  /// Likewise.
  std::vector<Move> moves{};
  /// As in GpuProblem, if this is the first pass.
  std::optional<int> input_move{};
  // As in GpuProblem.
  int frame_index = 0;
  GpuSignal signal{};
  /// As in GpuProblem, if this pass convolves.
  GpuFilter filter{};
  /// The upper half of the indices along this pass's first segment stand for negative ones: with
  /// 8 points, 4 to 7 mean -4 to -1, which changes their twiddles. That is how a pass with a fix-up
  /// on load leaves the results of its mirror lines.
  bool centred = false;
  /// It may load and transform its tiles while the chunk before is still being finished.
  bool loads_early = false;
  Discard discards = Discard::nothing;
  /// The tiles that the whole GPU works on at once.
  std::int64_t resident_tiles = 0;

  /// Whether the pass works down the columns of odd rows on this side, and can make every tile
  /// start on a cache line by rotating each row's columns.
  [[nodiscard]] bool aligns(Side side) const;
  /// The steps that a convolving pass runs after its product. Only their segments and layout are
  /// set.
  [[nodiscard]] ScheduledPass way_back() const;
};

/// One trip through device memory.
struct Launch {
  /// Several only if they are joined.
  std::vector<ScheduledPass> passes{};
  std::optional<Join> join{};
  /// Where a join's counters lie in the workspace.
  std::int64_t counter_offset = 0;
  /// It adds up partial sums, and so runs only after the last chunk of a sum's terms.
  bool finishes_sum = false;

  [[nodiscard]] std::int64_t blocks() const;
};

/// Launches that take one chunk from input to output, and the loop that repeats them. Each time
/// `in`, `out` and the affine indices are moved to the start of a chunk.
struct ChunkLoop {
  std::vector<Launch> launches{};
  std::int64_t workspace_bytes = 0;
  ChunkStarts chunks{};
  /// This many consecutive chunks add their terms to the same partial sums.
  std::int64_t chunks_per_sum = 1;
};

/// All the work of one execution. Most have a single loop, of a single chunk.
using Variant = std::vector<ChunkLoop>;

/// Whether an execution is in place, or misaligned, is known only when it starts. So a schedule has
/// a variant for each case.
struct Schedule {
  GpuProblem problem{};
  Recipe recipe{};
  Variant out_of_place{};
  /// Empty if the strides rule it out, or for a convolution, whose other variants serve in place
  /// too.
  Variant in_place{};
  /// Out of place, for real data that is not aligned like complex data. Empty if `out_of_place`
  /// serves for that too.
  Variant misaligned{};

  [[nodiscard]] const Transform& transform() const { return *problem.transform; }
  [[nodiscard]] std::array<const Variant*, 3> variants() const {
    return {&out_of_place, &in_place, &misaligned};
  }
  /// The one that an execution on these arrays takes.
  [[nodiscard]] const Variant& variant_for(const void* in, const void* out) const;
};

/// Throws Error if a launch would have too many blocks, or a sum too many terms.
Schedule make_schedule(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device);

/// The most that any of the loops needs.
std::int64_t workspace_bytes(const Variant& variant);

/// The transforms of one point that together copy a filter's spectra into the passes' order. Empty
/// if they are in it already.
std::vector<Transform> filter_copies(const Schedule& schedule);

/// One indented line for each pass, and a summary.
std::string describe(const Schedule& schedule);

}  // namespace stagefft::plans

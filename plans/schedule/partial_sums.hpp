// A sum over a batch axis, with no atomics.
//
// Each thread of the last pass loops over terms, and keeps its sums in registers. If that would
// leave the GPU short of blocks, or if the terms come in several chunks, they are shared out among
// several *partial sums*: term t goes to number t mod parts. Those are stored in the workspace, and
// passes with no stages then add them up in the same way.
#pragma once

#include <cstdint>
#include <vector>

#include "plans/passes/chunks.hpp"

namespace stagefft::plans {

/// For the passes that only add.
inline Tiling addition_tiling() { return {.line_bits = 8, .threads = 128, .resident_blocks = 4}; }

/// A problem, rewritten as problems whose every sum is done by one thread.
struct SplitSum {
  /// The transform of one chunk of the terms. It stores the partial sums, if there are any.
  GpuProblem problem;
  /// The loop over those chunks.
  Axis chunks{};
  /// These take the partial sums to the output, in turn.
  std::vector<GpuProblem> additions{};
  /// Up to the end of the partial sums, which follow the transform's own workspace.
  std::int64_t workspace_bytes = 0;
};

/// A problem with no sum comes back as it is.
SplitSum split_sum(const Chunks& chunks, const Recipe& recipe, const DeviceLimits& device);

}  // namespace stagefft::plans

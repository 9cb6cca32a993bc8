// Keeps the workspace small. If a chain would need one as large as the data, the batch is cut into
// *chunks*, and each chunk goes through all of its passes before the next one starts.
#pragma once

#include <cstdint>
#include <vector>

#include "plans/base/batch_chunks.hpp"
#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Chunks of one shape.
struct Chunks {
  /// Of each chunk. If it has a sum, that still has all of its terms.
  GpuProblem problem;
  ChunkStarts starts{};
  /// How many terms of a sum the workspace has room for.
  std::int64_t terms_at_once = 1;
};

/// One shape, or two if the last chunks are smaller. A problem that needs no cutting is its own one
/// chunk, with no loops.
std::vector<Chunks> cut_into_chunks(const GpuProblem& problem, const Recipe& recipe,
                                    const DeviceLimits& device);

/// The chain that runs on the first chunk, and so on nearly all of the data.
Chain main_chain(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device);

}  // namespace stagefft::plans

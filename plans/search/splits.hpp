#pragma once

#include <vector>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// A division of a transform into passes: the length of each one's lines.
using Split = std::vector<std::int64_t>;

/// One pass with all of the stages, and then ways to have a few passes. The first of those has at
/// most 2^most_low points, and the others at most 2^most_high, unless one prime is larger.
std::vector<Split> list_splits(const GpuProblem& problem, int most_low, int most_high);

/// The split's passes, with no join. Their addressing then does not depend on their tilings, which
/// are yet to be set.
Chain chain_of(const GpuProblem& problem, const Split& split, const DeviceLimits& device);

}  // namespace stagefft::plans

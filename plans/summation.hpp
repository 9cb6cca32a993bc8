// A sum over a batch axis, with no atomics.
//
// Each thread of the last pass adds up its outputs over a run of terms. If that is too few threads
// for the GPU, the terms are dealt out to several *parts*, whose sums go to the workspace. Passes
// with no stages then add those up in the same way.
#pragma once

#include <cstdint>

#include "plans/leg.hpp"

namespace stagefft::plans {

/// Of data that has a summed axis, about `terms_at_once` of which are on their way at a time. If
/// that is not all, the leg has one axis of chunks, over the terms.
Leg summing_leg(const Router& router, const Packed& packed, std::int64_t terms_at_once, bool chunk);

}  // namespace stagefft::plans

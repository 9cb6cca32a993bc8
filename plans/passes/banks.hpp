#pragma once

#include <vector>

#include "plans/passes/tile_layout.hpp"

namespace stagefft::plans {

/// What each tile bit adds to an element's slot in shared memory, such that no step has a bank
/// conflict. It may reorder the thread bits of any step but the first and the last. A few very
/// small tiles of several axes have too few bits for that, and keep some conflicts.
///
/// Shared memory serves 2^b elements at once, to the threads that differ in their b lowest bits.
/// Give a tile bit the colour c < b when its weight is an odd multiple of 2^c. If those b thread
/// bits all differ in colour, their weights sum to 2^b different values modulo 2^b, which lie in
/// different banks. Such weights need only a few elements of padding in the whole tile, and unlike
/// an XOR swizzle they leave each register's offset an immediate.
std::vector<int> assign_slots(std::vector<Step>& steps, int point_bytes);

}  // namespace stagefft::plans

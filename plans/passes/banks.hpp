#pragma once

#include <vector>

#include "plans/passes/tile_layout.hpp"

namespace stagefft::plans {

/// The most that the slots of a tile are padded by.
inline constexpr int max_padding_bytes = 2000;

/// Sets the steps' slot weights so as to avoid bank conflicts, and returns the slots of a block.
/// It may reorder the thread digits of any step but the first and the last.
///
/// Shared memory serves 2^b elements at once, to 2^b consecutive threads. Padded weights keep those
/// in different banks, and unlike an XOR swizzle they leave each register's offset an immediate.
///
/// If all digits are binary, there are weights with no conflicts. Give a digit the colour c < b
/// when its weight is an odd multiple of 2^c. If the b lowest thread digits all differ in colour,
/// their weights sum to 2^b different values modulo 2^b. Only a few very small tiles of several
/// axes have too few digits for that. With other radices there are seldom such weights, and a
/// search finds some with few conflicts. There a last step with no stages gets weights of its own.
/// With the others' weights it would have to reverse the digits of each point's frequency.
int assign_slots(TileLayout& layout, int point_bytes);

}  // namespace stagefft::plans

#pragma once

#include <cstdint>

namespace stagefft::plans {

/// As `next_fast_length`, for any positive length. It has no prime factor above 7.
std::int64_t fast_length(std::int64_t least);

}  // namespace stagefft::plans

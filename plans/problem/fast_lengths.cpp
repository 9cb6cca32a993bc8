#include "plans/problem/fast_lengths.hpp"

#include <algorithm>
#include <array>
#include <stagefft/problem.hpp>
#include <utility>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft {

std::int64_t plans::fast_length(std::int64_t least) {
  if (least == 1) return 1;
  // Odd factors, each with the time that it takes for a point, in percent of a power of two's. One
  // that is not listed never makes up for that by being shorter.
  constexpr std::array<std::pair<int, int>, 10> factors = {{{1, 100},
                                                            {3, 104},
                                                            {5, 105},
                                                            {7, 107},
                                                            {9, 108},
                                                            {15, 109},
                                                            {25, 110},
                                                            {21, 111},
                                                            {27, 112},
                                                            {35, 112}}};
  std::pair best(INT64_MAX, least);
  for (const auto& [odd, percent] : factors) {
    // A multiple of four keeps the columns of a long transform aligned.
    const int fewest_twos = least > 64 ? 2 : 1;
    const std::int64_t length =
        odd * two_to(std::max(ceil_log2(ceil_divide(least, odd)), fewest_twos));
    best = std::min(best, {length * percent, length});
  }
  return best.second;
}

std::int64_t next_fast_length(std::int64_t length) {
  if (length < 1 || length > plans::two_to(max_stages)) {
    fail("next_fast_length was given ", length, "; a length must be from 1 to 2^", max_stages);
  }
  return plans::fast_length(length);
}

}  // namespace stagefft

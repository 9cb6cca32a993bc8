#include "fft/cpu/plain/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "fft/cpu/simd/pass.hpp"
#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {
namespace {

/// The time that a pass takes for one strip, in units of one step on one point.
double strip_cost(std::int64_t points, int lanes, int point_bytes) {
  constexpr double l1_bytes = 32 << 10;
  const auto steps = static_cast<double>(radices_for(points).size());
  const auto tile_bytes = static_cast<double>(points * lanes * point_bytes);
  const double slowdown = 1 + (0.15 * std::max(std::log2(tile_bytes / l1_bytes), 0.0));
  return 16 + (static_cast<double>(points) * (1 + steps) * slowdown);
}

double cost_of(Matrix matrix, std::int64_t points, int point_bytes) {
  const std::int64_t a = matrix.first_points;
  const std::int64_t b = points / a;
  const auto strips = [&](std::int64_t lines) {
    // Vectors that straddle cache lines are slower.
    const double penalty = lines % matrix.lanes == 0 ? 1 : 1.1;
    return penalty * static_cast<double>(plans::ceil_divide(lines, matrix.lanes));
  };
  // The first pass also twiddles and transposes, unless it does all of its work in registers.
  const bool in_registers = (a == 8 || a == 16) && points * point_bytes <= short_line_bytes;
  const double first =
      strip_cost(a, matrix.lanes, point_bytes) + (in_registers ? 0 : static_cast<double>(a));
  return (strips(b) * first) + (strips(a) * strip_cost(b, matrix.lanes, point_bytes));
}

}  // namespace

std::optional<Matrix> choose_matrix(std::int64_t points, int point_bytes,
                                    const std::vector<int>& widths) {
  if (plans::is_power_of_two(points)) {
    const int lanes = *std::find_if(widths.begin(), widths.end() - 1,
                                    [&](int each) { return each * each <= points; });
    // Up to 256 points, OnePass may take the same row in another batch. The steps are then the same
    // as there, so that the results are bit-identical.
    if (points <= 256) return Matrix{radices_for(points).front(), lanes};
    const bool is_short = points * point_bytes <= short_line_bytes;
    return Matrix{is_short ? 16 : plans::two_to(plans::ceil_log2(points) / 2), lanes};
  }

  std::optional<Matrix> best;
  double least = 0;
  for (const std::int64_t a : plans::divisors(points)) {
    if (std::max(a, points / a) > std::max<std::int64_t>(64 * std::min(a, points / a), 1024))
      continue;
    for (const int lanes : widths) {
      if (std::min(a, points / a) < std::max(lanes, 2)) continue;
      if (const double cost = cost_of({a, lanes}, points, point_bytes); !best || cost < least) {
        best = {a, lanes};
        least = cost;
      }
      break;  // the widest that fits is the fastest
    }
  }
  return best;
}

}  // namespace stagefft::cpu

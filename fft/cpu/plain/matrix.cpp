#include "fft/cpu/plain/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fft/cpu/simd/pass.hpp"
#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {
namespace {

/// Rows go side by side only if the tile for a strip of them is smaller than this.
constexpr std::int64_t max_row_tile_bytes = 125 << 10;

// Costs are times for one vector of points, in units of one step's loads and stores. They were
// fitted to every matrix of 110 lengths, on a Zen 5 core.
constexpr double transpose_cost = 1.1;
/// Of a trip to the tile that a pass in registers saves.
constexpr double tile_cost = 0.5;
/// A factor for vectors that straddle cache lines.
constexpr double misalignment_penalty = 1.1;

/// Of the steps, for one strip.
double strip_cost(const std::vector<int>& radices, int lanes, const VectorWidths& widths) {
  const std::int64_t points = points_of(radices);
  double steps = 0;
  for (const int radix : radices) {
    // The butterfly of a larger prime is a matrix product.
    const double stages = plans::largest_prime_factor(radix) > 5 ? radix / 4.0 : std::log2(radix);
    steps += 1 + (0.14 * stages);
  }
  const auto tile_bytes = static_cast<double>(points * lanes * widths.point_bytes);
  const double slowdown = 1 + (0.15 * std::max(std::log2(tile_bytes / max_row_tile_bytes), 0.0));
  return static_cast<double>(points) * steps * slowdown;
}

double side_by_side_cost(std::int64_t points, const VectorWidths& widths) {
  const int lanes = widths.lanes.front();
  if (points * lanes * widths.point_bytes >= max_row_tile_bytes)
    return std::numeric_limits<double>::infinity();
  return (strip_cost(radices_for(points), lanes, widths) +
          (2 * transpose_cost * static_cast<double>(points))) /
         lanes;
}

double cost_of(const Matrix& matrix, std::int64_t a, std::int64_t b, const VectorWidths& widths) {
  const auto strips = [](std::int64_t lines, int lanes) {
    return (lines % lanes == 0 ? 1 : misalignment_penalty) *
           static_cast<double>(plans::ceil_divide(lines, lanes));
  };
  const int side = std::max(matrix.first.lanes / 2, 1);
  const bool in_registers = matrix.first.radices.size() == 1 &&
                            is_unrolled(matrix.first.radices[0]) &&
                            a * b * widths.point_bytes <= short_line_bytes;
  const double first = strip_cost(matrix.first.radices, matrix.first.lanes, widths) +
                       (transpose_cost * static_cast<double>(plans::ceil_divide(a, side) * side)) +
                       (in_registers ? 0 : tile_cost * static_cast<double>(a));
  return (strips(b, matrix.first.lanes) * first) +
         (strips(a, matrix.second.lanes) *
          strip_cost(matrix.second.radices, matrix.second.lanes, widths));
}

/// The matrix with the best vectors for these steps, if any vectors suit it.
std::optional<Matrix> matrix_of(std::vector<int> first, std::vector<int> second,
                                const VectorWidths& widths) {
  const auto lanes_for = [&](std::int64_t lines, std::int64_t most,
                             const std::vector<int>& radices) {
    // With masks, a strip may have lanes to spare. A short step is then quickest in the narrowest
    // vector that holds the lines.
    if (!widths.has_masks) most = std::min(most, lines);
    if (widths.has_masks && radices.size() == 1 && radices.front() != 32)
      most = std::min(most, std::max<std::int64_t>((2 * lines) - 1, widths.lanes.back()));
    return std::ranges::find_if(widths.lanes, [&](int lanes) { return lanes <= most; });
  };
  const std::int64_t a = points_of(first);
  // The first pass transposes squares, each of which takes half as many points as there are lanes.
  const auto first_lanes = lanes_for(points_of(second), 2 * a, first);
  const auto second_lanes = lanes_for(a, widths.lanes.front(), second);
  if (first_lanes == widths.lanes.end() || second_lanes == widths.lanes.end()) return std::nullopt;
  return Matrix{{std::move(first), *first_lanes}, {std::move(second), *second_lanes}};
}

/// The lengths of the first pass that are worth a look.
std::vector<std::int64_t> first_lengths(std::int64_t points, const VectorWidths& widths) {
  if (plans::is_power_of_two(points) && points * widths.point_bytes > short_line_bytes)
    return {plans::two_to(plans::ceil_log2(points) / 2)};
  std::vector<std::int64_t> lengths = plans::divisors(points);
  std::erase_if(lengths, [&](std::int64_t a) {
    const auto [least, most] = std::minmax({a, points / a});
    // All 32 inputs of such a step would fall into one set of the L1 cache.
    if (a == 32 && points / a * widths.point_bytes % 4096 == 0) return true;
    return least == 1 || most > std::max<std::int64_t>(64 * least, 1024);
  });
  return lengths;
}

}  // namespace

std::vector<int> pass_radices(std::int64_t points, bool has_masks) {
  return points == 32 && has_masks ? std::vector{32} : radices_for(points);
}

std::vector<int> row_radices(std::int64_t points) {
  std::vector<int> radices = radices_for(points);
  // A lone row's first pass has a line for each index of the last radix.
  if (radices.size() > 2) {
    const auto largest = std::ranges::max_element(radices);
    std::rotate(largest, largest + 1, radices.end());
  }
  return radices;
}

std::optional<Matrix> choose_matrix(std::int64_t points, bool alone, const VectorWidths& widths) {
  std::optional<Matrix> best;
  // Rows of 32 points go side by side in one step.
  double least = points == 32 ? 0 : side_by_side_cost(points, widths);
  for (const std::int64_t a : first_lengths(points, widths)) {
    std::optional<Matrix> matrix = matrix_of(pass_radices(a, widths.has_masks),
                                             pass_radices(points / a, widths.has_masks), widths);
    if (!matrix) continue;
    if (const double cost = cost_of(*matrix, a, points / a, widths); cost < least) {
      best = std::move(matrix);
      least = cost;
    }
  }
  std::vector<int> radices = row_radices(points);
  if (best || !alone || radices.size() < 2) return best;
  const int last = radices.back();
  radices.pop_back();
  return matrix_of(radices, {last}, widths);
}

}  // namespace stagefft::cpu

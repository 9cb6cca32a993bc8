#include "plans/traversal.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "plans/device_limits.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// The digit of `bits` bits that starts at the given bit of the index on each side.
Axis digit(const Axis& points, int bits, int in_bit, int out_bit) {
  return {.size = two_to(bits),
          .in_stride = points.in_stride * two_to(in_bit),
          .out_stride = points.out_stride * two_to(out_bit)};
}

bool is_fast(const Axis& axis, const Axis& points, Side side) {
  return axis.*side != 0 && std::abs(axis.*side) < std::abs(points.*side);
}

/// How many line bits are fast on a side, counting from the axis `first`.
int fast_bits(const Traversal& traversal, std::size_t first, Side side) {
  std::int64_t lines = 1;
  for (std::size_t each = first; each < traversal.lines.size(); ++each) {
    if (!is_fast(traversal.lines[each], traversal.points, side)) break;
    lines *= traversal.lines[each].size;
  }
  return ceil_log2(lines);
}

/// Numbers the lines so that neighbours in a tile are neighbours in memory, on both sides.
void order_lines(Traversal& traversal, int element_bytes) {
  std::vector<Axis>& lines = traversal.lines;
  const auto fastest = [&](Side side) {
    return std::ranges::min_element(lines, {}, [&](const Axis& axis) {
      return is_fast(axis, traversal.points, side) ? std::abs(axis.*side) : INT64_MAX;
    });
  };
  lines = simplify(lines, &Axis::out_stride);
  if (lines.empty()) lines.emplace_back();
  if (is_fast(*fastest(&Axis::in_stride), traversal.points, &Axis::in_stride)) {
    const auto by_input = fastest(&Axis::in_stride);
    const bool store_disagrees =
        by_input != lines.begin() && is_fast(lines.front(), traversal.points, &Axis::out_stride);
    const std::int64_t sector = sector_bytes / element_bytes;
    if (store_disagrees && by_input->size % sector == 0) {
      // Each side wants another axis. The load gets one sector's worth, and the store the rest.
      const Axis inner{sector, by_input->in_stride, by_input->out_stride,
                       by_input->frequency_stride};
      *by_input = {by_input->size / sector, inner.in_stride * sector, inner.out_stride * sector,
                   inner.frequency_stride * sector};
      lines.insert(lines.begin(), inner);
      std::erase_if(lines, [](const Axis& axis) { return axis.size == 1; });
      traversal.load = {.first = 0, .count = ceil_log2(sector)};
      traversal.store = {.first = ceil_log2(sector),
                         .count = fast_bits(traversal, 1, &Axis::out_stride)};
      return;
    }
    lines = simplify(lines, &Axis::in_stride);
    std::ranges::stable_partition(lines, [](const Axis& axis) { return axis.in_stride != 0; });
  }
  traversal.load.count = fast_bits(traversal, 0, &Axis::in_stride);
  traversal.store.count = fast_bits(traversal, 0, &Axis::out_stride);
}

}  // namespace

Traversal traverse(const Axis& points, const std::vector<Axis>& batch,
                   const std::vector<int>& pass_stages, std::size_t pass, int element_bytes) {
  const int total = ceil_log2(points.size);
  const int stages = pass_stages[pass];
  const int earlier =
      std::reduce(pass_stages.begin(), pass_stages.begin() + static_cast<std::ptrdiff_t>(pass));

  Traversal traversal{.earlier_stages = earlier, .lines = batch};
  if (pass == 0) {
    traversal.points = digit(points, stages, total - stages, 0);
    int done = stages;
    for (std::size_t later = 1; later < pass_stages.size(); ++later) {
      const int bits = pass_stages[later];
      traversal.lines.push_back(digit(points, bits, total - done - bits, done));
      done += bits;
    }
  } else {
    const int done = earlier + stages;
    traversal.points = digit(points, stages, earlier, earlier);
    traversal.lines.push_back(digit(points, earlier, 0, 0));
    traversal.lines.back().frequency_stride = 1;
    traversal.lines.push_back(digit(points, total - done, done, done));
  }
  order_lines(traversal, element_bytes);
  return traversal;
}

}  // namespace stagefft::plans

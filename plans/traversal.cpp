#include "plans/traversal.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/device_limits.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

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
  if (lines.empty()) return;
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

Traversal traverse(const Dimensions& dimensions, int pass, Array source, Array target,
                   int element_bytes) {
  Traversal traversal;
  std::vector<Axis> outer;
  for (const Dimension& dimension : dimensions) {
    const bool resolved = dimension.pass && *dimension.pass < pass;
    const Axis axis{dimension.size, dimension.stride(source), dimension.stride(target),
                    resolved ? dimension.frequency_stride : 0};
    if (dimension.pass == pass) {
      traversal.points = axis;
      traversal.earlier_stages = ceil_log2(dimension.frequency_stride);
    } else {
      (dimension.numbers_groups ? outer : traversal.lines).push_back(axis);
    }
  }
  order_lines(traversal, element_bytes);
  traversal.lines.insert(traversal.lines.end(), outer.begin(), outer.end());
  traversal.lines = merge(traversal.lines);
  if (traversal.lines.empty()) traversal.lines.emplace_back();
  return traversal;
}

}  // namespace stagefft::plans

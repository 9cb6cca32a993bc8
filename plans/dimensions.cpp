#include "plans/dimensions.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/powers.hpp"

namespace stagefft::plans {

Dimensions split_into_digits(const Axis& points, const std::vector<Axis>& batch,
                             const std::vector<int>& pass_stages) {
  Dimensions dimensions;
  std::int64_t below = 1;
  for (const int stages : pass_stages) {
    const std::int64_t above = points.size / (below << stages);
    dimensions.push_back({.size = two_to(stages),
                          .strides = {points.in_stride * above, points.out_stride * below},
                          .pass = static_cast<int>(dimensions.size()),
                          .frequency_stride = below});
    below <<= stages;
  }
  for (const Axis& axis : batch) {
    if (axis.size > 1) dimensions.push_back({axis.size, {axis.in_stride, axis.out_stride}});
  }
  std::ranges::stable_sort(dimensions, {},
                           [](const Dimension& each) { return std::abs(each.stride(Array::out)); });
  pack_workspace(dimensions);
  return dimensions;
}

std::optional<Dimensions> split_into_groups(const Dimensions& dimensions, int producer,
                                            std::int64_t width) {
  Dimensions grouped;
  for (Dimension dimension : dimensions) {
    if (dimension.pass >= producer) {
      width = 1;  // what comes later is not a column
    } else {
      const std::int64_t taken = std::min(width, two_to(ceil_log2(dimension.size)));
      if (dimension.size % taken != 0) return std::nullopt;
      grouped.push_back(dimension);
      grouped.back().size = taken;
      width /= taken;

      dimension.size /= taken;
      for (std::int64_t& stride : dimension.strides) stride *= taken;
      dimension.frequency_stride *= taken;
      dimension.numbers_groups = true;
    }
    grouped.push_back(dimension);
  }
  return grouped;
}

void pack_workspace(Dimensions& dimensions) {
  std::int64_t stride = 1;
  for (Dimension& dimension : dimensions) {
    dimension.strides.back() = dimension.numbers_groups ? 0 : stride;
    if (!dimension.numbers_groups) stride *= dimension.size;
  }
}

std::int64_t elements_per_group(const Dimensions& dimensions) {
  std::int64_t elements = 1;
  for (const Dimension& dimension : dimensions) {
    if (!dimension.numbers_groups) elements *= dimension.size;
  }
  return elements;
}

}  // namespace stagefft::plans

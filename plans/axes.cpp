#include "plans/axes.hpp"

#include <algorithm>
#include <cstdlib>

namespace stagefft::plans {
namespace {

bool continues(const Axis& inner, const Axis& outer) {
  return outer.in_stride == inner.size * inner.in_stride &&
         outer.out_stride == inner.size * inner.out_stride &&
         outer.frequency_stride == inner.size * inner.frequency_stride;
}

}  // namespace

std::vector<Axis> merge(const std::vector<Axis>& axes) {
  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (axis.size == 1) continue;
    if (!merged.empty() && continues(merged.back(), axis)) {
      merged.back().size *= axis.size;
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

std::vector<Axis> simplify(std::vector<Axis> axes, Side side) {
  std::erase_if(axes, [](const Axis& axis) { return axis.size == 1; });  // any stride is valid
  std::ranges::stable_sort(axes, {}, [side](const Axis& axis) { return std::abs(axis.*side); });
  return merge(axes);
}

std::int64_t volume(const std::vector<Axis>& axes) {
  std::int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

}  // namespace stagefft::plans

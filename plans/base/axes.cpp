#include "plans/base/axes.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

bool continues(const Axis& inner, const Axis& outer) {
  return outer == inner.coarsened(outer.size, inner.size);
}

}  // namespace

void IndexStrides::set(int number, std::int64_t stride) {
  values_.resize(static_cast<std::size_t>(std::max(count(), number + 1)));
  values_[number] = stride;
  while (!values_.empty() && values_.back() == 0) values_.pop_back();
}

IndexStrides IndexStrides::operator*(std::int64_t factor) const {
  IndexStrides product;
  for (int number = count(); number-- > 0;) product.set(number, (*this)[number] * factor);
  return product;
}

IndexStrides& IndexStrides::operator+=(const IndexStrides& other) {
  for (int number = other.count(); number-- > 0;) set(number, (*this)[number] + other[number]);
  return *this;
}

Axis& Axis::operator+=(const Axis& other) {
  in_stride += other.in_stride;
  out_stride += other.out_stride;
  frequency_stride += other.frequency_stride;
  index_strides += other.index_strides;
  return *this;
}

std::int64_t set_dense_out_strides(std::vector<Axis*> axes) {
  std::ranges::stable_sort(axes, {}, [](const Axis* axis) { return axis->distance(Side::out); });
  std::int64_t stride = 1;
  for (Axis* axis : axes) {
    axis->out_stride = stride;
    stride *= axis->size;
  }
  return stride;
}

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
  std::ranges::stable_sort(axes, {}, [side](const Axis& axis) { return axis.distance(side); });
  return merge(axes);
}

std::int64_t volume(const std::vector<Axis>& axes) {
  std::int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

}  // namespace stagefft::plans

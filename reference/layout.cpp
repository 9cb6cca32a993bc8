#include "reference/layout.hpp"

#include <cstdlib>
#include <utility>

namespace stagefft::reference {

std::size_t transformed_axis(const Problem& problem) {
  return problem.axes.empty() ? problem.shape.size() - 1
                              : static_cast<std::size_t>(problem.axes.front());
}

std::int64_t transform_length(const Problem& problem) {
  return problem.shape[transformed_axis(problem)];
}

Layout::Layout(std::vector<std::int64_t> shape, std::vector<std::int64_t> strides)
    : shape_(std::move(shape)), strides_(std::move(strides)) {
  if (!strides_.empty()) return;
  strides_.assign(shape_.size(), 1);
  for (std::size_t axis = shape_.size() - 1; axis > 0; --axis) {
    strides_[axis - 1] = strides_[axis] * shape_[axis];
  }
}

std::size_t Layout::size() const {
  std::int64_t product = 1;
  for (const std::int64_t size : shape_) product *= size;
  return static_cast<std::size_t>(product);
}

std::size_t Layout::footprint() const {
  if (size() == 0) return 0;
  std::int64_t reach = 0;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    reach += std::abs(strides_[axis]) * (shape_[axis] - 1);
  }
  return static_cast<std::size_t>(reach + 1);
}

std::size_t Layout::origin() const {
  if (size() == 0) return 0;
  std::int64_t below = 0;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    if (strides_[axis] < 0) below -= strides_[axis] * (shape_[axis] - 1);
  }
  return static_cast<std::size_t>(below);
}

}  // namespace stagefft::reference

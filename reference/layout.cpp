#include "reference/layout.hpp"

#include <cstdlib>
#include <utility>

namespace stagefft::reference {
namespace {

std::vector<std::int64_t> halved_shape(const Problem& problem) {
  std::vector<std::int64_t> shape = problem.shape;
  std::int64_t& size = shape[transformed_axis(problem)];
  size = (size / 2) + 1;
  return shape;
}

}  // namespace

std::vector<std::size_t> transformed_axes(const Problem& problem) {
  if (problem.axes.empty()) return {problem.shape.size() - 1};
  std::vector<std::size_t> axes;
  axes.reserve(problem.axes.size());
  for (const int axis : problem.axes) axes.push_back(axis < 0 ? problem.shape.size() + axis : axis);
  return axes;
}

std::size_t transformed_axis(const Problem& problem) { return transformed_axes(problem).back(); }

std::int64_t transform_length(const Problem& problem) {
  std::int64_t points = 1;
  for (const std::size_t axis : transformed_axes(problem)) points *= problem.shape[axis];
  return points;
}

Layout::Layout(std::vector<std::int64_t> shape, std::vector<std::int64_t> strides, Domain domain)
    : shape_(std::move(shape)), strides_(std::move(strides)), domain_(domain) {
  if (!strides_.empty()) return;
  strides_.assign(shape_.size(), 1);
  for (std::size_t axis = shape_.size() - 1; axis > 0; --axis) {
    strides_[axis - 1] = strides_[axis] * shape_[axis];
  }
}

Layout Layout::input(const Problem& problem, Kind kind) {
  return Layout(kind == Kind::complex_to_real ? halved_shape(problem) : problem.shape,
                problem.in_strides, kind == Kind::real_to_complex ? Domain::real : Domain::complex);
}

Layout Layout::output(const Problem& problem, Kind kind) {
  return Layout(kind == Kind::real_to_complex ? halved_shape(problem) : problem.shape,
                problem.out_strides,
                kind == Kind::complex_to_real ? Domain::real : Domain::complex);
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
    reach += std::abs(strides_[axis] * (shape_[axis] - 1));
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

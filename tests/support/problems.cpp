#include "tests/support/problems.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "plans/base/factors.hpp"
#include "reference/layout.hpp"

namespace stagefft::test {

int error_factor(const Problem& problem) {
  const auto is_rough = [&](std::size_t axis) {
    return plans::largest_prime_factor(problem.shape[axis]) > 13;
  };
  return std::ranges::any_of(reference::transformed_axes(problem), is_rough) ? 2 : 1;
}

std::vector<std::size_t> row_major(const Sizes& shape) {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.rbegin(), axes.rend(), std::size_t{0});
  return axes;
}

Sizes complex_shape(const Problem& problem, Kind kind) {
  return reference::Layout::output(problem, kind == Kind::complex ? kind : Kind::real_to_complex)
      .shape();
}

Problem sharing_memory(Problem problem, Kind kind, const Sizes& strides) {
  problem.in_strides = strides;
  problem.out_strides = strides;
  if (kind == Kind::complex) return problem;
  Sizes& real = kind == Kind::real_to_complex ? problem.in_strides : problem.out_strides;
  for (std::int64_t& stride : real) stride *= 2;
  real[reference::transformed_axis(problem)] = 1;
  return problem;
}

Problem padded(Problem problem, Kind kind) {
  const Sizes shape = complex_shape(problem, kind);
  std::vector<std::size_t> fastest_first = row_major(shape);
  if (kind != Kind::complex) {
    const auto halved = std::ranges::find(fastest_first, reference::transformed_axis(problem));
    std::rotate(fastest_first.begin(), halved, halved + 1);
  }
  Sizes strides(shape.size());
  std::int64_t stride = 1;
  for (const std::size_t axis : fastest_first) {
    strides[axis] = std::exchange(stride, stride * shape[axis]);
  }
  return sharing_memory(std::move(problem), kind, strides);
}

Problem directed(Problem problem, Kind kind) {
  if (kind == Kind::complex_to_real) problem.direction = Direction::inverse;
  return problem;
}

}  // namespace stagefft::test

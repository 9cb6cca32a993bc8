#include "tests/support/random.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "plans/base/factors.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

/// Strides under which no two elements meet. The `contiguous` axis, if any, has a stride of 1.
Sizes nested_strides(Dice& dice, const Sizes& shape, std::optional<std::size_t> contiguous = {}) {
  std::vector<std::size_t> fastest_first = row_major(shape);
  if (dice.one_in(2)) {
    for (std::size_t last = shape.size() - 1; last > 0; --last) {
      std::swap(fastest_first[last], fastest_first[dice.between(std::size_t{0}, last)]);
    }
  }

  Sizes strides(shape.size(), 1);
  std::int64_t stride = contiguous ? shape[*contiguous] : 1;
  for (const std::size_t axis : fastest_first) {
    if (axis == contiguous) continue;
    if (dice.one_in(4)) stride += dice.between(1, 2);
    strides[axis] = dice.one_in(5) ? -stride : stride;
    stride *= shape[axis];
  }
  return strides;
}

/// Only the shape and the axes.
Problem random_shape(Dice& dice, const ProblemLimits& limits) {
  Problem problem;
  int stages = dice.between(0, limits.max_stages);
  std::int64_t room = limits.max_points >> stages;
  for (int left = dice.between(0, limits.max_batch_axes); left > 0; --left) {
    const std::int64_t largest = std::min<std::int64_t>(room, dice.one_in(3) ? 70 : 5);
    problem.shape.push_back(dice.between(std::int64_t{1}, largest));
    room /= problem.shape.back();
  }
  for (int left = limits.max_axes > 1 ? dice.between(1, limits.max_axes) : 1; left > 0; --left) {
    // Twice the even share at most, so that the first axes do not take everything.
    const int own = left == 1 ? stages : dice.between(0, 2 * stages / left);
    stages -= own;
    const int axis = dice.between(0, static_cast<int>(problem.shape.size()));
    problem.shape.insert(problem.shape.begin() + axis,
                         limits.any_lengths ? random_length(dice, 1 << own) : 1 << own);
    for (int& earlier : problem.axes) earlier += earlier >= axis ? 1 : 0;
    problem.axes.push_back(axis);
  }
  return problem;
}

}  // namespace

template <class Real>
Values<Real> noise(std::size_t size, std::uint64_t seed) {
  Dice dice(seed);
  Values<Real> values(size);
  for (auto& value : values) {
    value = {static_cast<Real>(dice.uniform()), static_cast<Real>(dice.uniform())};
  }
  return values;
}

template <class Real>
Values<Real> noise(const Layout& layout, std::uint64_t seed) {
  Values<Real> memory = noise<Real>(layout.footprint(), seed);
  if (layout.is_real()) {
    for (auto& value : memory) value.imag(0);
  }
  return layout.gather(memory.data() + layout.origin());
}

template Values<float> noise(std::size_t, std::uint64_t);
template Values<double> noise(std::size_t, std::uint64_t);
template Values<float> noise(const Layout&, std::uint64_t);
template Values<double> noise(const Layout&, std::uint64_t);

std::int64_t random_length(Dice& dice, std::int64_t most) {
  std::int64_t length = dice.between((most / 2) + 1, most);
  if (dice.one_in(4)) return length;
  while (plans::largest_prime_factor(length) > 13) --length;
  return length;
}

RandomCase random_case(std::uint64_t seed, const ProblemLimits& limits, Kind kind) {
  Dice dice(seed);
  Problem problem = random_shape(dice, limits);
  const bool forward = kind == Kind::complex ? dice.one_in(2) : kind == Kind::real_to_complex;
  problem.direction = forward ? Direction::forward : Direction::inverse;
  if (dice.one_in(2)) problem.scale = 3 * dice.uniform();

  problem.out_strides = nested_strides(dice, Layout::output(problem, kind).shape());
  if (dice.one_in(3)) {
    const Sizes strides = kind == Kind::complex
                              ? problem.out_strides
                              : nested_strides(dice, complex_shape(problem, kind),
                                               reference::transformed_axis(problem));
    return {sharing_memory(problem, kind, strides), Placement::in_place};
  }
  problem.in_strides = nested_strides(dice, Layout::input(problem, kind).shape());
  if (limits.shared_inputs && dice.one_in(2)) {
    auto& stride = problem.in_strides[dice.between(std::size_t{0}, problem.shape.size() - 1)];
    stride = dice.one_in(2) ? 0 : stride / 2;
  }
  const bool misaligned = kind != Kind::complex && dice.one_in(3);
  return {problem, misaligned ? Placement::misaligned : Placement::out_of_place};
}

}  // namespace stagefft::test

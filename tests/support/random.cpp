#include "tests/support/random.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace stagefft::test {
namespace {

using Sizes = std::vector<std::int64_t>;

/// The standard fixes an engine's output, but not a distribution's, so this uses none.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  template <class Integer>
  Integer between(Integer low, Integer high) {
    return low + static_cast<Integer>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int chances) { return between(1, chances) == 1; }
  /// In [-1, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(engine_())) * 0x1p-63; }

 private:
  std::mt19937_64 engine_;
};

/// Strides under which no two elements meet.
Sizes nested_strides(Dice& dice, const Sizes& shape) {
  std::vector<std::size_t> fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), std::size_t{0});
  if (dice.one_in(2)) {
    for (std::size_t last = shape.size() - 1; last > 0; --last) {
      std::swap(fastest_first[last], fastest_first[dice.between(std::size_t{0}, last)]);
    }
  }

  Sizes strides(shape.size());
  std::int64_t stride = 1;
  for (const std::size_t axis : fastest_first) {
    if (dice.one_in(4)) stride += dice.between(1, 2);
    strides[axis] = dice.one_in(5) ? -stride : stride;
    stride *= shape[axis];
  }
  return strides;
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

template Values<float> noise(std::size_t, std::uint64_t);
template Values<double> noise(std::size_t, std::uint64_t);

RandomCase random_case(std::uint64_t seed, const ProblemLimits& limits) {
  Dice dice(seed);
  Problem problem;
  const std::int64_t length = std::int64_t{1} << dice.between(0, limits.max_stages);
  std::int64_t room = limits.max_points / length;
  for (int left = dice.between(0, limits.max_batch_axes); left > 0; --left) {
    const std::int64_t largest = std::min<std::int64_t>(room, dice.one_in(3) ? 70 : 5);
    problem.shape.push_back(dice.between(std::int64_t{1}, largest));
    room /= problem.shape.back();
  }
  const int axis = dice.between(0, static_cast<int>(problem.shape.size()));
  problem.shape.insert(problem.shape.begin() + axis, length);
  problem.axes = {axis};
  problem.direction = dice.one_in(2) ? Direction::forward : Direction::inverse;
  if (dice.one_in(2)) problem.scale = 3 * dice.uniform();

  problem.out_strides = nested_strides(dice, problem.shape);
  if (dice.one_in(3)) {
    problem.in_strides = problem.out_strides;
    return {problem, Placement::in_place};
  }
  problem.in_strides = nested_strides(dice, problem.shape);
  if (limits.shared_inputs && dice.one_in(2)) {
    auto& stride = problem.in_strides[dice.between(std::size_t{0}, problem.shape.size() - 1)];
    stride = dice.one_in(2) ? 0 : stride / 2;
  }
  return {problem, Placement::out_of_place};
}

}  // namespace stagefft::test

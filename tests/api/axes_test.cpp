// Transforms over several axes against FFTW. Their spectra are noise, and so not Hermitian.

#include <algorithm>

#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

Direction alternating(int number) {
  return number % 2 == 0 ? Direction::forward : Direction::inverse;
}

DEVICE_TEST(Axes, OfEqualLength,
            images({.cpu = {.fp32 = range(0, 9), .fp64 = range(0, 8)},
                    .emulated = {.fp32 = {4}},
                    .cuda = {.fp32 = {1, 3, 5, 7, 8, 10}, .fp64 = {4, 7}}}),
            volumes({.cpu = both(range(0, 6)),
                     .emulated = {.fp64 = {3}},
                     .cuda = {.fp32 = {2, 4, 5, 7}, .fp64 = {4}}})) {
  Problem problem = uneven_batch();
  problem.direction = alternating(number());
  problem.scale = 0.3;
  check<Real>(problem);
}

// At the extremes, one axis is too long for a single pass.
DEVICE_TEST(Axes, OfUnequalLength,
            every_kind({.cpu = {.fp32 = range(0, 18), .fp64 = {1, 6, 12, 17}},
                        .cuda = {.fp32 = {1, 5, 13, 17}, .fp64 = {16}}})) {
  check<Real>({.shape = {length(), (1 << 18) / length()},
               .axes = {0, 1},
               .direction = alternating(number())});
}

/// The 64 lists of distinct axes of a shape with four, shortest first.
std::vector<std::vector<int>> every_list_of_axes() {
  std::vector<std::vector<int>> lists{{}};
  for (std::size_t index = 0; index < lists.size(); ++index) {
    for (const int axis : range(0, 3)) {
      std::vector<int> longer = lists[index];
      if (std::ranges::count(longer, axis) > 0) continue;
      longer.push_back(axis);
      lists.push_back(longer);
    }
  }
  lists.erase(lists.begin());
  return lists;
}

// Lists 4 to 15 have two axes, 16 to 39 three, and the rest all four.
DEVICE_TEST(Axes, InAnySetAndOrder,
            every_kind({.cpu = both(range(0, 63)),
                        .emulated = {.fp32 = {13}},
                        .cuda = {.fp32 = {6, 13, 17, 28, 40, 63}, .fp64 = {8, 35}}})) {
  const Problem problem =
      arranged({.shape = {4, 16, 2, 8},
                .axes = every_list_of_axes().at(static_cast<std::size_t>(number())),
                .direction = alternating(number())},
               kind());
  check<Real>(problem);
  if (placements(problem, kind()).back() != Placement::in_place && target() != Target::emulated) {
    check<Real>(padded(problem, kind()));
  }
}

// The number is the axis with one point. If that is the last, no other is halved in its place.
DEVICE_TEST(Axes, MayHaveOnePoint, every_kind({.cpu = both({1, 2, 3}), .cuda = {.fp32 = {2, 3}}})) {
  Problem problem{.shape = {5, 16, 16, 16}, .axes = {1, 2, 3}};
  problem.shape.at(static_cast<std::size_t>(number())) = 1;
  check<Real>(problem);
}

DEVICE_TEST(Axes, MayBeMany, every_kind({.cpu = both({1, 2}), .cuda = {.fp32 = {1}}})) {
  Problem problem{.shape = std::vector(9, length()), .axes = {8, 0, 1, 2, 3, 5, 6, 7}};
  problem.shape[4] = 3;
  check<Real>(problem);
}

// As in an image whose channels are interleaved.
DEVICE_TEST(Axes, MayLieAboveABatchAxis,
            every_kind({.cpu = both({4, 8}), .cuda = {.fp32 = {4, 9}}})) {
  check<Real>({.shape = {2, length(), length(), 3}, .axes = {1, 2}});
}

}  // namespace
}  // namespace stagefft::test

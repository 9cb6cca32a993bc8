// A transform is right however many others share its batch, and whatever they hold.

#include <algorithm>
#include <limits>

#include "reference/layout.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/sparse_array.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

DEVICE_TEST(Batch, OfNoneNeedsNoPointers, every_kind(everywhere(both({10}))),
            images(everywhere(both({10})))) {
  for (const Problem& problem : {batch(0), Problem{.shape = {3, length(), 0}, .axes = {1}}}) {
    const auto plan = plan_of<Real>(device(), arranged(problem, kind()), kind());
    EXPECT_NO_THROW(plan.execute(nullptr, nullptr, {}));
    EXPECT_EQ(plan.workspace_bytes(), 0U);
    EXPECT_THAT(plan.describe(), testing::HasSubstr("no work"));
  }
}

DEVICE_TEST(
    Batch, MayEndAnywhereInABlock,
    {.cpu = both({1, 4, 8}), .emulated = {.fp32 = {4, 8}}, .cuda = both({1, 4, 8})},
    real_only({.cpu = both({1, 4, 8}), .emulated = {.fp32 = {8}}, .cuda = {.fp32 = {1, 4, 8}}}),
    images({.cpu = both({1, 4}), .cuda = {.fp32 = {2, 4}}})) {
  for (const std::int64_t count : {2, 7, 8, 9, 31, 33, 127, 129, 257}) check<Real>(batch(count));
}

DEVICE_TEST(
    Batch, PassesTheGridLimit,
    every_kind({.cpu = {.fp32 = {1}}, .emulated = {.fp32 = {1}}, .cuda = {.fp32 = {1, 10}}}),
    images({.cpu = {.fp32 = {1}}, .cuda = {.fp32 = {1, 5}}})) {
  for (const std::int64_t count : {65535, 65536, 65537}) {
    check_rows<Real>(target(), device(), batch(count), kind(), Placement::out_of_place,
                     {0, count - 2, count - 1});
  }
}

DEVICE_TEST(Batch, PassesTheGridLimitOnAnOuterAxis, everywhere({.fp32 = {1}}),
            real_only({.cpu = {.fp32 = {1}}, .cuda = {.fp32 = {1}}})) {
  check<Real>({.shape = {65537, length(), 3}, .axes = {1}});
}

DEVICE_TEST(Batch, CountDoesNotChangeARowsBits,
            {.emulated = {.fp32 = {8, 16}, .fp64 = {3}},
             .cuda = {.fp32 = {1, 5, 8, 11, 13, 14, 16}, .fp64 = {3, 9, 12, 15}}},
            real_only({.emulated = {.fp32 = {8}},
                       .cuda = {.fp32 = {1, 8, 12, 15, 17}, .fp64 = {13}}})) {
  const Values<Real> row = noise<Real>(Layout::input(batch(1), kind()), 1);
  const Values<Real> alone =
      solve_rows(target(), device(), batch(1), kind(), Placement::out_of_place, {0}, row);
  EXPECT_TRUE(is_transform_of(alone, row, batch(1), kind()));

  const std::int64_t most_points = target() == Target::cuda ? 1 << 27 : 1 << 20;
  for (const std::int64_t wanted : {17, 4518}) {
    const std::int64_t count = std::min(wanted, (most_points / length()) - 1);
    const std::vector<std::int64_t> places{0, count / 2, count - 1};
    const auto repeated = [&](const Values<Real>& values) {
      Values<Real> copies;
      for (auto left = places.size(); left > 0; --left) {
        copies.insert(copies.end(), values.begin(), values.end());
      }
      return copies;
    };
    for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
      EXPECT_TRUE(same_bits(
          solve_rows(target(), device(), batch(count), kind(), placement, places, repeated(row)),
          repeated(alone)))
          << "among " << count << " rows, " << describe(placement);
    }
  }
}

/// `values` with every part set to `part` wherever the index on `axis` is 1.
template <class Real>
Values<Real> fill_second(const Layout& layout, std::size_t axis, Values<Real> values, Real part) {
  const Layout dense = layout.dense();
  std::complex<Real>* const second = values.data() + dense.stride(axis);
  dense.for_each_line(axis, [&](std::int64_t offset) { second[offset] = {part, part}; });
  return values;
}

/// Expects the second transform along the one batch axis, whatever it holds, to leave the others'
/// bits alone.
template <class Real>
void expect_isolation(const Device& device, const Problem& given, Kind kind,
                      std::size_t batch_axis) {
  const Placement placement = placements(given, kind).back();
  const Problem problem = arranged(given, kind, placement);
  const Layout in = Layout::input(problem, kind);
  const Solver<Real> solver = planned<Real>(device, problem, kind);
  const auto others = [&](Real part) {
    const Values<Real> input = fill_second(in, batch_axis, noise<Real>(in, 1), part);
    return fill_second<Real>(Layout::output(problem, kind), batch_axis,
                             solve(device, problem, placement, solver, input), 0);
  };

  const Values<Real> expected = others(0);
  using Limits = std::numeric_limits<Real>;
  for (const Real part : {Limits::quiet_NaN(), Limits::infinity(), static_cast<Real>(1e30)}) {
    EXPECT_TRUE(same_bits(others(part), expected)) << "beside " << part;
  }
}

DEVICE_TEST(Batch, KeepsRowsApart, everywhere(both({2, 8, 16})),
            real_only({.cpu = both({0, 1, 2, 8, 16}),
                       .emulated = {.fp32 = {2, 8, 16}},
                       .cuda = {.fp32 = {1, 2, 8, 16}, .fp64 = {8, 16}}}),
            images({.cpu = both({4, 8}), .emulated = {.fp32 = {4}}, .cuda = {.fp32 = {4, 9}}})) {
  expect_isolation<Real>(device(), batch(points() < 1 << 16 ? 37 : 3), kind(), 0);
}

// Neighbouring real columns lie in memory just as the parts of one complex column do.
DEVICE_TEST(Batch, KeepsColumnsApart, every_kind(everywhere({.fp32 = {4, 13}}))) {
  expect_isolation<Real>(device(), {.shape = {length(), 33}, .axes = {0}}, kind(), 1);
  if (kind() != Kind::complex) {
    expect_isolation<Real>(device(), {.shape = {length(), 64}, .axes = {0}}, kind(), 1);
  }
}

}  // namespace
}  // namespace stagefft::test

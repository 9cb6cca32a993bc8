// A transform is right however many others share its batch, and whatever they hold.

#include <algorithm>
#include <limits>

#include "reference/layout.hpp"
#include "tests/api/sparse_array.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

DEVICE_TEST(Batch, OfNoneNeedsNoPointers, everywhere(both({10}))) {
  for (const Problem& problem :
       {Problem{.shape = {0, length()}}, Problem{.shape = {3, length(), 0}, .axes = {1}}}) {
    const Plan<Complex> plan(device(), problem);
    EXPECT_NO_THROW(plan.execute(nullptr, nullptr));
    EXPECT_EQ(plan.workspace_bytes(), 0U);
    EXPECT_THAT(plan.describe(), testing::HasSubstr("no work"));
  }
}

DEVICE_TEST(Batch, MayEndAnywhereInABlock,
            {.cpu = both({1, 4, 8}), .emulated = {.fp32 = {4, 8}}, .cuda = both({1, 4, 8})}) {
  for (const std::int64_t count : {2, 7, 8, 9, 31, 33, 127, 129, 257}) {
    check<Real>({.shape = {count, length()}});
  }
}

DEVICE_TEST(Batch, PassesTheGridLimit,
            {.cpu = {.fp32 = {1}}, .emulated = {.fp32 = {1}}, .cuda = {.fp32 = {1, 10}}}) {
  for (const std::int64_t count : {65535, 65536, 65537}) {
    check_rows<Real>(target(), device(), {.shape = {count, length()}}, Placement::out_of_place,
                     {0, count - 2, count - 1});
  }
}

DEVICE_TEST(Batch, PassesTheGridLimitOnAnOuterAxis, everywhere({.fp32 = {1}})) {
  check<Real>({.shape = {65537, length(), 3}, .axes = {1}});
}

DEVICE_TEST(Batch, CountDoesNotChangeARowsBits,
            {.emulated = {.fp32 = {8, 16}, .fp64 = {3}},
             .cuda = {.fp32 = {1, 5, 8, 11, 13, 14, 16}, .fp64 = {3, 9, 12, 15}}}) {
  const Values<Real> row = noise<Real>(static_cast<std::size_t>(length()), 1);
  const Values<Real> alone =
      solve_rows(target(), device(), {.shape = {1, length()}}, Placement::out_of_place, {0}, row);
  EXPECT_TRUE(is_transform_of(alone, row, {.shape = {length()}}));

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
      EXPECT_TRUE(same_bits(solve_rows(target(), device(), {.shape = {count, length()}}, placement,
                                       places, repeated(row)),
                            repeated(alone)))
          << "among " << count << " rows";
    }
  }
}

/// Expects the second transform of a matrix, whatever it holds, to leave the others' bits alone.
template <class Real>
void expect_isolation(const Device& device, const Problem& problem) {
  const reference::Layout dense(problem.shape);
  const std::size_t axis = reference::transformed_axis(problem);
  const reference::Layout one({problem.shape[axis]}, {dense.stride(axis)});
  const auto fill_second = [&](Values<Real> values, Real part) {
    std::complex<Real>* const second = values.data() + dense.stride(1 - axis);
    one.for_each_offset([&](std::int64_t offset) { second[offset] = {part, part}; });
    return values;
  };
  const Solver<Real> solver = planned<Real>(device, problem);
  const auto others = [&](Real part) {
    const Values<Real> input = fill_second(noise<Real>(dense.size(), 1), part);
    return fill_second(solve(device, problem, Placement::in_place, solver, input), 0);
  };

  const Values<Real> expected = others(0);
  using Limits = std::numeric_limits<Real>;
  for (const Real part : {Limits::quiet_NaN(), Limits::infinity(), static_cast<Real>(1e30)}) {
    EXPECT_TRUE(same_bits(others(part), expected)) << "beside " << part;
  }
}

DEVICE_TEST(Batch, KeepsRowsApart, everywhere(both({2, 8, 16}))) {
  expect_isolation<Real>(device(), {.shape = {number() < 16 ? 37 : 3, length()}});
}

DEVICE_TEST(Batch, KeepsColumnsApart, everywhere({.fp32 = {4, 13}})) {
  expect_isolation<Real>(device(), {.shape = {length(), 33}, .axes = {0}});
}

}  // namespace
}  // namespace stagefft::test

// Dense rows and columns against FFTW, at every length and under caps on the stages in a pass.

#include <algorithm>
#include <sstream>

#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

Problem rows(std::int64_t length) { return {.shape = {((1 << 14) / length) + 3, length}}; }

Problem columns(std::int64_t length, std::int64_t width, Direction direction = Direction::forward) {
  return {.shape = {length, width}, .axes = {0}, .direction = direction};
}

Cases every_length() {
  return {.cpu = both(range(0, 21)), .emulated = both(range(0, 20)), .cuda = both(range(0, 22))};
}

Cases every_real_length(Kind kind) {
  return of_kind(kind, {.cpu = {.fp32 = range(0, 21), .fp64 = range(0, 20)},
                        .emulated = {.fp32 = {0, 1, 2, 8, 13, 16}, .fp64 = {10}},
                        .cuda = both(range(0, 22))});
}

DEVICE_TEST(Rows, Forward, every_length(), every_real_length(Kind::real_to_complex)) {
  check<Real>(uneven_batch());
}

DEVICE_TEST(Rows, Inverse, every_length(), every_real_length(Kind::complex_to_real)) {
  Problem problem = uneven_batch();
  problem.direction = Direction::inverse;
  check<Real>(problem);
}

DEVICE_TEST(Rows, OneAlone,
            {.cpu = both(range(0, 18)),
             .emulated = {.fp32 = {8, 16}, .fp64 = {3}},
             .cuda = {.fp32 = {0, 1, 8, 13, 16}, .fp64 = {3, 12, 18}}},
            real_only({.cpu = both(range(0, 18)),
                       .cuda = {.fp32 = {0, 1, 8, 16}, .fp64 = {3, 18}}})) {
  check<Real>({.shape = {length()}});
}

DEVICE_TEST(Rows, OfOnePointAreAScaledCopy, everywhere(both({0})),
            real_only({.cpu = both({0}), .emulated = {.fp32 = {0}}, .cuda = both({0})}),
            images({.cpu = both({0}), .cuda = {.fp32 = {0}}})) {
  const Values<Real> input = noise<Real>(1000, 1);
  Values<Real> expected = input;
  for (Complex& value : expected) {
    value /= 4;
    if (kind() != Kind::complex) value.imag(0);
  }
  for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
    Problem problem = arranged(batch(1000), kind(), placement);
    problem.scale = 0.25;
    EXPECT_TRUE(same_bits(
        solve(device(), problem, placement, planned<Real>(device(), problem, kind()), input),
        expected));
  }
}

// Whole tiles of columns and a partial one, as far as the memory allows.
DEVICE_TEST(Columns, Forward,
            {.cpu = both(range(1, 17)),
             .emulated = {.fp32 = {1, 4, 7, 10, 11, 13, 15}, .fp64 = {2, 6, 9, 12, 14}},
             .cuda = both(range(1, 20))},
            real_only({.cpu = both(range(0, 17)),
                       .emulated = {.fp32 = {4}},
                       .cuda = {.fp32 = {1, 2, 7, 11, 13, 19}, .fp64 = {3, 9, 15}}})) {
  const std::int64_t room = target() == Target::cuda ? 1 << 22 : 1 << 19;
  check<Real>(columns(length(), std::clamp<std::int64_t>(room / length(), 4, 64) + 1));
}

DEVICE_TEST(Columns, Inverse,
            {.cpu = both({3, 8, 13}),
             .emulated = {.fp32 = {13}, .fp64 = {8}},
             .cuda = both({3, 8, 13, 16})}) {
  check<Real>(columns(length(), 32, Direction::inverse));
}

DEVICE_TEST(StageCaps, TextbookRows,
            {.cpu = both({16}),
             .emulated = {.fp32 = {5, 15, 17}, .fp64 = {15}},
             .cuda = {.fp32 = {5, 13, 14, 15, 17, 20}, .fp64 = {13, 16}}},
            real_only({.cuda = {.fp32 = {16}}})) {
  Problem problem = uneven_batch();
  problem.direction = number() % 2 == 0 ? Direction::inverse : Direction::forward;
  problem.scale = 0.3;
  check<Real>(problem, {.max_high_stages = 1});
}

DEVICE_TEST(StageCaps, TextbookColumns, everywhere({.fp32 = {13}})) {
  check<Real>(columns(length(), 40), {.max_high_stages = 1});
}

DEVICE_TEST(StageCaps, OnEveryPass,
            {.cpu = {.fp32 = {1}},
             .emulated = {.fp32 = {1, 4}, .fp64 = {3}},
             .cuda = {.fp32 = {1, 2, 4, 7}, .fp64 = {3, 5}}},
            real_only({.cuda = {.fp32 = {4}, .fp64 = {5}}})) {
  check<Real>(rows(1024), {.max_pass_stages = number()});
}

DEVICE_TEST(StageCaps, OnEveryPassOfAnImage, every_kind({.cuda = {.fp32 = {4}}})) {
  check<Real>({.shape = {3, 32, 64}, .axes = {1, 2}}, {.max_pass_stages = number()});
}

DEVICE_TEST(StageCaps, OnLowAndHighPassesApart,
            {.emulated = {.fp32 = {2}}, .cuda = {.fp32 = {2}, .fp64 = {3}}}) {
  check<Real>(rows(4096), {.max_pass_stages = 6, .max_high_stages = number()});
}

DEVICE_TEST(StageCaps, SetTheNumberOfPasses, {.emulated = once(), .cuda = once()}) {
  const auto passes = [&](const PlanOptions& options) {
    std::istringstream description(Plan<Complex>(device(), rows(1024), options).describe());
    int count = 0;
    for (std::string line; std::getline(description, line);) {
      if (line.starts_with("  pass ")) ++count;
    }
    return count;
  };
  EXPECT_EQ(passes({}), 1);
  EXPECT_EQ(passes({.max_pass_stages = 4}), 3);
  EXPECT_EQ(passes({.max_pass_stages = 1}), 10);
}

}  // namespace
}  // namespace stagefft::test

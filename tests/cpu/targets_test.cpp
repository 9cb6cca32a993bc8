// Plain transforms on each instruction set.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <hwy/targets.h>

#include <stagefft/stagefft.hpp>

#include "tests/cpu/cpu_target.hpp"
#include "tests/support/check.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/random.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

/// A strip of each vector width, and one that is not full.
constexpr std::int64_t lines = 31;

void expect_right(const Problem& problem, Placement placement, Kind kind = Kind::complex) {
  const Device cpu = Device::cpu();
  EXPECT_TRUE(matches_fftw(cpu, problem, placement, planned<float>(cpu, problem, kind)));
  EXPECT_TRUE(matches_fftw(cpu, problem, placement, planned<double>(cpu, problem, kind)));
}

/// Out of place from dense data, and in place.
void expect_right_both_ways(const Problem& dense, Kind kind) {
  const Problem problem = directed(dense, kind);
  expect_right(problem, Placement::misaligned, kind);
  expect_right(padded(problem, kind), Placement::in_place, kind);
}

TEST_P(CpuTarget, NamesTheDevice) {
  EXPECT_EQ(Device::cpu().name(), std::string("CPU (") + hwy::TargetName(GetParam()) + ")");
}

TEST_P(CpuTarget, TransformsRowsAndColumns) {
  for (std::int64_t length = 1; length <= 2048; length *= 2) {
    expect_right({.shape = {lines, length}}, Placement::out_of_place);
    expect_right(
        {.shape = {length, lines}, .axes = {0}, .direction = Direction::inverse, .scale = 0.3},
        Placement::in_place);
  }
}

TEST_P(CpuTarget, TransformsALongRow) {
  expect_right({.shape = {1 << 17}, .out_strides = {-2}}, Placement::out_of_place);
  expect_right({.shape = {1 << 17}, .direction = Direction::inverse}, Placement::in_place);
}

TEST_P(CpuTarget, TransformsRealRowsAndColumns) {
  for (const Kind kind : {Kind::real_to_complex, Kind::complex_to_real}) {
    for (std::int64_t length = 1; length <= 2048; length *= 2) {
      expect_right_both_ways({.shape = {lines, length}}, kind);
      expect_right_both_ways({.shape = {length, lines}, .axes = {0}, .scale = 0.3}, kind);
    }
  }
}

TEST_P(CpuTarget, IgnoresTheImaginaryPartsOfDcAndNyquist) {
  const Device cpu = Device::cpu();
  for (std::size_t length = 1; length <= 2048; length *= 2) {
    const Problem problem{.shape = {lines, static_cast<std::int64_t>(length)},
                          .direction = Direction::inverse};
    const Solver<float> solver = planned<float>(cpu, problem, Kind::complex_to_real);
    const auto solve_with = [&](float ignored) {
      const std::size_t row = (length / 2) + 1;
      Values<float> spectra = noise<float>(lines * row, 1);
      for (std::size_t dc = 0; dc < spectra.size(); dc += row) {
        spectra[dc].imag(ignored);
        spectra[dc + row - 1].imag(ignored);
      }
      return solve(cpu, problem, Placement::out_of_place, solver, spectra);
    };
    EXPECT_TRUE(same_bits(solve_with(std::numeric_limits<float>::quiet_NaN()), solve_with(0)))
        << length << " points";
  }
}

TEST_P(CpuTarget, TransformsManyAxes) {
  for (const Kind kind : all_kinds) {
    // Several chunks, of which the last is smaller.
    expect_right_both_ways({.shape = {35, 4, 8, 32}, .axes = {1, 2, 3}, .scale = 0.3}, kind);
    // Four steps along the halved axis, and then along the other, the Nyquist plane's too.
    expect_right_both_ways({.shape = {4, 512}, .axes = {0, 1}}, kind);
    expect_right_both_ways({.shape = {512, 4}, .axes = {0, 1}}, kind);
    // Interleaved transforms, with a halved axis of each length that leaves it no FFT.
    expect_right_both_ways({.shape = {1, 4, 8, lines}, .axes = {1, 2, 0}}, kind);
    expect_right_both_ways({.shape = {2, 4, 8, lines}, .axes = {1, 2, 0}}, kind);
  }
}

TEST_P(CpuTarget, TransformsRandomLayouts) {
  for (const Kind kind : all_kinds) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const ProblemLimits limits{
          .max_stages = 11, .max_axes = seed % 2 == 0 ? 1 : 4, .max_points = 1 << 13};
      const auto [problem, placement] = random_case(seed, limits, kind);
      expect_right(problem, placement, kind);
    }
  }
}

TEST_P(CpuTarget, TransformsLongColumns) {
  const Problem columns{.shape = {1 << 15, 20}, .axes = {0}, .scale = 0.3};
  expect_right(columns, Placement::in_place);
  expect_right({.shape = {1 << 15, 7}, .axes = {0}}, Placement::in_place);
  expect_right({.shape = {1 << 17, 4}, .axes = {0}, .direction = Direction::inverse},
               Placement::out_of_place);
}

TEST_P(CpuTarget, TransformsAnyNumberOfChannels) {
  for (const Kind kind : all_kinds) {
    for (std::int64_t channels = 2; channels <= 17; ++channels) {
      expect_right_both_ways({.shape = {3, 30 + channels, channels}, .axes = {1}}, kind);
      expect_right_both_ways({.shape = {6, 20, channels}, .axes = {0, 1}, .scale = 0.3}, kind);
    }
  }
}

template <class Real>
void expect_same_bits_in_any_batch(std::int64_t length, Kind kind, bool inverse = false) {
  const Device cpu = Device::cpu();
  const auto solve_rows = [&](std::int64_t count, const Values<Real>& input) {
    Problem problem = directed({.shape = {count, length}, .scale = 0.3}, kind);
    if (inverse) problem.direction = Direction::inverse;
    return solve(cpu, problem, Placement::out_of_place, pooled<Real>(cpu, problem, kind), input);
  };
  const auto repeated = [](const Values<Real>& row, std::int64_t count) {
    Values<Real> all;
    for (std::int64_t line = 0; line < count; ++line) all.insert(all.end(), row.begin(), row.end());
    return all;
  };
  const Values<Real> row = noise<Real>(reference::Layout::input({.shape = {length}}, kind), 1);
  const Values<Real> alone = solve_rows(1, row);
  // Over the lengths, every count of rows is left over from a strip.
  for (const std::int64_t count : {lines, 16 + (length % 15)}) {
    EXPECT_TRUE(same_bits(solve_rows(count, repeated(row, count)), repeated(alone, count)))
        << count << " rows of " << length << " points";
  }
}

// Most of these go side by side in a batch, and as a matrix alone.
TEST_P(CpuTarget, GivesARowTheSameBitsAloneAndAnywhereInABatch) {
  std::vector<std::int64_t> lengths{256, 300, 343, 500, 512, 640, 726, 968, 1000, 1024, 1452, 2048};
  for (std::int64_t length = 2; length <= 130; ++length) lengths.push_back(length);
  for (const Kind kind : all_kinds) {
    for (const std::int64_t length : lengths) {
      expect_same_bits_in_any_batch<float>(length, kind);
      expect_same_bits_in_any_batch<double>(length, kind);
      if (kind == Kind::complex) expect_same_bits_in_any_batch<float>(length, kind, true);
    }
  }
}

/// Such a batch is prefetched and, where its output is aligned, written with non-temporal stores.
template <class Real>
void expect_same_bits_beyond_the_caches() {
  constexpr std::int64_t size = (20 << 20) / sizeof(Real);
  const Buffer<std::complex<Real>> in(Device::cpu(), noise<Real>(size, 1));
  Buffer<std::complex<Real>> aligned(Device::cpu(), size);

  Values<Real> plain(size + 1);
  std::complex<Real>* misaligned = plain.data() + 1;
  for (const Problem& problem : {Problem{.shape = {size / 16, 16}},
                                 {.shape = {size / 20, 20}},
                                 {.shape = {size / 128, 128}},
                                 {.shape = {size / 1024, 1024}},
                                 {.shape = {64, size / 64}, .axes = {0}}}) {
    const Plan<std::complex<Real>> plan(Device::cpu(), problem);
    plan.execute(in.data(), aligned.data());
    plan.execute(in.data(), misaligned);
    EXPECT_TRUE(std::equal(misaligned, misaligned + size, aligned.data())) << describe(problem);
    EXPECT_NE(misaligned[size - 1], Real{0});
  }
}

TEST_P(CpuTarget, GivesTheSameBitsBeyondTheCaches) {
  expect_same_bits_beyond_the_caches<float>();
  expect_same_bits_beyond_the_caches<double>();
}

/// All that the machine has, but for SSSE3, which the library leaves out.
std::vector<std::int64_t> targets() {
  std::vector<std::int64_t> all = hwy::SupportedAndGeneratedTargets();
  std::erase(all, HWY_SSSE3);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Supported, CpuTarget, testing::ValuesIn(targets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace stagefft::test

// Every tiling that a tuning file could name, under every kind of stride.

#include "plans/passes/tile_layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "fft/kernels/arguments.cuh"
#include "plans/base/text.hpp"
#include "plans/search/tilings.hpp"
#include "plans/tuning/entry_text.hpp"
#include "tests/support/gpus.hpp"

namespace stagefft::plans {
namespace {

/// Empty if it breaks a rule. A pass with mirror lines needs another pass beside it.
std::optional<Tiling> parsed(const std::string& words, int stages, const Role& role) try {
  const std::string other = "radices=2 lines=128 threads=64 blocks=1";
  const Outline outline{.point_bytes = role.point_bytes,
                        .lengths = {std::int64_t{role.mirror_lines ? 2 : 1} << stages},
                        .fix_up = role.fix_up};
  if (role.fix_up == FixUp::on_store) return parse_recipe(other + ", " + words, outline).passes[1];
  return parse_recipe(role.mirror_lines ? words + ", " + other : words, outline).passes[0];
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

std::vector<Tiling> all_tilings(const Role& role) {
  std::vector<Tiling> tilings;
  for (int stages = int{role.mirror_lines}; stages <= 18; ++stages) {
    for (int line_bits = 0; line_bits <= 15; ++line_bits) {
      for (int choice = 0; choice < 5 * 2 * 4; ++choice) {
        const std::string words =
            text("stages=", stages, " lines=", 1 << line_bits, " points=", 2 << (choice / 8),
                 " blocks=1 cluster=", 1 << (choice / 2 % 4), choice % 2 == 1 ? " whole" : "");
        if (const auto tiling = parsed(words, stages, role)) tilings.push_back(*tiling);
      }
    }
  }
  return tilings;
}

bool places_each_digit_once(const Step& step, const TileLayout& layout) {
  TileDigits digits = step.registers;
  for (const TileDigits* more : {&step.threads, &step.blocks}) {
    digits.insert(digits.end(), more->begin(), more->end());
  }
  TileDigits all(layout.radices.size());
  std::iota(all.begin(), all.end(), 0);
  return std::ranges::is_permutation(digits, all);
}

/// Each weight steps over all that the smaller ones reach, so no two elements share a slot.
bool slots_are_distinct(const Step& step, const TileLayout& layout, int point_bytes) {
  std::multimap<int, int> radices;
  for (const TileDigits* digits : {&step.registers, &step.threads}) {
    for (const int digit : *digits)
      radices.emplace(step.slot_weights[digit], layout.radices[digit]);
  }
  int reach = 0;
  for (const auto& [weight, radix] : radices) {
    if (weight <= reach) return false;
    reach += weight * (radix - 1);
  }
  return (reach + 1) * point_bytes <= layout.shared_bytes;
}

/// The turns that shared memory takes for each request of the first `threads` threads. 1 is ideal.
double bank_turns(const Step& step, const TileLayout& layout, int point_bytes, int threads) {
  const int together = 128 / point_bytes;
  int all = 1;
  for (const int digit : step.threads) all *= layout.radices[digit];
  threads = std::min(threads, all);
  int turns = 0;
  for (int first = 0; first < threads; first += together) {
    std::array<int, 16> in_bank{};
    for (int thread = first; thread < std::min(first + together, threads); ++thread) {
      int slot = 0;
      for (int rest = thread; const int digit : step.threads) {
        slot += rest % layout.radices[digit] * step.slot_weights[digit];
        rest /= layout.radices[digit];
      }
      ++in_bank.at(slot % together);
    }
    turns += std::ranges::max(in_bank);
  }
  return turns / std::ceil(static_cast<double>(threads) / together);
}

const char* fault_in(const TileLayout& layout, const Tiling& tiling, const Role& role) {
  const int point_bytes = role.point_bytes;
  if (layout.steps.size() > kernels::max_steps) return "too many steps";
  if (tiling.cluster > 1 && layout.steps.front().stages == 0) {
    return "an exchange before the cluster's";
  }
  const Step& fixing_up =
      role.fix_up == FixUp::on_load ? layout.steps.front() : layout.steps.back();
  if (role.mirror_lines && fixing_up.registers.back() != std::ssize(layout.radices) - 1) {
    return "a point and its mirror are not in one thread";
  }
  if (layout.shared_bytes > (point_bytes * tiling.block_points()) + 2000) return "too much padding";
  for (const Step& step : layout.steps) {
    if (!places_each_digit_once(step, layout)) return "a digit is lost";
    if (layout.steps.size() == 1) continue;
    if (!slots_are_distinct(step, layout, point_bytes)) return "slots collide";
    if (std::ranges::max(layout.radices) == 2 && bank_turns(step, layout, point_bytes, 16) > 1) {
      return "a bank conflict";
    }
  }
  return nullptr;
}

class EveryTiling : public testing::TestWithParam<std::tuple<int, FixUp>> {};

TEST_P(EveryTiling, HasALayoutWithoutBankConflicts) {
  const auto [point_bytes, fix_up] = GetParam();
  const Role role{point_bytes, fix_up, fix_up != FixUp::none};
  std::vector<FastLines> sides;
  for (const int count : {0, 1, 2, 3, 4, 20}) sides.push_back({0, count});
  for (const int count : {1, 2, 20}) sides.push_back({point_bytes == 8 ? 2 : 1, count});
  const std::vector<Tiling> tilings = all_tilings(role);
  ASSERT_GT(tilings.size(), 300U);
  for (const Tiling& tiling : tilings) {
    for (const FastLines load : std::span(sides).first(fix_up == FixUp::on_load ? 9 : 6)) {
      for (const FastLines store : sides) {
        const auto where = [&] {
          return testing::Message() << to_text(Recipe{{tiling}}) << ", load " << load.count
                                    << ", store " << store.first << "+" << store.count;
        };
        const TileLayout layout =
            lay_out({.tiling = tiling,
                     .role = role,
                     .addressing = {
                         .segments = {{.size = tiling.length()}}, .load = load, .store = store}});
        ASSERT_STREQ(fault_in(layout, tiling, role), nullptr) << where();
      }
    }
  }
}

TEST_P(EveryTiling, OfOtherLengthsHasFewBankConflicts) {
  const auto [point_bytes, fix_up] = GetParam();
  double turns = 0;
  int steps = 0;
  for (const int length : {15, 77, 96, 400, 729, 1000, 1080, 2002, 5040, 36000}) {
    for (const FastLines sides : {FastLines{}, FastLines{0, 20}}) {
      Pass pass;
      pass.role = {point_bytes, fix_up, fix_up != FixUp::none};
      pass.addressing = {.segments = {{.size = length}}, .load = sides, .store = sides};
      const std::vector<Tiling> tilings = list_tilings(pass, test::h100);
      for (std::size_t each = 0; each < tilings.size(); each += 3) {
        pass.tiling = tilings[each];
        const TileLayout layout = lay_out(pass);
        ASSERT_STREQ(fault_in(layout, pass.tiling, pass.role), nullptr)
            << to_text(Recipe{{pass.tiling}});
        if (layout.steps.size() == 1) continue;
        for (const Step& step : layout.steps) turns += bank_turns(step, layout, point_bytes, 1024);
        steps += static_cast<int>(layout.steps.size());
      }
    }
  }
  ASSERT_GT(steps, 300);
  RecordProperty("turns", std::to_string(turns / steps));
  EXPECT_LT(turns / steps, 1.4);
}

INSTANTIATE_TEST_SUITE_P(PointBytes, EveryTiling,
                         testing::Combine(testing::Values(8, 16),
                                          testing::Values(FixUp::none, FixUp::on_load,
                                                          FixUp::on_store)));

TEST(TileLayout, OfTheManualsExample) {
  const TileLayout layout = lay_out({.tiling = {.radices = {32, 32}, .line_bits = 1, .threads = 64},
                                     .role = {.point_bytes = 8},
                                     .addressing = {.segments = {{.size = 1024}}}});
  ASSERT_EQ(layout.steps.size(), 2U);
  EXPECT_EQ(layout.steps[0].registers, (TileDigits{0, 1, 2, 3, 4}));
  EXPECT_EQ(layout.steps[0].threads, (TileDigits{9, 8, 7, 6, 5, 10}));
  EXPECT_EQ(layout.steps[1].registers, (TileDigits{5, 6, 7, 8, 9}));
  EXPECT_EQ(layout.steps[1].threads, (TileDigits{0, 1, 2, 3, 4, 10}));
  EXPECT_EQ(layout.steps[1].slot_weights,
            (std::vector{129, 258, 516, 1032, 64, 16, 8, 4, 2, 1, 32}));
}

}  // namespace
}  // namespace stagefft::plans

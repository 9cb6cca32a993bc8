// Every tiling that a tuning file could name, under every kind of stride.

#include "plans/passes/tile_layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "fft/kernels/arguments.cuh"
#include "plans/tuning/entry_text.hpp"

namespace stagefft::plans {
namespace {

std::vector<Tiling> all_tilings(const Role& role) {
  std::vector<Tiling> tilings;
  for (int stages = int{role.mirror_lines}; stages <= 18; ++stages) {
    for (int line_bits = 0; line_bits <= 15; ++line_bits) {
      for (int choice = 0; choice < max_register_bits * 2 * 4; ++choice) {
        const Tiling tiling{.stages = stages,
                            .line_bits = line_bits,
                            .register_bits = 1 + (choice / 8),
                            .whole_cache_lines = choice % 2 == 1,
                            .cluster_bits = choice / 2 % 4};
        if (why_invalid(tiling, role) == nullptr) tilings.push_back(tiling);
      }
    }
  }
  return tilings;
}

bool places_each_bit_once(const Step& step, int tile_bits) {
  Bits bits = step.registers;
  for (const Bits* more : {&step.threads, &step.blocks}) {
    bits.insert(bits.end(), more->begin(), more->end());
  }
  Bits all(static_cast<std::size_t>(tile_bits));
  std::iota(all.begin(), all.end(), 0);
  return std::ranges::is_permutation(bits, all);
}

/// Each weight steps over the sum of the smaller ones, so no two elements share a slot.
bool slots_are_distinct(const Step& step, const TileLayout& layout, int point_bytes) {
  std::multiset<int> weights;
  for (const Bits* bits : {&step.registers, &step.threads}) {
    for (const int bit : *bits) weights.insert(layout.slot_weights[bit]);
  }
  int reach = 0;
  for (const int weight : weights) {
    if (weight <= reach) return false;
    reach += weight;
  }
  return (reach + 1) * point_bytes <= layout.shared_bytes;
}

bool banks_are_distinct(const Step& step, const TileLayout& layout, int point_bytes) {
  const int together = 128 / point_bytes;
  std::set<int> banks;
  for (int lane = 0; lane < together; ++lane) {
    int slot = 0;
    for (int bit = 0; bit < 4; ++bit) {
      slot += ((lane >> bit) & 1) * layout.slot_weights[step.threads[bit]];
    }
    banks.insert(slot % together);
  }
  return std::ssize(banks) == together;
}

const char* fault_in(const TileLayout& layout, const Tiling& tiling, const Role& role) {
  const int point_bytes = role.point_bytes;
  if (layout.steps.size() > kernels::max_steps) return "too many steps";
  if (tiling.cluster_bits > 0 && layout.steps.front().stages == 0) {
    return "an exchange before the cluster's";
  }
  const Step& fixing_up =
      role.fix_up == FixUp::on_load ? layout.steps.front() : layout.steps.back();
  if (role.mirror_lines && fixing_up.registers.back() != tiling.tile_bits() - 1) {
    return "a point and its mirror are not in one thread";
  }
  const int data_bytes = point_bytes << (tiling.tile_bits() - tiling.cluster_bits);
  if (layout.shared_bytes > data_bytes + 2000) return "too much padding";
  for (const Step& step : layout.steps) {
    if (!places_each_bit_once(step, tiling.tile_bits())) return "a bit is lost";
    if (layout.steps.size() == 1) continue;
    if (!slots_are_distinct(step, layout, point_bytes)) return "slots collide";
    if (!banks_are_distinct(step, layout, point_bytes)) return "a bank conflict";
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
        const TileLayout layout = lay_out(
            {.tiling = tiling,
             .role = role,
             .addressing = {
                 .segments = {{.size = 1 << tiling.stages}}, .load = load, .store = store}});
        ASSERT_STREQ(fault_in(layout, tiling, role), nullptr) << where();
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(PointBytes, EveryTiling,
                         testing::Combine(testing::Values(8, 16),
                                          testing::Values(FixUp::none, FixUp::on_load,
                                                          FixUp::on_store)));

TEST(TileLayout, OfTheManualsExample) {
  const TileLayout layout = lay_out({.tiling = {.stages = 10, .line_bits = 1, .register_bits = 5},
                                     .role = {.point_bytes = 8},
                                     .addressing = {.segments = {{.size = 1024}}}});
  ASSERT_EQ(layout.steps.size(), 2U);
  EXPECT_EQ(layout.steps[0].registers, (Bits{0, 1, 2, 3, 4}));
  EXPECT_EQ(layout.steps[0].threads, (Bits{9, 8, 7, 6, 5, 10}));
  EXPECT_EQ(layout.steps[1].registers, (Bits{5, 6, 7, 8, 9}));
  EXPECT_EQ(layout.steps[1].threads, (Bits{0, 1, 2, 3, 4, 10}));
  EXPECT_EQ(layout.slot_weights, (std::vector{129, 258, 516, 1032, 64, 16, 8, 4, 2, 1, 32}));
}

}  // namespace
}  // namespace stagefft::plans

// Scratch memory. Most tests elsewhere pass their own, so that it has guard zones.

#include <algorithm>
#include <array>
#include <span>

#include "reference/layout.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

DEVICE_TEST(Workspace, FromTheLibraryGivesTheSameBits, everywhere(short_and_long()),
            real_only(everywhere({.fp32 = {8, 16}})),
            images({.cpu = both({4, 8}), .emulated = {.fp32 = {8}}, .cuda = {.fp32 = {4, 9}}})) {
  const Values<Real> input = noise<Real>(Layout::input(batch(3), kind()), 1);
  for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
    const Problem problem = arranged(batch(3), kind(), placement);
    EXPECT_TRUE(same_bits(
        solve(device(), problem, placement, pooled<Real>(device(), problem, kind()), input),
        solve(device(), problem, placement, planned<Real>(device(), problem, kind()), input)));
  }
}

DEVICE_TEST(Workspace, FromTheCallerIsUsed, everywhere(both({17}))) {
  const Problem problem{.shape = {3, length()}};
  const Plan<Complex> plan(device(), problem);
  const auto elements = static_cast<std::int64_t>(plan.workspace_bytes() / sizeof(Complex));
  GuardedArray<Real> workspace(device(), Layout({elements + 1}), {}, 1);
  const std::span bytes(reinterpret_cast<std::byte*>(workspace.data()), plan.workspace_bytes());
  EXPECT_TRUE(matches_fftw<Real>(
      device(), problem, Placement::in_place,
      [&](const Complex* in, Complex* out) { plan.execute(in, out, {.workspace = bytes}); }));
  EXPECT_FALSE(workspace.untouched());
}

DEVICE_TEST(Workspace, IsRefusedUnlessLargeAlignedAndApart, everywhere(both({17}))) {
  const Plan<Complex> plan(device(), {.shape = {3, length()}});
  const std::size_t needed = plan.workspace_bytes();
  ASSERT_GT(needed, 0U);
  const std::int64_t size = 3 * length();
  GuardedArray<Real> memory(device(), Layout({(2 * size) + static_cast<std::int64_t>(needed)}));
  Complex* const in = memory.data();
  Complex* const out = in + size;
  auto* const spare = reinterpret_cast<std::byte*>(out + size);
  const auto run_with = [&](std::byte* start, std::size_t bytes) {
    return [&, start, bytes] { plan.execute(in, out, {.workspace = {start, bytes}}); };
  };

  EXPECT_TRUE(refuses(run_with(spare, needed - 1), {"workspace has " + std::to_string(needed - 1),
                                                    "needs " + std::to_string(needed)}));
  EXPECT_TRUE(refuses(run_with(spare, 0), {"workspace has 0 bytes"}));
  EXPECT_TRUE(refuses(run_with(spare + 1, needed), {"workspace is", "aligned"}));
  EXPECT_TRUE(refuses(run_with(spare - sizeof(Complex), needed), {"workspace", "overlaps out"}));
  EXPECT_TRUE(
      refuses(run_with(reinterpret_cast<std::byte*>(in), needed), {"workspace", "overlaps in"}));
  EXPECT_TRUE(memory.untouched());
}

/// Fewer where a run is slow.
int runs_to_repeat(Target target, const Problem& problem, Kind kind) {
  if (target == Target::emulated) return 6;
  return target == Target::cuda || (kind == Kind::complex && problem.axes.size() == 1) ? 1000 : 50;
}

// Each run finds the last one's leftovers, from other data and in the other placement.
DEVICE_TEST(Workspace, CarriesNothingBetweenRuns, everywhere({.fp32 = {17}}),
            real_only({.cpu = {.fp32 = {17}}, .emulated = {.fp32 = {16}}, .cuda = {.fp32 = {17}}}),
            images({.cpu = {.fp32 = {8}}, .emulated = {.fp32 = {8}}, .cuda = {.fp32 = {9}}})) {
  const Problem problem = padded(batch(2), kind());
  const auto plan = plan_of<Real>(device(), problem, kind());
  Buffer<std::byte> workspace(device(), std::vector(plan.workspace_bytes(), std::byte{0xff}));
  const Solver<Real> solver(kind(), [&](const void* in, void* out) {
    plan.execute(in, out, {.workspace = {workspace.data(), workspace.size()}});
  });
  constexpr std::array cycle{Placement::in_place, Placement::in_place, Placement::out_of_place};

  std::vector<Values<Real>> inputs;
  std::vector<Values<Real>> outputs;
  for (const Placement placement : cycle) {
    inputs.push_back(noise<Real>(Layout::input(problem, kind()), inputs.size()));
    outputs.push_back(solve_unguarded(device(), problem, placement, solver, inputs.back()));
    EXPECT_TRUE(is_transform_of(outputs.back(), inputs.back(), problem, kind()));
  }
  for (int run = cycle.size(); run < runs_to_repeat(target(), problem, kind()); ++run) {
    const std::size_t turn = static_cast<std::size_t>(run) % cycle.size();
    ASSERT_TRUE(same_bits(solve_unguarded(device(), problem, cycle[turn], solver, inputs[turn]),
                          outputs[turn]))
        << "run " << run;
  }
}

DEVICE_TEST(Workspace, StopsGrowingWithTheBatch, every_kind(everywhere({.fp32 = {20}})),
            images(everywhere({.fp32 = {10}})), volumes(everywhere({.fp32 = {7}}))) {
  for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
    const auto bytes = [&](std::int64_t count) {
      return plan_of<Real>(device(), arranged(batch(count), kind(), placement), kind())
          .workspace_bytes();
    };
    EXPECT_LE(bytes(16), bytes(1024));
    // A plan whose passes meet in the output has only counters, which level off later.
    constexpr std::size_t counters = 64 << 10;
    EXPECT_LE(bytes(65536), std::max(bytes(1024), counters));
    EXPECT_EQ(bytes(65536), bytes(262144));
    EXPECT_LT(bytes(1024), span_in_parts(Layout::input(batch(1024), kind())) * sizeof(Real));
  }
}

}  // namespace
}  // namespace stagefft::test

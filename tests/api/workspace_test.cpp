// Scratch memory. Most tests elsewhere pass their own, so that it has guard zones.

#include <algorithm>
#include <span>

#include "reference/layout.hpp"
#include "tests/api/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

DEVICE_TEST(Workspace, FromTheLibraryGivesTheSameBits, everywhere(short_and_long())) {
  const Problem problem{.shape = {3, length()}};
  const Plan<Complex> plan(device(), problem);
  const Solver<Real> library = [&](const Complex* in, Complex* out) { plan.execute(in, out); };
  const Solver<Real> caller = planned<Real>(device(), problem);
  const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
  for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
    EXPECT_TRUE(same_bits(solve(device(), problem, placement, library, input),
                          solve(device(), problem, placement, caller, input)));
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

// The number is how many runs. Each finds the last one's leftovers, from other data.
DEVICE_TEST(Workspace, CarriesNothingBetweenRuns,
            {.cpu = {.fp32 = {1000}}, .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {1000}}}) {
  const Problem problem{.shape = {2, 1 << 17}};
  const Plan<Complex> plan(device(), problem);
  const std::vector<Values<Real>> inputs{noise<Real>(2 << 17, 1), noise<Real>(2 << 17, 2)};
  Buffer<Complex> data(device(), inputs[0].size());
  Buffer<std::byte> workspace(device(), std::vector(plan.workspace_bytes(), std::byte{0xff}));
  const auto run = [&](const Values<Real>& input) {
    data.copy_from_host(input);
    plan.execute(data.data(), data.data(), {.workspace = {workspace.data(), workspace.size()}});
    return data.to_host();
  };

  const std::vector<Values<Real>> outputs{run(inputs[0]), run(inputs[1])};
  EXPECT_TRUE(is_transform_of(outputs[0], inputs[0], problem));
  EXPECT_TRUE(is_transform_of(outputs[1], inputs[1], problem));
  for (int index = 2; index < number(); ++index) {
    const auto which = static_cast<std::size_t>(index % 2);
    ASSERT_TRUE(same_bits(run(inputs[which]), outputs[which])) << "run " << index;
  }
}

DEVICE_TEST(Workspace, StopsGrowingWithTheBatch, everywhere({.fp32 = {20}})) {
  const auto bytes = [&](std::int64_t rows) {
    return Plan<Complex>(device(), {.shape = {rows, length()}}).workspace_bytes();
  };
  EXPECT_LE(bytes(16), bytes(1024));
  EXPECT_EQ(bytes(1024), bytes(65536));
  EXPECT_LT(bytes(1024), 1024 * static_cast<std::size_t>(length()) * sizeof(Complex));
}

}  // namespace
}  // namespace stagefft::test

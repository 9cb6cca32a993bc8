// The addresses that default plans for an H100 touch, recorded warp by warp.

#include "plans/base/powers.hpp"
#include "tests/emulator/device.hpp"
#include "tests/support/schedules.hpp"
#include "tests/support/sparse_array.hpp"

namespace stagefft::test {
namespace {

/// Runs the first and last tile of a pass, on memory that exists only where it is touched, and
/// expects no bank conflict and no stray address.
template <class Real>
emulator::Traffic traffic_of(const plans::Transform& transform, const plans::ScheduledPass& pass) {
  const std::int64_t bytes =
      std::max(transform.extent(plans::Side::in).end, transform.extent(plans::Side::out).end);
  // The output starts on a cache line too.
  const auto size =
      static_cast<std::size_t>(plans::ceil_divide(bytes, 128) * 128) / sizeof(std::complex<Real>);
  emulator::Traffic traffic;
  const Device device = emulator::device({.ends_only = 1, .traffic = &traffic});
  SparseArray<Real> memory(Target::emulated, device, 2 * size);
  plans::Schedule schedule;
  schedule.problem = plans::make_gpu_problem(transform);
  schedule.out_of_place = {{.launches = {{.passes = {pass}}}}};
  solver_for<Real>(device, schedule)(memory.data(), memory.data() + size);

  EXPECT_EQ(traffic.shared_requests > 0, pass.layout.shared_bytes > 0);
  EXPECT_EQ(traffic.bank_conflicts, 0);
  EXPECT_GT(traffic.requested_bytes, 0);
  EXPECT_GE(traffic.lowest, reinterpret_cast<std::uintptr_t>(memory.data()));
  EXPECT_LE(traffic.highest, reinterpret_cast<std::uintptr_t>(memory.data() + (2 * size)));
  return traffic;
}

/// Out of place, no pass should leave part of a sector unused either, unless a side has odd rows.
template <class Real>
void expect_perfect_traffic(const Problem& problem, const PlanOptions& options = {},
                            Kind kind = Kind::complex) {
  SCOPED_TRACE(describe(problem, kind));
  const plans::Schedule schedule =
      default_schedule(problem, precision_of<Real>, h100, options, kind);
  for (const plans::Launch& launch : schedule.out_of_place.at(0).launches) {
    for (const plans::ScheduledPass& pass : launch.passes) {
      const emulator::Traffic traffic = traffic_of<Real>(schedule.transform(), pass);
      if (pass.addressing.in.odd_rows || pass.addressing.out.odd_rows) continue;
      EXPECT_EQ(traffic.sector_bytes, traffic.requested_bytes);
    }
  }
}

DEVICE_TEST(Traffic, OfRowsIsPerfect, {.emulated = both(range(0, 30))}) {
  expect_perfect_traffic<Real>(gibibyte_of(plans::Arrangement::rows, precision_of<Real>, number()));
}

DEVICE_TEST(Traffic, OfColumnsIsPerfect, {.emulated = both(range(1, 24))}) {
  expect_perfect_traffic<Real>(
      gibibyte_of(plans::Arrangement::columns, precision_of<Real>, number()));
}

DEVICE_TEST(Traffic, OfOtherAlignedLayoutsIsPerfect,
            {.emulated = {.fp32 = {4, 11, 18}, .fp64 = {7}}}) {
  const std::int64_t n = length();
  expect_perfect_traffic<Real>({.shape = {n}});
  expect_perfect_traffic<Real>({.shape = {1000, n}, .in_strides = {n + 4, 1}});
  expect_perfect_traffic<Real>({.shape = {n < 1024 ? 64 : 4, n, 1000}, .axes = {1}});
  expect_perfect_traffic<Real>({.shape = {256, n, 2}, .axes = {1}});
  expect_perfect_traffic<Real>({.shape = {256, n}, .in_strides = {1, 256}});
  expect_perfect_traffic<Real>({.shape = {256, n}, .out_strides = {1, 256}});
}

DEVICE_TEST(Traffic, OfImagesIsPerfect, {.emulated = {range(4, 13), {5, 7}}}) {
  expect_perfect_traffic<Real>(gibibyte_of(Kind::complex, 2, precision_of<Real>, number()));
}

DEVICE_TEST(Traffic, OfVolumesIsPerfect, {.emulated = {range(4, 9), {4}}}) {
  expect_perfect_traffic<Real>(gibibyte_of(Kind::complex, 3, precision_of<Real>, number()));
}

DEVICE_TEST(Traffic, OfRealRowsHasNoBankConflicts,
            {.emulated = {{4, 7, 11, 15, 18, 26}, {6, 13}}}) {
  for (const Kind kind : real_kinds) {
    expect_perfect_traffic<Real>(gibibyte_of(kind, 1, precision_of<Real>, number()), {}, kind);
  }
}

DEVICE_TEST(Traffic, OfRealImagesHasNoBankConflicts, {.emulated = {{4, 6}, {5}}}) {
  for (const Kind kind : real_kinds) {
    expect_perfect_traffic<Real>(gibibyte_of(kind, 2, precision_of<Real>, number()), {}, kind);
  }
}

DEVICE_TEST(Traffic, FromSpectraInRowsToRealColumnsIsNotScattered, {.emulated = {.fp32 = {17}}}) {
  const plans::Schedule schedule = default_schedule(
      {.shape = {64, length()}, .out_strides = {1, 64}, .direction = Direction::inverse},
      precision_of<Real>, h100, {}, Kind::complex_to_real);
  const emulator::Traffic traffic = traffic_of<Real>(
      schedule.transform(), schedule.out_of_place.at(0).launches.at(0).passes.at(0));
  EXPECT_LT(traffic.sector_bytes, 2 * traffic.requested_bytes);  // as it loads odd rows
}

// The last row starts one element into a sector.
DEVICE_TEST(Traffic, DownTheColumnsOfAnOddRowIsPerfect, {.emulated = both({0})}) {
  const plans::Schedule schedule =
      schedule_for<Real>(device(), {.shape = {2, 1 << 17}},
                         "stages=6 lines=16 points=8 blocks=4, stages=5 lines=32 points=8 "
                         "blocks=4, stages=5 lines=32 points=8 blocks=4",
                         Kind::real_to_complex);
  const emulator::Traffic traffic = traffic_of<Real>(
      schedule.transform(), schedule.out_of_place.at(0).launches.at(1).passes.at(0));
  EXPECT_EQ(traffic.sector_bytes, traffic.requested_bytes);
}

DEVICE_TEST(Traffic, OfTheTextbookSchemeIsPerfect, {.emulated = both({20})}) {
  expect_perfect_traffic<Real>({.shape = {8, length()}}, {.max_high_stages = 1});
}

}  // namespace
}  // namespace stagefft::test

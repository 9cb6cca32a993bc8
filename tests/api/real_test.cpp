// What only real transforms have: half spectra, and arrays of two sizes and types.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <new>

#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

DEVICE_TEST(RealPlans, GiveNumpysValues, {.cpu = both({0}), .cuda = both({0})}) {
  Problem problem{.shape = {2, 4}, .axes = {0, 1}};
  Buffer<Real> image(device(), std::vector<Real>{2, 7, 1, 8, 3, 5, 9, 4});
  Buffer<Complex> spectrum(device(), 6);
  const Plan<Real, Complex> forward(device(), problem);
  forward.execute(image.data(), spectrum.data());
  // rfftn(image)
  const Values<Real> bins{{39, 0}, {-5, 0}, {-9, 0}, {-3, 0}, {7, 2}, {-15, 0}};
  EXPECT_LE(reference::relative_error(spectrum.to_host(), bins), tolerance<Real>(problem));

  problem.direction = Direction::inverse;
  spectrum.copy_from_host(Values<Real>{{1, 2}, {4, 8}, {3, 9}, {7, 5}, {6, 1}, {2, 3}});
  const Plan<Complex, Real> inverse(device(), problem);
  inverse.execute(spectrum.data(), image.data());
  // 8 * irfftn(spectrum), which is not Hermitian
  const Values<Real> pixels{33, -15, -7, 21, -9, -21, -1, 7};
  EXPECT_LE(reference::relative_error(image.to_host(), pixels), tolerance<Real>(problem));
}

/// Expects Im(DC) and Im(Nyquist) along the one axis to make no difference to any bit.
template <class Real>
void expect_imaginary_ends_ignored(const Device& device, const Problem& given) {
  constexpr Kind kind = Kind::complex_to_real;
  const std::size_t axis = reference::transformed_axis(given);
  const Layout dense = Layout::input(given, kind);
  const std::int64_t nyquist = (dense.shape()[axis] - 1) * dense.stride(axis);
  Values<Real> spectrum = noise<Real>(dense, 1);

  for (const Placement placement : placements(given, kind)) {
    const Problem problem = arranged(given, kind, placement);
    const Solver<Real> solver = pooled<Real>(device, problem, kind);
    const auto with_ends = [&](Real part) {
      dense.for_each_line(axis, [&, bins = spectrum.data()](std::int64_t offset) {
        bins[offset].imag(part);
        bins[offset + nyquist].imag(part);
      });
      return solve_unguarded(device, problem, placement, solver, spectrum);
    };
    const Values<Real> expected = with_ends(0);
    for (const Real part : {Real{100}, std::numeric_limits<Real>::quiet_NaN()}) {
      EXPECT_TRUE(same_bits(with_ends(part), expected)) << part << ", " << describe(placement);
    }
  }
}

DEVICE_TEST(NonHermitian, EndsOfRowsAreIgnored,
            of_kind(Kind::complex_to_real,
                    {.cpu = both(range(0, 20)),
                     .emulated = {.fp32 = {0, 1, 2, 8, 13, 16}, .fp64 = {10}},
                     .cuda = {.fp32 = range(0, 23), .fp64 = {1, 2, 5, 9, 12, 14, 16, 19}}})) {
  expect_imaginary_ends_ignored<Real>(device(), uneven_batch());
}

DEVICE_TEST(NonHermitian, EndsOfColumnsAreIgnored,
            of_kind(Kind::complex_to_real, everywhere({.fp32 = {4, 13}}))) {
  expect_imaginary_ends_ignored<Real>(device(), {.shape = {length(), 33}, .axes = {0}});
}

/// A read-only copy in host memory, with one of its ends against a page that cannot be read.
template <class Real>
std::shared_ptr<const Real> fenced(const std::vector<Real>& parts, bool at_end) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t room = ((parts.size() * sizeof(Real)) + page - 1) / page * page;
  const std::size_t bytes = room + (2 * page);
  void* const mapping = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> owner(mapping, [bytes](void* start) { munmap(start, bytes); });

  Real* const inside = static_cast<Real*>(mapping) + (page / sizeof(Real));
  Real* const copy = inside + (at_end ? (room / sizeof(Real)) - parts.size() : 0);
  EXPECT_EQ(mprotect(inside, room, PROT_READ | PROT_WRITE), 0);
  std::ranges::copy(parts, copy);
  EXPECT_EQ(mprotect(inside, room, PROT_READ), 0);
  return {owner, copy};
}

// Guard zones miss a read whose value is dropped, and a write that is undone; here either crashes.
// A GPU gets an allocation of the exact size, whose ends compute-sanitizer watches.
DEVICE_TEST(
    RealPlans, OnlyReadTheirInputAndNothingAroundIt,
    real_only({.cpu = both({0, 1, 2, 3, 5, 8, 13, 16}),
               .emulated = {.fp32 = {0, 1, 2, 8, 13, 16}, .fp64 = {10}},
               .cuda = {.fp32 = {0, 2, 8, 16}}}),
    images({.cpu = both({1, 4, 8}), .emulated = {.fp32 = {4, 8}}, .cuda = {.fp32 = {4, 9}}}),
    volumes({.cpu = both({3, 6}), .emulated = {.fp64 = {3}}, .cuda = {.fp32 = {6}}})) {
  const Problem problem = uneven_batch();
  const Layout layout = Layout::input(problem, kind());
  const Values<Real> input = noise<Real>(layout, 1);
  const std::vector<Real> parts = as_parts(layout, input);
  const Solver<Real> solver = pooled<Real>(device(), problem, kind());
  const auto check_from = [&](const Real* in) {
    GuardedArray<Real> out(device(), Layout::output(problem, kind()));
    solver(in, out.data());
    EXPECT_TRUE(is_transform_of(out.read(), input, problem, kind()));
  };
  if (target() == Target::cuda) {
    const Buffer<Real> exact(device(), parts);
    check_from(exact.data());
    EXPECT_TRUE(exact.to_host() == parts) << "the input was written";
  } else {
    for (const bool at_end : {false, true}) check_from(fenced(parts, at_end).get());
  }
}

}  // namespace
}  // namespace stagefft::test

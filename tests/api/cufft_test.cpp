// The library and cuFFT give the same answers, so that one can replace the other.

#include "reference/cufft.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "reference/cufft_layout.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

template <class Real, Kind kind>
Solver<Real> cufft_of_kind(const Problem& problem) {
  using Cufft = reference::Cufft<Real, kind>;
  return {kind, [cufft = std::make_shared<const Cufft>(problem)](const void* in, void* out) {
            cufft->execute(static_cast<typename Cufft::Source*>(const_cast<void*>(in)),
                           static_cast<typename Cufft::Out*>(out));
          }};
}

template <class Real>
Solver<Real> cufft(const Problem& problem, Kind kind) {
  if (kind == Kind::real_to_complex) return cufft_of_kind<Real, Kind::real_to_complex>(problem);
  if (kind == Kind::complex_to_real) return cufft_of_kind<Real, Kind::complex_to_real>(problem);
  return cufft_of_kind<Real, Kind::complex>(problem);
}

/// Noise, or for complex-to-real the spectrum of real noise, since cuFFT needs a Hermitian one.
template <class Real>
Values<Real> input_for(const Device& device, const Problem& problem, Kind kind) {
  const Problem dense{.shape = problem.shape, .axes = problem.axes};
  Values<Real> values = noise<Real>(Layout(problem.shape).size(), 1);
  if (kind != Kind::complex_to_real) return values;
  return solve_unguarded(device, dense, Placement::out_of_place,
                         pooled<Real>(device, dense, Kind::real_to_complex), values);
}

/// cuFFT runs out of place, and the library in place if it can.
template <class Real>
void expect_agreement(const Device& device, const Problem& problem, Kind kind) {
  const Values<Real> input = input_for<Real>(device, problem, kind);
  const Values<Real> theirs =
      solve_unguarded(device, problem, Placement::out_of_place, cufft<Real>(problem, kind), input);
  const Placement placement = placements(problem, kind).back();
  const Problem own = arranged(problem, kind, placement);
  const Values<Real> ours =
      solve_unguarded(device, own, placement, pooled<Real>(device, own, kind), input);
  // Both sides carry a transform's error.
  EXPECT_LE(reference::relative_error(ours, theirs), 2 * tolerance<Real>(problem))
      << describe(problem, kind);
}

// Past 2^22 points, the tests against FFTW are all out of place, and the complex ones forward.
DEVICE_TEST(AgreesWithCufft, OnRows, {.cuda = {.fp32 = range(1, 27), .fp64 = range(1, 24)}},
            real_only({.cuda = {.fp32 = {1, 6, 12, 15, 17, 20, 23, 26}, .fp64 = {9, 16, 24}}})) {
  const bool inverse = number() > 22 || number() % 2 == 1;
  Problem problem = batch(((1 << 22) / length()) + 1);
  problem.direction = inverse ? Direction::inverse : Direction::forward;
  expect_agreement<Real>(device(), arranged(problem, kind()), kind());
}

DEVICE_TEST(AgreesWithCufft, OnColumns,
            {.cuda = {.fp32 = {4, 10, 13, 16, 18, 20}, .fp64 = {8, 14, 18}}},
            real_only({.cuda = {.fp32 = {10, 16}}})) {
  expect_agreement<Real>(device(), arranged({.shape = {length(), 64}, .axes = {0}}, kind()),
                         kind());
}

// Batches larger than L2, and single transforms that are.
DEVICE_TEST(AgreesWithCufft, OverSeveralAxes, images({.cuda = {.fp32 = {6, 9, 12}, .fp64 = {12}}}),
            volumes({.cuda = {.fp32 = {5, 8}, .fp64 = {8}}})) {
  Problem problem = batch(((1 << 23) / points()) + 1);
  problem.direction = Direction::inverse;
  expect_agreement<Real>(device(), arranged(problem, kind()), kind());
}

/// Whether cuFFT sees the problem as a batch of several, over `rank` axes of more than one point.
bool suits_cufft(const Problem& problem, Kind kind, std::size_t rank) {
  try {
    const reference::CufftLayout layout = reference::cufft_layout(problem, kind);
    return layout.count > 1 && layout.lengths.size() == rank &&
           std::ranges::min(layout.lengths) > 1;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// The first of the seed's random problems that suits cuFFT once its scale and signs are dropped.
/// The seed fixes the rank and the placement, or most would have one axis and run in place.
Problem random_problem_for_cufft(std::uint64_t seed, Kind kind) {
  const ProblemLimits limits{.max_stages = 17,
                             .max_axes = 3,
                             .max_batch_axes = 2,
                             .max_points = 1 << 19,
                             .shared_inputs = false};
  for (std::uint64_t draw = seed << 32;; ++draw) {
    auto [problem, placement] = random_case(draw, limits, kind);
    if ((placement == Placement::in_place) != (seed % 4 == 0)) continue;
    problem.scale = 1;
    for (auto* strides : {&problem.in_strides, &problem.out_strides}) {
      for (std::int64_t& stride : *strides) stride = std::abs(stride);
    }
    if (suits_cufft(problem, kind, (seed % 3) + 1)) return problem;
  }
}

DEVICE_TEST(AgreesWithCufft, OnRandomLayouts,
            every_kind({.cuda = {.fp32 = range(0, 5), .fp64 = range(9, 11)}})) {
  expect_agreement<Real>(
      device(), random_problem_for_cufft(static_cast<std::uint64_t>(number()), kind()), kind());
}

}  // namespace
}  // namespace stagefft::test

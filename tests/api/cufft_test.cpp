// The library and cuFFT give the same answers, so that one can replace the other.

#include "reference/cufft.hpp"

#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/api/fixture.hpp"

namespace stagefft::test {
namespace {

/// cuFFT runs out of place, and then the library in place.
template <class Real>
void expect_agreement(const Device& device, const Problem& problem) {
  using Complex = std::complex<Real>;
  Buffer<Complex> ours(device, noise<Real>(reference::Layout(problem.shape).size(), 1));
  Buffer<Complex> theirs(device, ours.size());
  const reference::Cufft<Real> cufft(problem);
  cufft.execute(ours.data(), theirs.data());
  const Plan<Complex> plan(device, problem);
  plan.execute(ours.data(), ours.data());
  // Both sides carry a transform's error.
  EXPECT_LE(reference::relative_error(ours.to_host(), theirs.to_host()),
            2 * tolerance<Real>(problem))
      << describe(problem);
}

// Past 2^22 points, the tests against FFTW are all forward.
DEVICE_TEST(AgreesWithCufft, OnRows, {.cuda = {.fp32 = range(1, 27), .fp64 = range(1, 24)}}) {
  const bool inverse = number() > 22 || number() % 2 == 1;
  expect_agreement<Real>(device(),
                         {.shape = {((1 << 22) / length()) + 1, length()},
                          .direction = inverse ? Direction::inverse : Direction::forward});
}

DEVICE_TEST(AgreesWithCufft, OnColumns,
            {.cuda = {.fp32 = {4, 10, 13, 16, 18, 20}, .fp64 = {8, 14, 18}}}) {
  expect_agreement<Real>(device(), {.shape = {length(), 64}, .axes = {0}});
}

}  // namespace
}  // namespace stagefft::test

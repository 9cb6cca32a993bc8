// Sizes past the limits of 32-bit indices and of CUDA's grids. On a GPU each test needs up to 64
// GiB, so run them one at a time.

#include <numeric>
#include <random>

#include "reference/dft.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/api/sparse_array.hpp"

namespace stagefft::test {
namespace {

constexpr std::int64_t two_to_32 = std::int64_t{1} << 32;

template <class Real>
bool fits(Target target, const Device& device, const Problem& problem, Placement placement) {
  std::size_t elements = reference::Layout::input(problem).footprint();
  if (placement == Placement::out_of_place) {
    elements += reference::Layout::output(problem).footprint();
  }
  return has_room(target, (elements * sizeof(std::complex<Real>)) +
                              Plan<std::complex<Real>>(device, problem).workspace_bytes());
}

/// `check_rows` in place and then out of place, skipping from the first that does not fit.
template <class Real>
void check_rows_if_room(Target target, const Device& device, const Problem& problem,
                        const std::vector<std::int64_t>& rows) {
  for (const Placement placement : {Placement::in_place, Placement::out_of_place}) {
    if (!fits<Real>(target, device, problem, placement)) GTEST_SKIP() << "too little free memory";
    check_rows<Real>(target, device, problem, placement, rows);
  }
}

DEVICE_TEST(HugeBatch, PassesTwoTo32Elements, {.cuda = {.fp32 = {1, 12, 16}}}) {
  const std::int64_t last = two_to_32 / length();
  check_rows_if_room<Real>(target(), device(), {.shape = {last + 1, length()}, .scale = 0.3},
                           {0, (last / 2) - 1, last / 2, last - 1, last});
}

DEVICE_TEST(HugeBatch, PassesTheGridLimit, {.cuda = {.fp32 = {15}}}) {
  for (const std::int64_t count : {65535, 65536, 65537}) {
    check_rows_if_room<Real>(target(), device(), {.shape = {count, length()}},
                             {0, count - 2, count - 1});
  }
}

DEVICE_TEST(HugeStrides, BetweenRows, everywhere({.fp32 = {8, 16}})) {
  const std::vector<std::int64_t> strides{(two_to_32 / 2) + 16, 1};
  check_rows_if_room<Real>(target(), device(),
                           {.shape = {3, length()}, .in_strides = strides, .out_strides = strides},
                           {0, 1, 2});
}

DEVICE_TEST(HugeStrides, BetweenThePointsOfAColumn, everywhere({.fp32 = {4, 13}})) {
  const std::vector<std::int64_t> strides{(two_to_32 / (length() - 1)) + 1, 1};
  std::vector<std::int64_t> rows(static_cast<std::size_t>(length()));
  std::iota(rows.begin(), rows.end(), 0);
  check_rows_if_room<Real>(
      target(), device(),
      {.shape = {length(), 33}, .axes = {0}, .in_strides = strides, .out_strides = strides}, rows);
}

/// The starts of `count` runs of `run` points: one at each end, and the rest spread at random.
std::vector<std::int64_t> spread(std::int64_t length, std::int64_t count, std::int64_t run) {
  std::mt19937 engine(1);
  const std::int64_t part = length / count;
  std::vector<std::int64_t> starts{0, length - run};
  for (std::int64_t index = 1; index < count - 1; ++index) {
    starts.push_back((index * part) + (static_cast<std::int64_t>(engine()) % (part - run)));
  }
  return starts;
}

// A few impulses have a transform that can be summed directly at any bin.
DEVICE_TEST(HugeLength, TransformsImpulses,
            {.cpu = {.fp32 = {24}, .fp64 = {23}},
             .cuda = {.fp32 = {28, 29, 30}, .fp64 = range(25, 30)}}) {
  const Problem problem{.shape = {length()},
                        .direction = number() % 2 == 0 ? Direction::forward : Direction::inverse};
  if (!fits<Real>(target(), device(), problem, Placement::out_of_place)) {
    GTEST_SKIP() << "too little free memory";
  }
  constexpr int run = 16;
  const std::vector<std::int64_t> points = spread(length(), 32, 1);
  const std::vector<std::int64_t> first_bins = spread(length(), 256, run);
  const Values<Real> heights = noise<Real>(points.size(), 1);

  Values<long double> expected;
  for (const std::int64_t first : first_bins) {
    for (std::int64_t bin = first; bin < first + run; ++bin) {
      reference::LongComplex& sum = expected.emplace_back();
      for (std::size_t index = 0; index < points.size(); ++index) {
        sum += reference::LongComplex(heights[index]) *
               reference::root_of_unity(bin * points[index], length(), problem.direction);
      }
    }
  }

  SparseArray<Real> in(target(), device(), static_cast<std::size_t>(length()));
  SparseArray<Real> out(target(), device(), static_cast<std::size_t>(length()));
  for (std::size_t index = 0; index < points.size(); ++index) {
    in.write(points[index], std::span(heights).subspan(index, 1));
  }
  const Plan<Complex> plan(device(), problem);
  for (SparseArray<Real>* result : {&out, &in}) {
    plan.execute(in.data(), result->data());
    Values<Real> actual;
    for (const std::int64_t first : first_bins) result->read(first, run, actual);
    EXPECT_LE(reference::relative_error(actual, expected), tolerance<Real>(problem))
        << (result == &in ? "in place" : "out of place");
  }
}

}  // namespace
}  // namespace stagefft::test

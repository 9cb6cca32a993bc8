// Sizes past the limits of 32-bit indices and of CUDA's grids. On a GPU each test needs up to 64
// GiB, so run them one at a time.

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include <sys/mman.h>
#include <unistd.h>

#include "reference/dft.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/sparse_array.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

constexpr std::int64_t two_to_32 = std::int64_t{1} << 32;

template <class Real>
bool fits(Target target, const Device& device, const Problem& problem, Kind kind,
          Placement placement) {
  std::size_t elements = size_for(Layout::input(problem, kind));
  if (placement == Placement::out_of_place) elements += size_for(Layout::output(problem, kind));
  return has_room(target, (elements * sizeof(std::complex<Real>)) +
                              plan_of<Real>(device, problem, kind).workspace_bytes());
}

/// `check_rows` in place and then out of place, skipping from the first that does not fit.
template <class Real>
void check_rows_if_room(Target target, const Device& device, const Problem& problem, Kind kind,
                        const std::vector<std::int64_t>& rows) {
  std::vector<Placement> smallest_first = placements(problem, kind);
  std::ranges::reverse(smallest_first);
  for (const Placement placement : smallest_first) {
    if (!fits<Real>(target, device, arranged(problem, kind, placement), kind, placement)) {
      GTEST_SKIP() << "too little free memory";
    }
    check_rows<Real>(target, device, problem, kind, placement, rows);
  }
}

/// The first row, and those on both sides of 2^31 and 2^32 elements in any array of the problem.
std::vector<std::int64_t> rows_at_32_bit_limits(const Problem& problem, Kind kind) {
  std::set<std::int64_t> rows{0};
  for (const Problem& own : {problem, padded(problem, kind)}) {
    for (const Layout& side : {Layout::input(own, kind), Layout::output(own, kind)}) {
      for (const std::int64_t limit : {two_to_32 / 2, two_to_32}) {
        const std::int64_t last_below = (limit - 1) / side.stride(0);
        rows.insert({last_below, last_below + 1});
      }
    }
  }
  return {rows.begin(), rows.end()};
}

DEVICE_TEST(HugeBatch, PassesTwoTo32Elements, {.cuda = {.fp32 = {1, 12, 16}}},
            real_only({.cuda = {.fp32 = {1, 12, 18}}}), images({.cuda = {.fp32 = {4, 9}}})) {
  const std::vector<std::int64_t> rows = rows_at_32_bit_limits(batch(1), kind());
  Problem problem = batch(rows.back() + 1);
  problem.scale = 0.3;
  check_rows_if_room<Real>(target(), device(), problem, kind(), rows);
}

// In place, rows of zeros stay so. Those that are not checked can therefore share their memory.
DEVICE_TEST(HugeBatch, PassesTwoTo32ElementsInLittleMemory, {.cpu = {.fp32 = {12}}}) {
  constexpr std::int64_t window_rows = 64;
  const std::vector<std::int64_t> rows = rows_at_32_bit_limits(batch(1), kind());
  const std::int64_t count = rows.back() + 1;
  SparseArray<Real> data(target(), device(), static_cast<std::size_t>(count * length()));

  const std::size_t bytes = static_cast<std::size_t>(window_rows * length()) * sizeof(Complex);
  const int zeros = memfd_create("zeros", 0);
  ASSERT_EQ(ftruncate(zeros, static_cast<off_t>(bytes)), 0);
  for (std::int64_t first = 0; first < count; first += window_rows) {
    if (*std::ranges::lower_bound(rows, first) < first + window_rows) continue;
    ASSERT_NE(mmap(data.data() + (first * length()), bytes, PROT_READ | PROT_WRITE,
                   MAP_FIXED | MAP_SHARED | MAP_POPULATE, zeros, 0),
              MAP_FAILED);
  }
  close(zeros);

  const Values<Real> input = noise<Real>(static_cast<std::size_t>(length()), 1);
  for (const std::int64_t row : rows) data.write(row * length(), input);
  Plan<Complex>(device(), {.shape = {count, length()}, .scale = 0.3})
      .execute(data.data(), data.data());
  for (const std::int64_t row : rows) {
    Values<Real> output;
    data.read(row * length(), input.size(), output);
    EXPECT_TRUE(is_transform_of(output, input, {.shape = {length()}, .scale = 0.3}))
        << "row " << row;
  }
}

DEVICE_TEST(HugeBatch, PassesTheGridLimit, every_kind({.cuda = {.fp32 = {15}}})) {
  for (const std::int64_t count : {65535, 65536, 65537}) {
    check_rows_if_room<Real>(target(), device(), batch(count), kind(), {0, count - 2, count - 1});
  }
}

DEVICE_TEST(
    HugeStrides, BetweenRows, every_kind(everywhere({.fp32 = {8, 16}})),
    images({.cpu = {.fp32 = {4, 9}}, .emulated = {.fp32 = {4}}, .cuda = {.fp32 = {4, 9}}})) {
  const Problem near = padded(batch(3), kind());
  std::vector<std::int64_t> strides =
      kind() == Kind::real_to_complex ? near.out_strides : near.in_strides;
  strides[0] = (two_to_32 / 2) + 16;
  check_rows_if_room<Real>(target(), device(), sharing_memory(near, kind(), strides), kind(),
                           {0, 1, 2});
}

/// Checks a matrix whose last row starts past 2^32 elements, unless its first axis is halved.
template <class Real>
void check_distant_rows(Target target, const Device& device, Problem problem, Kind kind) {
  problem.in_strides = {(two_to_32 / (problem.shape[0] - 1)) + 1, 1};
  problem.out_strides = problem.in_strides;
  std::vector<std::int64_t> rows(static_cast<std::size_t>(problem.shape[0]));
  std::iota(rows.begin(), rows.end(), 0);
  check_rows_if_room<Real>(target, device, problem, kind, rows);
}

DEVICE_TEST(HugeStrides, BetweenThePointsOfAColumn, every_kind(everywhere({.fp32 = {4, 13}}))) {
  check_distant_rows<Real>(target(), device(), {.shape = {length(), 33}, .axes = {0}}, kind());
}

DEVICE_TEST(HugeStrides, BetweenTheRowsOfAnImage,
            every_kind({.cpu = {.fp32 = {4, 9}}, .cuda = {.fp32 = {4, 9}}})) {
  check_distant_rows<Real>(target(), device(), {.shape = {length(), length()}, .axes = {0, 1}},
                           kind());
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

/// One output of a transform whose input is zero apart from `heights` at `places`.
template <class Real>
reference::LongComplex sum_impulses(const Problem& problem, Kind kind,
                                    const std::vector<std::int64_t>& places,
                                    const Values<Real>& heights, std::int64_t output) {
  const std::int64_t length = problem.shape[0];
  reference::LongComplex sum;
  for (std::size_t index = 0; index < places.size(); ++index) {
    const reference::LongComplex term =
        reference::LongComplex(heights[index]) *
        reference::root_of_unity(output * places[index], length, problem.direction);
    // Each bin of a half spectrum, apart from DC and Nyquist, stands for its conjugate too.
    const int copies = 2 * places[index] % length == 0 ? 1 : 2;
    sum += kind == Kind::complex_to_real ? copies * term.real() : term;
  }
  return sum;
}

// A few impulses have a transform that can be summed directly at any bin.
DEVICE_TEST(HugeLength, TransformsImpulses,
            every_kind({.cpu = {.fp32 = {24}, .fp64 = {23}},
                        .cuda = {.fp32 = {28, 29, 30}, .fp64 = range(25, 30)}}),
            {.cpu = {.fp32 = {27}}}) {
  const Problem problem =
      arranged({.shape = {length()},
                .direction = number() % 2 == 0 ? Direction::forward : Direction::inverse},
               kind());
  if (!fits<Real>(target(), device(), problem, kind(), Placement::out_of_place)) {
    GTEST_SKIP() << "too little free memory";
  }
  const Layout in_layout = Layout::input(problem, kind());
  const Layout out_layout = Layout::output(problem, kind());
  constexpr int run = 16;
  const std::vector<std::int64_t> places = spread(in_layout.shape()[0], 32, 1);
  const std::vector<std::int64_t> first_bins = spread(out_layout.shape()[0], 256, run);
  const Values<Real> heights = noise<Real>(Layout({std::ssize(places)}, {}, in_layout.domain()), 1);

  Values<long double> expected;
  for (const std::int64_t first : first_bins) {
    for (std::int64_t bin = first; bin < first + run; ++bin) {
      expected.push_back(sum_impulses(problem, kind(), places, heights, bin));
    }
  }

  SparseArray<Real> in(target(), device(), std::max(size_for(in_layout), size_for(out_layout)));
  SparseArray<Real> out(target(), device(), size_for(out_layout));
  for (std::size_t index = 0; index < places.size(); ++index) {
    in.write(places[index], Layout({1}, {}, in_layout.domain()), {heights[index]});
  }
  const Solver<Real> solver = pooled<Real>(device(), problem, kind());
  for (SparseArray<Real>* result : {&out, &in}) {
    solver(in.data(), result->data());
    Values<Real> actual;
    for (const std::int64_t first : first_bins) {
      result->read(first, Layout({run}, {}, out_layout.domain()), actual);
    }
    EXPECT_LE(reference::relative_error(actual, expected), tolerance<Real>(problem))
        << (result == &in ? "in place" : "out of place");
  }
}

}  // namespace
}  // namespace stagefft::test

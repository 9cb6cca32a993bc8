// Any axis and any strides: the layouts that users meet, and seeded random ones.

#include <algorithm>

#include "reference/dft.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

Cases recipe_cases() {
  return {.cpu = short_and_long(),
          .emulated = {.fp32 = {8}, .fp64 = {15}},
          .cuda = {.fp32 = {8, 16}, .fp64 = {15}}};
}

Cases real_recipe_cases() {
  return real_only({.cpu = short_and_long(), .cuda = {.fp32 = {8, 16}}});
}

DEVICE_TEST(Layouts, OverlappingFrames, recipe_cases(), real_recipe_cases()) {
  check<Real>({.shape = {7, length()}, .in_strides = {length() / 4, 1}});
}

DEVICE_TEST(Layouts, OneRowBroadcast, recipe_cases(), real_recipe_cases()) {
  check<Real>({.shape = {5, length()}, .in_strides = {0, 1}});
}

DEVICE_TEST(Layouts, Reversed, recipe_cases(), real_recipe_cases()) {
  const std::vector<std::int64_t> strides{-length(), -1};
  check<Real>({.shape = {5, length()}, .in_strides = strides, .out_strides = strides});
}

DEVICE_TEST(Layouts, RowsToColumns, recipe_cases(), real_recipe_cases()) {
  check<Real>({.shape = {9, length()}, .out_strides = {1, 9}});
}

DEVICE_TEST(Layouts, ColumnsToRows, recipe_cases(), real_recipe_cases()) {
  check<Real>({.shape = {9, length()}, .in_strides = {1, 9}});
}

DEVICE_TEST(Layouts, EachAxisOfACube, everywhere({.fp32 = {0, 1, 2}}),
            real_only({.cpu = {.fp32 = {0, 1, 2}}, .cuda = {.fp32 = {1}}})) {
  const std::int64_t side = target() == Target::emulated ? 64 : 128;
  check<Real>({.shape = {side, side, side}, .axes = {number()}});
}

DEVICE_TEST(Layouts, AWideOddMiddleAxis, {.cpu = once(), .cuda = once()}) {
  const Problem wide{.shape = {16, 256, 8001}, .axes = {1}};
  EXPECT_TRUE(matches_fftw(device(), wide, Placement::in_place, planned<Real>(device(), wide)));
}

// Padding keeps any two of them from merging.
DEVICE_TEST(Layouts, TwelveBatchAxes, everywhere({.fp32 = {4}}),
            real_only({.cpu = {.fp32 = {4}}, .cuda = {.fp32 = {4}}})) {
  Problem problem{.shape = {length()}, .axes = {0}, .in_strides = {1}};
  for (int axis = 0; axis < 12; ++axis) {
    problem.in_strides.push_back((problem.in_strides.back() * problem.shape.back()) + 1);
    problem.shape.push_back(2);
  }
  problem.out_strides = problem.in_strides;
  check<Real>(problem);
}

DEVICE_TEST(Layouts, IgnoreTheStridesOfAxesOfSizeOne, every_kind(everywhere({.fp32 = {8}}))) {
  Problem problem = padded(arranged({.shape = {1, 3, 1, length()}}, kind()), kind());
  problem.in_strides[0] = -5;
  problem.in_strides[2] = 1;
  problem.out_strides[0] = 0;
  problem.out_strides[2] = 7;
  EXPECT_TRUE(matches_fftw(device(), problem, Placement::in_place,
                           planned<Real>(device(), problem, kind())));
}

/// Row-major, with `gap` unused elements after each innermost row.
std::vector<std::int64_t> strides_with_gap(const Layout& side, std::int64_t gap) {
  std::vector<std::int64_t> shape = side.shape();
  shape.back() += gap;
  return Layout(shape).strides();
}

// An odd element rules out wide accesses: in fp32, a complex one lies at 8 mod 16 bytes and a real
// one at 4 mod 8.
DEVICE_TEST(Layouts, AlignmentDoesNotChangeTheBits, everywhere(short_and_long()),
            real_only({.cpu = both({1, 2, 8, 16}),
                       .emulated = {.fp32 = {8, 16}},
                       .cuda = {.fp32 = {2, 8, 14, 16}, .fp64 = {8, 16}}}),
            images({.cpu = both({4, 8}), .cuda = {.fp32 = {4, 9}}})) {
  const Problem dense = batch(3);
  const Values<Real> input = noise<Real>(Layout::input(dense, kind()), 1);
  const auto transform = [&](std::int64_t gap, std::size_t in_offset, std::size_t out_offset) {
    Problem problem = dense;
    problem.in_strides = strides_with_gap(Layout::input(dense, kind()), gap);
    problem.out_strides = strides_with_gap(Layout::output(dense, kind()), gap);
    GuardedArray<Real> in(device(), Layout::input(problem, kind()), input, in_offset);
    GuardedArray<Real> out(device(), Layout::output(problem, kind()), {}, out_offset);
    pooled<Real>(device(), problem, kind())(in.data(), out.data());
    return out.read();
  };
  const Values<Real> aligned = transform(0, 0, 0);
  EXPECT_TRUE(is_transform_of(aligned, input, dense, kind()));
  EXPECT_TRUE(same_bits(transform(0, 1, 0), aligned));
  EXPECT_TRUE(same_bits(transform(0, 0, 1), aligned));
  EXPECT_TRUE(same_bits(transform(1, 0, 0), aligned));
}

template <class Real>
void check_random_case(const Device& device, int seed, int max_axes, Kind kind) {
  const auto [problem, placement] =
      random_case(static_cast<std::uint64_t>(seed),
                  {.max_stages = 17, .max_axes = max_axes, .max_points = 1 << 19}, kind);
  EXPECT_TRUE(matches_fftw(device, problem, placement, planned<Real>(device, problem, kind)));
}

DEVICE_TEST(RandomLayouts, MatchFftw,
            {.cpu = {.fp32 = range(0, 199), .fp64 = range(200, 399)},
             .emulated = {.fp32 = range(0, 11), .fp64 = range(200, 207)},
             .cuda = {.fp32 = range(0, 47), .fp64 = range(200, 231)}},
            real_only({.cpu = {.fp32 = range(0, 99), .fp64 = range(200, 249)},
                       .emulated = {.fp32 = {0}},
                       .cuda = {.fp32 = range(0, 7), .fp64 = range(200, 203)}})) {
  check_random_case<Real>(device(), number(), 1, kind());
}

DEVICE_TEST(RandomLayouts, MatchFftwOverSeveralAxes,
            every_kind({.cpu = {.fp32 = range(500, 599), .fp64 = range(600, 649)},
                        .emulated = {.fp64 = {600}},
                        .cuda = {.fp32 = range(500, 509), .fp64 = range(600, 604)}})) {
  check_random_case<Real>(device(), number(), 4, kind());
}

/// Checks a plan with no other FFT. A linear map that turns an impulse into a constant, and a delay
/// into a phase ramp, is the DFT.
template <class Real>
class Identities {
 public:
  Identities(const Device& device, const RandomCase& drawn)
      : device_(device),
        problem_(drawn.problem),
        placement_(drawn.placement),
        solver_(planned<Real>(device, problem_)),
        size_(Layout(problem_.shape).size()),
        length_(static_cast<std::size_t>(reference::transform_length(problem_))),
        step_(static_cast<std::size_t>(
            Layout(problem_.shape).stride(reference::transformed_axis(problem_)))) {}

  void expect_linearity() const {
    const Values<Real> first = noise<Real>(size_, 1);
    const Values<Real> second = noise<Real>(size_, 2);
    const auto combine = [&](const Values<Real>& left, const Values<Real>& right) {
      return generate([&](std::size_t index) {
        return left[index] + (std::complex<Real>(0, 2) * right[index]);
      });
    };
    expect_close("linearity", transform(combine(first, second)),
                 combine(transform(first), transform(second)));
  }

  /// Each transform's impulse has a height of its own, so that none can stand in for another.
  void expect_impulse_response() const {
    const Values<Real> heights = noise<Real>(size_, 3);
    const Values<Real> impulses = generate([&](std::size_t index) {
      return point(index) == 0 ? heights[index] : std::complex<Real>();
    });
    expect_close("impulse", transform(impulses), generate([&](std::size_t index) {
                   return heights[with_point(index, 0)] * static_cast<Real>(problem_.scale);
                 }));
  }

  void expect_shift() const {
    const Values<Real> signal = noise<Real>(size_, 4);
    const Values<Real> spectrum = transform(signal);
    const Values<Real> delayed = generate([&](std::size_t index) {
      return signal[with_point(index, (point(index) + length_ - 1) % length_)];
    });
    expect_close("shift", transform(delayed), generate([&](std::size_t index) {
                   return reference::LongComplex(spectrum[index]) *
                          reference::root_of_unity(static_cast<std::int64_t>(point(index)),
                                                   static_cast<std::int64_t>(length_),
                                                   problem_.direction);
                 }));
  }

 private:
  /// A dense index's place along the transformed axis, and the index at another place.
  [[nodiscard]] std::size_t point(std::size_t index) const { return index / step_ % length_; }
  [[nodiscard]] std::size_t with_point(std::size_t index, std::size_t place) const {
    return index - (point(index) * step_) + (place * step_);
  }

  [[nodiscard]] Values<Real> generate(const auto& element) const {
    Values<Real> values(size_);
    for (std::size_t index = 0; index < size_; ++index) {
      values[index] = static_cast<std::complex<Real>>(element(index));
    }
    return values;
  }

  [[nodiscard]] Values<Real> transform(const Values<Real>& input) const {
    return solve(device_, problem_, placement_, solver_, input);
  }

  /// Both sides carry a transform's error.
  void expect_close(const char* identity, const Values<Real>& left,
                    const Values<Real>& right) const {
    EXPECT_LE(reference::relative_error(left, right), 2 * tolerance<Real>(problem_))
        << identity << " fails for " << describe(problem_);
  }

  Device device_;
  Problem problem_;
  Placement placement_;
  Solver<Real> solver_;
  std::size_t size_;
  std::size_t length_;
  std::size_t step_;
};

DEVICE_TEST(RandomLayouts, ObeyLinearityImpulseAndShift,
            {.cpu = {.fp32 = range(400, 449), .fp64 = range(450, 499)},
             .emulated = {.fp32 = range(400, 405), .fp64 = range(450, 453)},
             .cuda = {.fp32 = range(400, 419), .fp64 = range(450, 465)}}) {
  const Identities<Real> identities(
      device(), random_case(static_cast<std::uint64_t>(number()), {.shared_inputs = false}));
  identities.expect_linearity();
  identities.expect_impulse_response();
  identities.expect_shift();
}

}  // namespace
}  // namespace stagefft::test

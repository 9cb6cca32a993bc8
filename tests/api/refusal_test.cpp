// Bad input throws an Error that names the field, its value and the rule, and nothing is written.

#include <algorithm>
#include <limits>
#include <utility>

#include "reference/layout.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;
using Limits = std::numeric_limits<std::int64_t>;

template <class In, class Out, class PlanIn = std::complex<float>, class PlanOut = PlanIn>
concept PlanExecutes =
    requires(const Plan<PlanIn, PlanOut>& plan, In in, Out out) { plan.execute(in, out); };

static_assert(PlanExecutes<const std::complex<float>*, std::complex<float>*>);
static_assert(!PlanExecutes<std::complex<float>*, const std::complex<float>*>);
static_assert(!PlanExecutes<std::complex<double>*, std::complex<float>*>);
static_assert(!PlanExecutes<std::complex<float>*, std::complex<double>*>);
static_assert(!PlanExecutes<std::complex<float>*, std::complex<float>*, std::complex<double>>);
static_assert(!PlanExecutes<float*, float*>);
static_assert(!PlanExecutes<double*, double*>);
static_assert(!PlanExecutes<void*, void*>);

static_assert(PlanExecutes<const float*, std::complex<float>*, float, std::complex<float>>);
static_assert(!PlanExecutes<double*, std::complex<float>*, float, std::complex<float>>);
static_assert(
    !PlanExecutes<std::complex<float>*, std::complex<float>*, float, std::complex<float>>);
static_assert(PlanExecutes<const std::complex<float>*, float*, std::complex<float>, float>);
static_assert(!PlanExecutes<std::complex<float>*, const float*, std::complex<float>, float>);
static_assert(!PlanExecutes<float*, std::complex<float>*, std::complex<float>, float>);

struct BadProblem {
  Problem problem;
  std::vector<std::string> phrases;
};

template <class Real>
void expect_refusals(const Device& device, Kind kind, const std::vector<BadProblem>& problems) {
  for (const BadProblem& bad : problems) {
    EXPECT_TRUE(
        refuses([&] { plan_of<Real>(device, arranged(bad.problem, kind), kind); }, bad.phrases))
        << describe(bad.problem, kind);
  }
}

DEVICE_TEST(Refuses, BadSizes, every_kind(everywhere(both({0})))) {
  constexpr std::int64_t giga = 1 << 30;
  expect_refusals<Real>(
      device(), kind(),
      {{{.shape = {}}, {"shape is empty"}},
       {{.shape = {4, 0}}, {"shape[1] is 0", "from 1 to 2^30"}},
       {{.shape = {4, -1}}, {"shape[1] is -1", "from 1 to 2^30"}},
       {{.shape = {0, 8}, .axes = {0, 1}}, {"shape[0] is 0", "from 1 to 2^30"}},
       {{.shape = {giga, giga}, .axes = {0, 1}}, {"overflows"}},
       {{.shape = {0, giga + 1}}, {"shape[1] is 1073741825"}},
       {{.shape = {2 * giga}}, {"shape[0] is 2147483648", "2^30"}},
       {{.shape = {Limits::min()}}, {"shape[0] is -9223372036854775808"}},
       {{.shape = {-2, 8}}, {"shape[0] is -2", "negative"}},
       {{.shape = {Limits::max(), 2}}, {"9223372036854775807", "overflows"}},
       {{.shape = {giga, 16, giga}}, {"{1073741824, 16, 1073741824}", "overflows"}}});
}

DEVICE_TEST(Refuses, BadAxes, every_kind(everywhere(once()))) {
  expect_refusals<Real>(
      device(), kind(),
      {{{.shape = {4, 8}, .axes = {2}}, {"axes holds 2", "0 to 1"}},
       {{.shape = {4, 8}, .axes = {-3}}, {"axes holds -3", "-2 to -1"}},
       {{.shape = {4, 8}, .axes = {1, -1}}, {"{1, -1}", "axis 1 only once"}},
       {{.shape = {4, 8}, .axes = {0, 2}}, {"axes holds 2", "0 to 1"}},
       {{.shape = {4, 8}, .axes = {1, 1}}, {"{1, 1}", "only once"}},
       {{.shape = {4, 8}, .axes = {0, 1, 0}}, {"{0, 1, 0}", "axis 0 only once"}}});
}

DEVICE_TEST(Refuses, BadStrides, every_kind(everywhere(once()))) {
  const std::int64_t row = kind() == Kind::real_to_complex ? 5 : 8;
  const std::string room = "at least " + std::to_string(row);
  expect_refusals<Real>(
      device(), kind(),
      {{{.shape = {4, 8}, .in_strides = {1}}, {"in_strides is {1}", "each axis"}},
       {{.shape = {4, 8}, .out_strides = {8, 1, 1}}, {"out_strides is {8, 1, 1}", "each axis"}},
       {{.shape = {4, 8}, .in_strides = {Limits::max(), 1}}, {"in_strides", "overflows"}},
       {{.shape = {4, 8}, .out_strides = {8, Limits::min()}}, {"out_strides", "overflows"}},
       {{.shape = {4, 8}, .out_strides = {0, 1}}, {"out_strides {0, 1}", "collide"}},
       {{.shape = {4, 8}, .out_strides = {8, 0}}, {"out_strides {8, 0}", "collide"}},
       {{.shape = {4, 8}, .out_strides = {row - 1, 1}}, {"out_strides[0]", room}},
       {{.shape = {4, 8}, .out_strides = {1 - row, 1}}, {"out_strides[0]", room}},
       {{.shape = {2, 4}, .out_strides = {3, 2}}, {"out_strides {3, 2}", "do not nest"}}});
}

DEVICE_TEST(Refuses, BadScalesDirectionsAndCaps, everywhere(once())) {
  using Doubles = std::numeric_limits<double>;
  expect_refusals<Real>(
      device(), kind(),
      {{{.shape = {8}, .scale = Doubles::quiet_NaN()}, {"scale is nan", "finite"}},
       {{.shape = {8}, .scale = -Doubles::infinity()}, {"scale is -inf", "finite"}},
       {{.shape = {8}, .scale = 1e60}, {"scale is 1e+60", "fp32"}},
       {{.shape = {8}, .scale = 1e-60}, {"scale is 1e-60", "fp32"}},
       {{.shape = {8}, .direction = Direction{7}}, {"direction is 7"}}});
  EXPECT_TRUE(refuses([&] { Plan<Complex>(device(), {.shape = {8}}, {.max_pass_stages = 0}); },
                      {"max_pass_stages is 0", "at least 1"}));
  EXPECT_TRUE(refuses([&] { Plan<Complex>(device(), {.shape = {8}}, {.max_high_stages = -1}); },
                      {"max_high_stages is -1", "at least 1"}));
}

DEVICE_TEST(Refuses, ARealTransformInTheWrongDirection, everywhere(both({0}))) {
  EXPECT_TRUE(refuses(
      [&] { Plan<Real, Complex>(device(), {.shape = {8}, .direction = Direction::inverse}); },
      {"direction is inverse", "real-to-complex", "Direction::forward"}));
  EXPECT_TRUE(refuses([&] { Plan<Complex, Real>(device(), {.shape = {8}}); },
                      {"direction is forward", "complex-to-real", "Direction::inverse"}));
}

/// Noise with room for several arrays of 4 rows of 256 points. Expects to end unchanged.
template <class Real>
class Arena {
 public:
  static constexpr std::int64_t size = 4096;

  explicit Arena(const Device& device) : array_(device, Layout({size}), noise<Real>(size, 1)) {}
  ~Arena() { EXPECT_TRUE(array_.untouched()); }

  [[nodiscard]] std::complex<Real>* at(std::int64_t element, int extra_bytes = 0) {
    return reinterpret_cast<std::complex<Real>*>(
        reinterpret_cast<std::byte*>(array_.data() + element) + extra_bytes);
  }

 private:
  GuardedArray<Real> array_;
};

DEVICE_TEST(Refuses, NullPointers, every_kind(everywhere(both({8})))) {
  const Solver<Real> run = pooled<Real>(device(), batch(4), kind());
  Arena<Real> arena(device());
  EXPECT_TRUE(refuses([&] { run(nullptr, arena.at(0)); }, {"in is a null pointer"}));
  EXPECT_TRUE(refuses([&] { run(arena.at(0), nullptr); }, {"out is a null pointer"}));
  EXPECT_TRUE(refuses([&] { run(nullptr, nullptr); }, {"in is a null pointer"}));
}

DEVICE_TEST(Refuses, MisalignedPointers, every_kind(everywhere(both({8})))) {
  const Solver<Real> run = pooled<Real>(device(), padded(batch(4), kind()), kind());
  Arena<Real> arena(device());
  const auto alignment = [&](bool real) -> int {
    return real || device().is_cpu() ? sizeof(Real) : sizeof(Complex);
  };
  const auto rule = [](int bytes) { return "aligned to " + std::to_string(bytes) + " bytes"; };
  const int in = alignment(kind() == Kind::real_to_complex);
  const int out = alignment(kind() == Kind::complex_to_real);
  EXPECT_TRUE(refuses([&] { run(arena.at(0, in / 2), arena.at(2048)); }, {"in is", rule(in)}));
  EXPECT_TRUE(refuses([&] { run(arena.at(0), arena.at(2048, out / 2)); }, {"out is", rule(out)}));
  // In place, real data shares its address with complex data.
  const int shared = alignment(false);
  Complex* const data = arena.at(0, shared / 2);
  EXPECT_TRUE(refuses([&] { run(data, data); }, {in == shared ? "in is" : "out is", rule(shared)}));
}

/// The complex elements that take as much memory as the layout.
std::int64_t complex_span(const Layout& layout) {
  return static_cast<std::int64_t>(span_in_parts(layout) / 2);
}

DEVICE_TEST(Refuses, ArraysThatOverlap, every_kind(everywhere(both({8}))),
            images(everywhere({.fp32 = {4}}))) {
  Problem problem = batch(4);
  const Layout input = Layout::input(problem, kind());
  const std::int64_t in_span = complex_span(input);
  const std::int64_t out_span = complex_span(Layout::output(problem, kind()));
  const Solver<Real> run = pooled<Real>(device(), problem, kind());
  Arena<Real> arena(device());
  for (const std::int64_t distance :
       std::vector<std::int64_t>{1, -1, 256, in_span - 1, 1 - out_span}) {
    EXPECT_TRUE(refuses([&] { run(arena.at(1536), arena.at(1536 + distance)); },
                        {"in (", "out (", "overlap"}))
        << distance;
  }

  // Only the input's last row reaches the output.
  problem.in_strides = input.strides();
  problem.in_strides[0] *= -1;
  const Solver<Real> upward = pooled<Real>(device(), problem, kind());
  EXPECT_TRUE(refuses([&] { upward(arena.at(out_span - 1 + (in_span / 4 * 3)), arena.at(0)); },
                      {"overlap"}));
}

DEVICE_TEST(Refuses, RunningInPlaceBetweenLayouts, everywhere(once())) {
  const Plan<Complex> plan(device(), {.shape = {4, 256}, .out_strides = {272, 1}});
  Arena<Real> arena(device());
  EXPECT_TRUE(refuses([&] { plan.execute(arena.at(0), arena.at(0)); }, {"in == out", "strides"}));
}

DEVICE_TEST(Refuses, RunningInPlaceWithoutPaddedRows, real_only(everywhere(once()))) {
  const bool forward = kind() == Kind::real_to_complex;
  const std::string real = forward ? "in_strides" : "out_strides";
  const std::string spectrum = forward ? "out_strides" : "in_strides";
  // As for real-to-complex. The other kind swaps the strides.
  std::vector<BadProblem> problems{
      {{.shape = {4, 256}}, {real + "[0] is 256", "must be 258", "twice " + spectrum + "[0]"}},
      {{.shape = {4, 256}, .in_strides = {260, 1}}, {real + "[0] is 260", "must be 258"}},
      {{.shape = {4, 256}, .in_strides = {258, 1}, .out_strides = {130, 1}}, {"must be 260"}},
      {{.shape = {4, 1}}, {real + "[0] is 1", "must be 2"}},
      {{.shape = {3, 16, 16}, .axes = {1, 2}}, {real + "[1] is 16", "must be 18"}},
      {{.shape = {3, 16, 16}, .axes = {1, 2}, .in_strides = {300, 18, 1}},
       {real + "[0] is 300", "must be 288"}},
      {{.shape = {16, 16}, .axes = {1, 0}}, {real + "[0] is 16", "stride of 1"}},
      {{.shape = {256}, .out_strides = {2}}, {spectrum + "[0] is 2", "stride of 1"}}};
  if (!forward) {  // only an input's rows may overlap
    problems.push_back({{.shape = {4, 256}, .in_strides = {256, 1}, .out_strides = {128, 1}},
                        {"in_strides {128, 1} do not nest", "at least 129"}});
  }

  Arena<Real> arena(device());
  for (BadProblem& bad : problems) {
    if (!forward) std::swap(bad.problem.in_strides, bad.problem.out_strides);
    bad.phrases.emplace_back("in == out");
    const Solver<Real> run = pooled<Real>(device(), arranged(bad.problem, kind()), kind());
    EXPECT_TRUE(refuses([&] { run(arena.at(0), arena.at(0)); }, bad.phrases))
        << describe(bad.problem, kind());
  }
}

DEVICE_TEST(Accepts, ArraysThatTouch, every_kind(everywhere({.fp32 = {8}}))) {
  const Problem problem = batch(4);
  const Layout in_layout = Layout::input(problem, kind());
  const Layout out_layout = Layout::output(problem, kind());
  const Values<Real> input = noise<Real>(in_layout, 1);
  // An output, the input and another output.
  const std::size_t middle = span_in_parts(out_layout);
  const std::size_t last = middle + span_in_parts(in_layout);
  std::vector<Real> parts(last + middle);
  write_parts(in_layout, input, &parts[middle]);
  Buffer<Real> memory(device(), parts);
  const Solver<Real> run = pooled<Real>(device(), problem, kind());
  run(memory.data() + middle, memory.data());
  run(memory.data() + middle, memory.data() + last);

  memory.copy_to_host(parts);
  EXPECT_TRUE(is_transform_of(read_parts(out_layout, parts.data()), input, problem, kind()));
  EXPECT_TRUE(is_transform_of(read_parts(out_layout, &parts[last]), input, problem, kind()));
}

DEVICE_TEST(Accepts, TheAlignmentOfOnePartOnTheCpu, every_kind({.cpu = short_and_long()}),
            images({.cpu = both({6})})) {
  const Problem problem = padded(batch(3), kind());
  const Layout in_layout = Layout::input(problem, kind());
  const Layout out_layout = Layout::output(problem, kind());
  const Values<Real> input = noise<Real>(in_layout, 1);
  std::vector<Real> parts(std::max(span_in_parts(in_layout), span_in_parts(out_layout)) + 1);
  write_parts(in_layout, input, &parts[1]);
  pooled<Real>(device(), problem, kind())(&parts[1], &parts[1]);
  EXPECT_TRUE(is_transform_of(read_parts(out_layout, &parts[1]), input, problem, kind()));
}

}  // namespace
}  // namespace stagefft::test

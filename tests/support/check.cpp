#include "tests/support/check.hpp"

#include <cstdint>
#include <span>
#include <sstream>

#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {

using reference::Layout;

template <class Real>
Solver<Real> planned(const Device& device, const Problem& problem, Kind kind,
                     const PlanOptions& options) {
  using Complex = std::complex<Real>;
  const auto run = [device, plan = plan_of<Real>(device, problem, kind, options)](const void* in,
                                                                                  void* out) {
    const std::size_t bytes = plan.workspace_bytes();
    const auto elements =
        static_cast<std::int64_t>((bytes + sizeof(Complex) - 1) / sizeof(Complex));
    GuardedArray<Real> workspace(device, Layout({elements}));
    plan.execute(in, out, {.workspace = {reinterpret_cast<std::byte*>(workspace.data()), bytes}});
    static_cast<void>(workspace.read());
  };
  return {kind, run};
}

template <class Real>
Values<Real> solve(const Device& device, const Problem& problem, Placement placement,
                   const Solver<Real>& solver, const Values<Real>& input) {
  const Layout in_layout = Layout::input(problem, solver.kind());
  const Layout out_layout = Layout::output(problem, solver.kind());
  if (placement == Placement::in_place) {
    GuardedArray<Real> data(device, in_layout, out_layout, input);
    solver(data.data(), data.data());
    device.synchronize();
    return data.read();
  }
  // Negative strides may already make the origin odd.
  const auto misalignment = [&](const Layout& layout) -> std::size_t {
    const std::size_t wanted = placement == Placement::misaligned ? 1 : 0;
    return layout.is_real() ? (layout.origin() + wanted) % 2 : 0;
  };
  GuardedArray<Real> in(device, in_layout, input, misalignment(in_layout));
  GuardedArray<Real> out(device, out_layout, {}, misalignment(out_layout));
  solver(in.data(), out.data());
  device.synchronize();
  EXPECT_TRUE(in.untouched()) << "the input was written";
  return out.read();
}

template <class Real>
Values<Real> solve_unguarded(const Device& device, const Problem& problem, Placement placement,
                             const Solver<Real>& solver, const Values<Real>& input) {
  const Layout out_layout = Layout::output(problem, solver.kind());
  const bool in_place = placement == Placement::in_place;
  Buffer<Real> in(device, as_parts(Layout::input(problem, solver.kind()), input,
                                   in_place ? span_in_parts(out_layout) : 0));
  Buffer<Real> apart(device, in_place ? 0 : span_in_parts(out_layout));
  Buffer<Real>& out = in_place ? in : apart;
  solver(in.data(), out.data());
  return read_parts(out_layout, out.to_host().data());
}

template <class Real>
double tolerance(const Problem& problem) {
  // A scale is rounded once, and so is each product with it.
  const double scaling = problem.scale == 1.0 ? 0 : 1.5 * reference::error_unit<Real>(1);
  const std::int64_t length = reference::transform_length(problem);
  return (1.5 * error_factor(problem) * reference::error_unit<Real>(length)) + scaling;
}

template <class Real>
testing::AssertionResult is_close_to(const Values<Real>& output, const WiderValues<Real>& expected,
                                     const Problem& problem, Kind kind) {
  const double error = reference::relative_error(output, expected);
  if (error <= tolerance<Real>(problem)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "the relative error is " << error << ", above " << tolerance<Real>(problem) << ", for "
         << describe(problem, kind);
}

template <class Real>
testing::AssertionResult is_transform_of(const Values<Real>& output, const Values<Real>& input,
                                         const Problem& problem, Kind kind) {
  return is_close_to(output, reference::wider_fftw(problem, input, kind), problem, kind);
}

template <class Real>
testing::AssertionResult matches_fftw(const Device& device, const Problem& problem,
                                      Placement placement, const Solver<Real>& solver) {
  const Layout layout = Layout::input(problem, solver.kind());
  const Values<Real> input = noise<Real>(layout, layout.size());
  return is_transform_of(solve(device, problem, placement, solver, input), input, problem,
                         solver.kind())
         << ", " << describe(placement);
}

std::string describe(const Problem& problem, Kind kind) {
  using testing::PrintToString;
  std::ostringstream text;
  text << "shape " << PrintToString(problem.shape) << ", axes " << PrintToString(problem.axes)
       << ", in_strides " << PrintToString(problem.in_strides) << ", out_strides "
       << PrintToString(problem.out_strides)
       << (problem.direction == Direction::forward ? ", forward" : ", inverse") << ", scale "
       << problem.scale;
  if (kind == Kind::real_to_complex) text << ", real-to-complex";
  if (kind == Kind::complex_to_real) text << ", complex-to-real";
  return text.str();
}

const char* describe(Placement placement) {
  if (placement == Placement::in_place) return "in place";
  return placement == Placement::misaligned ? "with misaligned real data" : "out of place";
}

#define STAGEFFT_INSTANTIATE(Real)                                                             \
  template Solver<Real> planned(const Device&, const Problem&, Kind, const PlanOptions&);      \
  template Values<Real> solve(const Device&, const Problem&, Placement, const Solver<Real>&,   \
                              const Values<Real>&);                                            \
  template Values<Real> solve_unguarded(const Device&, const Problem&, Placement,              \
                                        const Solver<Real>&, const Values<Real>&);             \
  template double tolerance<Real>(const Problem&);                                             \
  template testing::AssertionResult is_close_to(const Values<Real>&, const WiderValues<Real>&, \
                                                const Problem&, Kind);                         \
  template testing::AssertionResult is_transform_of(const Values<Real>&, const Values<Real>&,  \
                                                    const Problem&, Kind);                     \
  template testing::AssertionResult matches_fftw(const Device&, const Problem&, Placement,     \
                                                 const Solver<Real>&);
STAGEFFT_INSTANTIATE(float)
STAGEFFT_INSTANTIATE(double)

}  // namespace stagefft::test

#include "tests/support/check.hpp"

#include <cstdint>
#include <span>
#include <sstream>

#include "reference/fftw.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {

using reference::Layout;

template <class Real>
Solver<Real> planned(const Device& device, const Problem& problem, const PlanOptions& options) {
  using Complex = std::complex<Real>;
  return [device, plan = Plan<Complex>(device, problem, options)](const Complex* in, Complex* out) {
    const std::size_t bytes = plan.workspace_bytes();
    const auto elements =
        static_cast<std::int64_t>((bytes + sizeof(Complex) - 1) / sizeof(Complex));
    GuardedArray<Real> workspace(device, Layout({elements}));
    plan.execute(in, out, {.workspace = {reinterpret_cast<std::byte*>(workspace.data()), bytes}});
    static_cast<void>(workspace.read());
  };
}

template <class Real>
Values<Real> solve(const Device& device, const Problem& problem, Placement placement,
                   const Solver<Real>& solver, const Values<Real>& input) {
  GuardedArray<Real> in(device, Layout::input(problem), input);
  if (placement == Placement::in_place) {
    solver(in.data(), in.data());
    device.synchronize();
    return in.read();
  }
  GuardedArray<Real> out(device, Layout::output(problem));
  solver(in.data(), out.data());
  device.synchronize();
  EXPECT_TRUE(in.untouched()) << "the input was written";
  return out.read();
}

template <class Real>
double tolerance(const Problem& problem) {
  // A scale is rounded once, and so is each product with it.
  const double scaling = problem.scale == 1.0 ? 0 : 1.5 * reference::error_unit<Real>(1);
  return (1.5 * reference::error_unit<Real>(reference::transform_length(problem))) + scaling;
}

template <class Real>
testing::AssertionResult is_transform_of(const Values<Real>& output, const Values<Real>& input,
                                         const Problem& problem) {
  const double error = reference::relative_error(output, reference::wider_fftw(problem, input));
  if (error <= tolerance<Real>(problem)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the relative error is " << error << ", above "
                                     << tolerance<Real>(problem) << ", for " << describe(problem);
}

template <class Real>
testing::AssertionResult matches_fftw(const Device& device, const Problem& problem,
                                      Placement placement, const Solver<Real>& solver) {
  // Drawn for each address, not for each element, since elements may share one.
  const Layout layout = Layout::input(problem);
  const Values<Real> input =
      layout.gather(noise<Real>(layout.footprint(), layout.size()).data() + layout.origin());
  return is_transform_of(solve(device, problem, placement, solver, input), input, problem)
         << (placement == Placement::in_place ? ", in place" : ", out of place");
}

std::string describe(const Problem& problem) {
  using testing::PrintToString;
  std::ostringstream text;
  text << "shape " << PrintToString(problem.shape) << ", axes " << PrintToString(problem.axes)
       << ", in_strides " << PrintToString(problem.in_strides) << ", out_strides "
       << PrintToString(problem.out_strides)
       << (problem.direction == Direction::forward ? ", forward" : ", inverse") << ", scale "
       << problem.scale;
  return text.str();
}

#define STAGEFFT_INSTANTIATE(Real)                                                            \
  template Solver<Real> planned(const Device&, const Problem&, const PlanOptions&);           \
  template Values<Real> solve(const Device&, const Problem&, Placement, const Solver<Real>&,  \
                              const Values<Real>&);                                           \
  template double tolerance<Real>(const Problem&);                                            \
  template testing::AssertionResult is_transform_of(const Values<Real>&, const Values<Real>&, \
                                                    const Problem&);                          \
  template testing::AssertionResult matches_fftw(const Device&, const Problem&, Placement,    \
                                                 const Solver<Real>&);
STAGEFFT_INSTANTIATE(float)
STAGEFFT_INSTANTIATE(double)

}  // namespace stagefft::test

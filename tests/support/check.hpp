#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <concepts>
#include <functional>
#include <string>
#include <utility>

#include <stagefft/stagefft.hpp>

#include "plans/problem/transform.hpp"
#include "reference/fftw.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {

/// Solves a problem of some kind, given pointers into a device's memory. It may return before the
/// work is done.
template <class Real>
class Solver {
  using Complex = std::complex<Real>;

 public:
  Solver(Kind kind, std::function<void(const void* in, void* out)> run)
      : kind_(kind), run_(std::move(run)) {}
  /// For complex problems.
  template <std::invocable<const Complex*, Complex*> Run>
    requires(!std::same_as<Run, Solver>)
  Solver(Run run)
      : Solver(Kind::complex, [run = std::move(run)](const void* in, void* out) {
          run(static_cast<const Complex*>(in), static_cast<Complex*>(out));
        }) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  void operator()(const void* in, void* out) const { run_(in, out); }

 private:
  Kind kind_;
  std::function<void(const void*, void*)> run_;
};

/// What stands behind Plan, for tests that choose the kind at run time.
template <class Real>
detail::UntypedPlan plan_of(const Device& device, const Problem& problem, Kind kind,
                            const PlanOptions& options = {}) {
  return {device, plans::signature_of(precision_of<Real>, kind), problem, {Fft{}}, options};
}

/// The library's own choice of plan. It passes a workspace of its own, full of NaN and between
/// guard zones, and fails the test if the plan writes outside that.
template <class Real>
Solver<Real> planned(const Device& device, const Problem& problem, Kind kind,
                     const PlanOptions& options = {});
template <class Real>
Solver<Real> planned(const Device& device, const Problem& problem,
                     const PlanOptions& options = {}) {
  return planned<Real>(device, problem, Kind::complex, options);
}

/// The same plan, with a workspace from the library.
template <class Real>
Solver<Real> pooled(const Device& device, const Problem& problem, Kind kind) {
  return {kind, [plan = plan_of<Real>(device, problem, kind)](const void* in, void* out) {
            plan.execute(in, out, {});
          }};
}

/// Lays `input` out in guarded arrays, solves, and returns the output; both are dense and
/// row-major. Fails the test if anything but the output's elements is written, or in place the
/// input's.
template <class Real>
Values<Real> solve(const Device& device, const Problem& problem, Placement placement,
                   const Solver<Real>& solver, const Values<Real>& input);

/// `solve` with no guards, for arrays that are large or for a solver that may write its input. It
/// takes no negative strides, and does not misalign.
template <class Real>
Values<Real> solve_unguarded(const Device& device, const Problem& problem, Placement placement,
                             const Solver<Real>& solver, const Values<Real>& input);

/// The relative L2 error that any sound schedule stays under, even on a single short row. The
/// library's accuracy limit is tighter, but holds only on average.
template <class Real>
double tolerance(const Problem& problem);

template <class Real>
using WiderValues = Values<reference::Wider<Real>>;

/// Whether `output` is within the problem's `tolerance` of `expected`.
template <class Real>
testing::AssertionResult is_close_to(const Values<Real>& output, const WiderValues<Real>& expected,
                                     const Problem& problem, Kind kind);

/// Whether `output` is within `tolerance` of the transform of `input`, by FFTW in the next wider
/// precision.
template <class Real>
testing::AssertionResult is_transform_of(const Values<Real>& output, const Values<Real>& input,
                                         const Problem& problem, Kind kind = Kind::complex);

/// The whole check, for the solver's kind: `solve` on noise, then `is_transform_of`.
template <class Real>
testing::AssertionResult matches_fftw(const Device& device, const Problem& problem,
                                      Placement placement, const Solver<Real>& solver);

/// Every field, for failure messages.
std::string describe(const Problem& problem, Kind kind = Kind::complex);
const char* describe(Placement placement);

}  // namespace stagefft::test

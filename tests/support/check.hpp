#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <string>

#include <stagefft/stagefft.hpp>

#include "tests/support/random.hpp"

namespace stagefft::test {

/// Solves a problem, given pointers into a device's memory. It may return before the work is done.
template <class Real>
using Solver = std::function<void(const std::complex<Real>* in, std::complex<Real>* out)>;

/// The library's own choice of plan. It passes a workspace of its own, full of NaN and between
/// guard zones, and fails the test if the plan writes outside that.
template <class Real>
Solver<Real> planned(const Device& device, const Problem& problem, const PlanOptions& options = {});

/// Lays `input` out in guarded arrays, solves, and returns the output; both are dense and
/// row-major. Fails the test if anything but the output's elements is written.
template <class Real>
Values<Real> solve(const Device& device, const Problem& problem, Placement placement,
                   const Solver<Real>& solver, const Values<Real>& input);

/// The relative L2 error that any sound schedule stays under, even on a single short row. The
/// library's accuracy limit is tighter, but holds only on average.
template <class Real>
double tolerance(const Problem& problem);

/// Whether `output` is within `tolerance` of the transform of `input`, by FFTW in the next wider
/// precision.
template <class Real>
testing::AssertionResult is_transform_of(const Values<Real>& output, const Values<Real>& input,
                                         const Problem& problem);

/// The whole check: `solve` on noise, then `is_transform_of`.
template <class Real>
testing::AssertionResult matches_fftw(const Device& device, const Problem& problem,
                                      Placement placement, const Solver<Real>& solver);

/// Every field, for failure messages.
std::string describe(const Problem& problem);

}  // namespace stagefft::test

#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

namespace stagefft::reference {

/// The next precision up: double for float, long double for double.
template <class Real>
using Wider = std::conditional_t<std::same_as<Real, float>, double, long double>;

/// Solves the problem with FFTW, scale included, on host memory. The pointers mean what they do in
/// `Plan::execute`. Real is float, double or long double. Safe to call from many threads.
template <class Real>
void fftw(const Problem& problem, const std::complex<Real>* in, std::complex<Real>* out);
template <class Real>
void fftw(const Problem& problem, const Real* in, std::complex<Real>* out);
/// As NumPy's irfftn does it, so the spectrum need not be Hermitian: a complex transform over the
/// other axes, then a real one along the halved axis that ignores Im(DC) and Im(Nyquist).
template <class Real>
void fftw(const Problem& problem, const std::complex<Real>* in, Real* out);

/// FFTW's own plan, for many calls on these arrays. It does not scale, and if complex-to-real may
/// overwrite the input. Planning with Effort::measure overwrites both arrays.
template <class Real>
std::function<void()> planned_fftw(const Problem& problem, Kind kind, const void* in, void* out,
                                   Effort effort = Effort::estimate);

/// FFTW's cosine or sine transform of type 1 to 4, in place on the real parts of a dense array.
template <class Real>
std::function<void()> planned_fftw_r2r(const std::vector<std::int64_t>& shape, bool sine, int type,
                                       std::complex<Real>* data);

/// The answer that errors are measured from: FFTW's in the next wider precision. The input and the
/// result are dense and row-major, whatever the problem's strides, and real data has imaginary
/// parts of zero.
template <class Real>
std::vector<std::complex<Wider<Real>>> wider_fftw(Problem problem,
                                                  const std::vector<std::complex<Real>>& input,
                                                  Kind kind = Kind::complex);

}  // namespace stagefft::reference

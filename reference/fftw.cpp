#include "reference/fftw.hpp"

#include <fftw3.h>

#include <mutex>
#include <stdexcept>

#include "reference/layout.hpp"

namespace stagefft::reference {
namespace {

/// FFTW has one set of names for each precision.
template <class Real>
struct Api;

template <>
struct Api<float> {
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
  using Complex = fftwf_complex;
};

template <>
struct Api<double> {
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
  using Complex = fftw_complex;
};

template <>
struct Api<long double> {
  static constexpr auto plan = fftwl_plan_guru64_dft;
  static constexpr auto execute = fftwl_execute;
  static constexpr auto destroy = fftwl_destroy_plan;
  using Complex = fftwl_complex;
};

/// Of FFTW's calls, only `execute` is thread-safe.
std::mutex planner_mutex;

}  // namespace

template <class Real>
void fftw(const Problem& problem, const std::complex<Real>* in, std::complex<Real>* out) {
  using Complex = typename Api<Real>::Complex;
  const Layout input = Layout::input(problem);
  const Layout output = Layout::output(problem);
  if (output.size() == 0) return;

  fftw_iodim64 points{};
  std::vector<fftw_iodim64> batch;
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    fftw_iodim64& loop = axis == transformed_axis(problem) ? points : batch.emplace_back();
    loop = {.n = problem.shape[axis], .is = input.stride(axis), .os = output.stride(axis)};
  }

  // FFTW takes no const pointer. With FFTW_ESTIMATE, planning touches neither array.
  std::unique_lock lock(planner_mutex);
  auto* const plan = Api<Real>::plan(
      1, &points, static_cast<int>(batch.size()), batch.data(),
      reinterpret_cast<Complex*>(const_cast<std::complex<Real>*>(in)),
      reinterpret_cast<Complex*>(out),
      problem.direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan for this layout");
  lock.unlock();
  Api<Real>::execute(plan);
  lock.lock();
  Api<Real>::destroy(plan);
  lock.unlock();

  if (problem.scale == 1.0) return;
  const auto scale = static_cast<Real>(problem.scale);
  output.for_each_offset([&](std::int64_t offset) { out[offset] *= scale; });
}

template void fftw(const Problem&, const std::complex<float>*, std::complex<float>*);
template void fftw(const Problem&, const std::complex<double>*, std::complex<double>*);
template void fftw(const Problem&, const std::complex<long double>*, std::complex<long double>*);

}  // namespace stagefft::reference

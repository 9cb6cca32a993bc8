#include "reference/fftw.hpp"

#include <fftw3.h>

#include <algorithm>
#include <array>
#include <memory>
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
  static constexpr auto plan_complex = fftwf_plan_guru64_dft;
  static constexpr auto plan_from_real = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftwf_plan_guru64_dft_c2r;
  static constexpr auto plan_real = fftwf_plan_guru64_r2r;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
  using Complex = fftwf_complex;
};

template <>
struct Api<double> {
  static constexpr auto plan_complex = fftw_plan_guru64_dft;
  static constexpr auto plan_from_real = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftw_plan_guru64_dft_c2r;
  static constexpr auto plan_real = fftw_plan_guru64_r2r;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
  using Complex = fftw_complex;
};

template <>
struct Api<long double> {
  static constexpr auto plan_complex = fftwl_plan_guru64_dft;
  static constexpr auto plan_from_real = fftwl_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftwl_plan_guru64_dft_c2r;
  static constexpr auto plan_real = fftwl_plan_guru64_r2r;
  static constexpr auto execute = fftwl_execute;
  static constexpr auto destroy = fftwl_destroy_plan;
  using Complex = fftwl_complex;
};

/// Of FFTW's calls, only `execute` is thread-safe.
std::mutex planner_mutex;

/// `arguments` are what the planner takes after its loops.
template <class Real>
std::function<void()> prepare(const Problem& problem, Kind kind, auto planner, auto... arguments) {
  const Layout input = Layout::input(problem, kind);
  const Layout output = Layout::output(problem, kind);
  if (output.size() == 0) return [] {};

  const auto loop = [&](std::size_t axis) {
    return fftw_iodim64{
        .n = problem.shape[axis], .is = input.stride(axis), .os = output.stride(axis)};
  };
  const std::vector<std::size_t> axes = transformed_axes(problem);
  std::vector<fftw_iodim64> points(axes.size());
  std::ranges::transform(axes, points.begin(), loop);
  std::vector<fftw_iodim64> batch;
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) batch.push_back(loop(axis));
  }

  std::unique_lock lock(planner_mutex);
  auto* const plan = planner(static_cast<int>(points.size()), points.data(),
                             static_cast<int>(batch.size()), batch.data(), arguments...);
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan for this layout");
  lock.unlock();
  const auto destroy = [](auto* finished) {
    const std::scoped_lock destroying(planner_mutex);
    Api<Real>::destroy(finished);
  };
  return [owned = std::shared_ptr<std::remove_pointer_t<decltype(plan)>>(plan, destroy)] {
    Api<Real>::execute(owned.get());
  };
}

template <class Real>
void apply_scale(const Problem& problem, Kind kind, auto* out) {
  if (problem.scale == 1.0) return;
  const auto scale = static_cast<Real>(problem.scale);
  Layout::output(problem, kind).for_each_offset([&](std::int64_t offset) { out[offset] *= scale; });
}

/// FFTW 3.3.10's planner recurses without end on some problems that transpose and have a negative
/// stride, so anything reversed goes through dense copies.
bool needs_copies(const Problem& problem) {
  const auto negative = [](std::int64_t stride) { return stride < 0; };
  return std::ranges::any_of(problem.in_strides, negative) ||
         std::ranges::any_of(problem.out_strides, negative);
}

template <class In, class Out>
void through_copies(const Problem& problem, Kind kind, const In* in, Out* out) {
  Problem dense = problem;
  dense.in_strides.clear();
  dense.out_strides.clear();
  const Layout output = Layout::output(problem, kind);
  std::vector<Out> result(output.size());
  fftw(dense, Layout::input(problem, kind).gather(in).data(), result.data());
  output.scatter(result, out);
}

}  // namespace

template <class Real>
std::function<void()> planned_fftw(const Problem& problem, Kind kind, const void* in, void* out,
                                   Effort effort) {
  using Complex = typename Api<Real>::Complex;
  void* const source = const_cast<void*>(in);  // FFTW takes no const pointer
  const unsigned flags = effort == Effort::measure ? FFTW_MEASURE : FFTW_ESTIMATE;
  if (kind == Kind::real_to_complex) {
    return prepare<Real>(problem, kind, Api<Real>::plan_from_real, static_cast<Real*>(source),
                         static_cast<Complex*>(out), flags);
  }
  if (kind == Kind::complex_to_real) {
    return prepare<Real>(problem, kind, Api<Real>::plan_to_real, static_cast<Complex*>(source),
                         static_cast<Real*>(out), flags);
  }
  const int sign = problem.direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD;
  return prepare<Real>(problem, kind, Api<Real>::plan_complex, static_cast<Complex*>(source),
                       static_cast<Complex*>(out), sign, flags);
}

template <class Real>
std::function<void()> planned_fftw_r2r(const std::vector<std::int64_t>& shape, bool sine, int type,
                                       std::complex<Real>* data) {
  constexpr std::array cosines = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11};
  constexpr std::array sines = {FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  const std::vector kinds(shape.size(), (sine ? sines : cosines).at(type - 1));
  Problem problem{.shape = shape};
  const Layout dense(shape);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    problem.axes.push_back(axis);
    problem.in_strides.push_back(2 * dense.stride(axis));
  }
  problem.out_strides = problem.in_strides;
  auto* const parts = reinterpret_cast<Real*>(data);
  return prepare<Real>(problem, Kind::complex, Api<Real>::plan_real, parts, parts, kinds.data(),
                       FFTW_ESTIMATE);
}

template <class Real>
void fftw(const Problem& problem, const std::complex<Real>* in, std::complex<Real>* out) {
  if (needs_copies(problem)) {
    through_copies(problem, Kind::complex, in, out);
    return;
  }
  planned_fftw<Real>(problem, Kind::complex, in, out)();
  apply_scale<Real>(problem, Kind::complex, out);
}

template <class Real>
void fftw(const Problem& problem, const Real* in, std::complex<Real>* out) {
  if (needs_copies(problem)) {
    through_copies(problem, Kind::real_to_complex, in, out);
    return;
  }
  planned_fftw<Real>(problem, Kind::real_to_complex, in, out)();
  apply_scale<Real>(problem, Kind::real_to_complex, out);
}

template <class Real>
void fftw(const Problem& problem, const std::complex<Real>* in, Real* out) {
  // A copy, since FFTW's own complex-to-real destroys its input.
  const Layout input = Layout::input(problem, Kind::complex_to_real);
  std::vector<std::complex<Real>> copy = input.gather(in);
  std::complex<Real>* const spectrum = copy.data();
  const std::size_t halved = transformed_axis(problem);

  if (problem.axes.size() > 1) {
    fftw({.shape = input.shape(),
          .axes = {problem.axes.begin(), problem.axes.end() - 1},
          .direction = Direction::inverse},
         spectrum, spectrum);
  }
  const std::int64_t nyquist = problem.shape[halved] / 2 * input.dense().stride(halved);
  input.dense().for_each_line(halved, [&](std::int64_t offset) {
    spectrum[offset].imag(0);
    if (problem.shape[halved] % 2 == 0) spectrum[offset + nyquist].imag(0);
  });
  planned_fftw<Real>({.shape = problem.shape,
                      .axes = {static_cast<int>(halved)},
                      .out_strides = problem.out_strides},
                     Kind::complex_to_real, spectrum, out)();
  apply_scale<Real>(problem, Kind::complex_to_real, out);
}

template <class Real>
std::vector<std::complex<Wider<Real>>> wider_fftw(Problem problem,
                                                  const std::vector<std::complex<Real>>& input,
                                                  Kind kind) {
  using Spectrum = std::vector<std::complex<Wider<Real>>>;
  problem.in_strides.clear();
  problem.out_strides.clear();
  if (input.size() != Layout::input(problem, kind).size()) {
    throw std::invalid_argument("wider_fftw needs one value for each element of the input");
  }
  if (kind == Kind::real_to_complex) {
    std::vector<Wider<Real>> points(input.size());
    std::ranges::transform(input, points.begin(), [](const auto& value) { return value.real(); });
    Spectrum spectrum(Layout::output(problem, kind).size());
    fftw(problem, points.data(), spectrum.data());
    return spectrum;
  }
  Spectrum values(input.begin(), input.end());
  if (kind == Kind::complex) {
    fftw(problem, values.data(), values.data());
    return values;
  }
  std::vector<Wider<Real>> points(Layout::output(problem, kind).size());
  fftw(problem, values.data(), points.data());
  return {points.begin(), points.end()};
}

#define STAGEFFT_INSTANTIATE(Real)                                                             \
  template std::function<void()> planned_fftw<Real>(const Problem&, Kind, const void*, void*,  \
                                                    Effort);                                   \
  template std::function<void()> planned_fftw_r2r(const std::vector<std::int64_t>&, bool, int, \
                                                  std::complex<Real>*);                        \
  template void fftw(const Problem&, const std::complex<Real>*, std::complex<Real>*);          \
  template void fftw(const Problem&, const Real*, std::complex<Real>*);                        \
  template void fftw(const Problem&, const std::complex<Real>*, std::add_pointer_t<Real>);
STAGEFFT_INSTANTIATE(float)
STAGEFFT_INSTANTIATE(double)
STAGEFFT_INSTANTIATE(long double)

template std::vector<std::complex<double>> wider_fftw(Problem,
                                                      const std::vector<std::complex<float>>&,
                                                      Kind);
template std::vector<std::complex<long double>> wider_fftw(Problem,
                                                           const std::vector<std::complex<double>>&,
                                                           Kind);

}  // namespace stagefft::reference

#include "bench/contenders.hpp"

#include <bit>
#include <cstdint>
#include <memory>

#include "bench/kernels.hpp"
#include "reference/cufft.hpp"

namespace stagefft::bench {
namespace {

template <class Real>
Contender<Real> library(const char* name, const Gpu& gpu, const Problem& problem,
                        const PlanOptions& options) {
  const Plan<std::complex<Real>> plan(gpu.device(), problem, options);
  const auto queue = [plan, stream = gpu.stream()](const auto* in, auto* out) {
    plan.execute(in, out, {.stream = stream});
  };
  return {name, queue, plan.workspace_bytes()};
}

}  // namespace

template <class Real>
Contender<Real> ours(const Gpu& gpu, const Problem& problem) {
  return library<Real>("stagefft", gpu, problem, {});
}

template <class Real>
Contender<Real> textbook(const Gpu& gpu, const Problem& problem) {
  return library<Real>("textbook", gpu, problem, {.max_high_stages = 1});
}

template <class Real>
Contender<Real> cufft(const Gpu& gpu, const Problem& problem) {
  const auto plan = std::make_shared<const reference::Cufft<Real>>(problem);
  const auto queue = [plan, stream = gpu.stream()](const auto* in, auto* out) {
    plan->execute(in, out, stream);
  };
  return {"cufft", queue, plan->workspace_bytes()};
}

Contender<float> cufft_transposed(const Gpu& gpu, const Problem& problem) {
  using Complex = std::complex<float>;
  const std::int64_t height = problem.shape.at(0);
  const std::int64_t width = problem.shape.at(1);
  const int height_bits = std::countr_zero(static_cast<std::uint64_t>(height));
  const int width_bits = std::countr_zero(static_cast<std::uint64_t>(width));
  const Contender<float> rows = cufft<float>(gpu, {.shape = {width, height}});
  const auto spectra =
      std::make_shared<Buffer<Complex>>(gpu.device(), static_cast<std::size_t>(height * width));
  const auto queue = [=, stream = gpu.stream()](const Complex* in, Complex* out) {
    transpose(in, out, height_bits, width_bits, stream);
    rows.queue(out, spectra->data());
    transpose(spectra->data(), out, width_bits, height_bits, stream);
  };
  return {"transposed", queue, rows.workspace_bytes + (spectra->size() * sizeof(Complex))};
}

template Contender<float> ours(const Gpu&, const Problem&);
template Contender<double> ours(const Gpu&, const Problem&);
template Contender<float> textbook(const Gpu&, const Problem&);
template Contender<double> textbook(const Gpu&, const Problem&);
template Contender<float> cufft(const Gpu&, const Problem&);
template Contender<double> cufft(const Gpu&, const Problem&);

}  // namespace stagefft::bench

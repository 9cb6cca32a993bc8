#include "bench/contenders.hpp"

#include <bit>
#include <complex>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <stagefft/stagefft.hpp>

#include "bench/kernels.hpp"
#include "reference/cufft.hpp"

namespace stagefft::bench {
namespace {

Contender library(const char* name, const Gpu& gpu, const Task& task, const PlanOptions& options) {
  const detail::UntypedPlan plan = task.plan(gpu.device(), options);
  const auto queue = [plan, stream = gpu.stream()](void* in, void* out) {
    plan.execute(in, out, {.stream = stream});
  };
  return {name, queue, plan.workspace_bytes()};
}

template <class Real, Kind kind>
Contender cufft_of_kind(const Gpu& gpu, const Problem& problem) {
  using Cufft = reference::Cufft<Real, kind>;
  const auto plan = std::make_shared<const Cufft>(problem);
  const auto queue = [plan, stream = gpu.stream()](void* in, void* out) {
    plan->execute(static_cast<typename Cufft::In*>(in), static_cast<typename Cufft::Out*>(out),
                  stream);
  };
  return {"cufft", queue, plan->workspace_bytes(), !std::is_const_v<typename Cufft::Source>};
}

template <class Real>
Contender cufft_of_precision(const Gpu& gpu, const Task& task) {
  using enum Kind;
  if (task.kind == real_to_complex) return cufft_of_kind<Real, real_to_complex>(gpu, task.problem);
  if (task.kind == complex_to_real) return cufft_of_kind<Real, complex_to_real>(gpu, task.problem);
  return cufft_of_kind<Real, complex>(gpu, task.problem);
}

}  // namespace

Contender ours(const Gpu& gpu, const Task& task) { return library("stagefft", gpu, task, {}); }

Contender textbook(const Gpu& gpu, const Task& task) {
  return library("textbook", gpu, task, {.max_high_stages = 1});
}

Contender cufft(const Gpu& gpu, const Task& task) {
  return task.precision == Precision::fp32 ? cufft_of_precision<float>(gpu, task)
                                           : cufft_of_precision<double>(gpu, task);
}

Contender cufft_transposed(const Gpu& gpu, const Task& task) {
  using Complex = std::complex<float>;
  const std::int64_t height = task.problem.shape.at(0);
  const std::int64_t width = task.problem.shape.at(1);
  const int height_bits = std::countr_zero(static_cast<std::uint64_t>(height));
  const int width_bits = std::countr_zero(static_cast<std::uint64_t>(width));
  const Contender rows = cufft_of_kind<float, Kind::complex>(gpu, {.shape = {width, height}});
  const auto spectra =
      std::make_shared<Buffer<Complex>>(gpu.device(), static_cast<std::size_t>(height * width));
  const auto queue = [=, stream = gpu.stream()](void* in, void* out) {
    auto* const matrix = static_cast<Complex*>(out);
    transpose(static_cast<const Complex*>(in), matrix, height_bits, width_bits, stream);
    rows.queue(matrix, spectra->data());
    transpose(spectra->data(), matrix, width_bits, height_bits, stream);
  };
  return {"transposed", queue, rows.workspace_bytes + (spectra->size() * sizeof(Complex))};
}

Contender device_copy(const Gpu& gpu, const Task& task) {
  return {"copy",
          [&gpu, bytes = task.data_bytes()](void* in, void* out) { gpu.copy(out, in, bytes); }};
}

}  // namespace stagefft::bench

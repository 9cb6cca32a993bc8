#include "bench/gpu/contenders.hpp"

#include <bit>
#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include <stagefft/stagefft.hpp>

#include "bench/gpu/kernels.hpp"
#include "reference/cufft.hpp"

namespace stagefft::bench {
namespace {

Contender plan_with_options(const char* name, const Gpu& gpu, const Task& task,
                            const PlanOptions& options) {
  const detail::UntypedPlan plan = task.plan(gpu.device(), options);
  const auto execute = [plan, stream = gpu.stream()](void* in, void* out) {
    plan.execute(in, out, {.stream = stream});
  };
  return {name, execute, plan.workspace_bytes()};
}

template <class Real, Kind kind>
Contender cufft_of_kind(const Gpu& gpu, const Problem& problem) {
  using Cufft = reference::Cufft<Real, kind>;
  const auto plan = std::make_shared<const Cufft>(problem);
  const auto execute = [plan, stream = gpu.stream()](void* in, void* out) {
    plan->execute(static_cast<typename Cufft::In*>(in), static_cast<typename Cufft::Out*>(out),
                  stream);
  };
  return {"cufft", execute, plan->workspace_bytes(),
          std::is_const_v<typename Cufft::Source> ? Input::preserved : Input::copied_per_execution};
}

template <class Real>
Contender cufft_of_precision(const Gpu& gpu, const Task& task) {
  using enum Kind;
  if (task.kind == real_to_complex) return cufft_of_kind<Real, real_to_complex>(gpu, task.problem);
  if (task.kind == complex_to_real) return cufft_of_kind<Real, complex_to_real>(gpu, task.problem);
  return cufft_of_kind<Real, complex>(gpu, task.problem);
}

}  // namespace

Contender plan_stagefft(const Gpu& gpu, const Task& task) {
  return plan_with_options("stagefft", gpu, task, {});
}

Contender plan_textbook(const Gpu& gpu, const Task& task) {
  return plan_with_options("textbook", gpu, task, {.max_high_stages = 1});
}

Contender plan_cufft(const Gpu& gpu, const Task& task) {
  return task.precision == Precision::fp32 ? cufft_of_precision<float>(gpu, task)
                                           : cufft_of_precision<double>(gpu, task);
}

Contender plan_transposed(const Gpu& gpu, const Task& task) {
  using Complex = std::complex<float>;
  const std::int64_t height = task.problem.shape.at(0);
  const std::int64_t width = task.problem.shape.at(1);
  if (!std::has_single_bit(static_cast<std::uint64_t>(height * width))) {
    throw std::invalid_argument("the transpose needs sides that are powers of two");
  }
  const int height_bits = std::countr_zero(static_cast<std::uint64_t>(height));
  const int width_bits = std::countr_zero(static_cast<std::uint64_t>(width));
  const Contender rows = cufft_of_kind<float, Kind::complex>(gpu, {.shape = {width, height}});
  const auto spectra =
      std::make_shared<Buffer<Complex>>(gpu.device(), static_cast<std::size_t>(height * width));
  const auto execute = [=, stream = gpu.stream()](void* in, void* out) {
    auto* const matrix = static_cast<Complex*>(out);
    transpose(static_cast<const Complex*>(in), matrix, height_bits, width_bits, stream);
    rows.execute(matrix, spectra->data());
    transpose(spectra->data(), matrix, width_bits, height_bits, stream);
  };
  return {"transposed", execute, rows.workspace_bytes + (spectra->size() * sizeof(Complex))};
}

Contender device_copy(const Gpu& gpu, std::size_t bytes) {
  return {.name = "copy",
          .execute = [&gpu, bytes](void* in, void* out) { gpu.copy(out, in, bytes); },
          .checked = false};
}

}  // namespace stagefft::bench

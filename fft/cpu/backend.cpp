#include "fft/backend.hpp"

#include <cstring>

#include "fft/cpu/executor.hpp"
#include "fft/cpu/kernel.hpp"
#include "fft/cpu/pipeline.hpp"
#include "fft/cpu/team.hpp"
#include "fft/cpu/workspace.hpp"
#include "plans/text.hpp"

namespace stagefft {
namespace cpu {
namespace {

template <class Real>
std::unique_ptr<const Executor> make_executor(const plans::Transform& transform, int threads) {
  return std::make_unique<GroupExecutor<Real>>(transform, threads);
}

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] bool is_cpu() const override { return true; }
  [[nodiscard]] std::string name() const override {
    return text("CPU (", best_kernels<float>().front().target, ")");
  }
  void synchronize() const override {}

  [[nodiscard]] void* allocate(std::size_t bytes) const override { return cpu::allocate(bytes); }
  void release(void* memory) const noexcept override { cpu::release(memory); }
  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    std::memmove(to, from, bytes);
  }
  void check_memory(const char* /*argument*/, const void* /*pointer*/) const override {}

  [[nodiscard]] std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                     const PlanOptions& options) const override {
    const int threads = options.threads > 0 ? options.threads : default_threads();
    if (transform.fused) return plan_pipeline(*this, transform, threads);
    return transform.precision == Precision::fp32 ? make_executor<float>(transform, threads)
                                                  : make_executor<double>(transform, threads);
  }
};

}  // namespace
}  // namespace cpu

std::shared_ptr<const Backend> make_cpu_backend() { return std::make_shared<cpu::CpuBackend>(); }

}  // namespace stagefft

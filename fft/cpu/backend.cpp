#include "fft/backend.hpp"

#include <cstring>
#include <utility>

#include "fft/cpu/base/team.hpp"
#include "fft/cpu/base/workspace.hpp"
#include "fft/cpu/fused/pipeline_executor.hpp"
#include "fft/cpu/plain/copy_executor.hpp"
#include "fft/cpu/plain/plain_executor.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "plans/base/text.hpp"

namespace stagefft {
namespace cpu {
namespace {

class HostMemory final : public detail::Memory {
 public:
  explicit HostMemory(std::size_t bytes) : Memory(allocate(bytes), false) {}
  ~HostMemory() override { release(address()); }
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(std::string why_cpu) : why_cpu_(std::move(why_cpu)) {}

  [[nodiscard]] bool is_cpu() const override { return true; }
  [[nodiscard]] std::string name() const override {
    return text("CPU (", best_kernels<float>().front().target, ")");
  }
  [[nodiscard]] std::string why_cpu() const override { return why_cpu_; }
  void synchronize() const override {}

  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate(std::size_t bytes) const override {
    return std::make_shared<const HostMemory>(bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/,
            Destination /*destination*/) const override {
    std::memmove(to, from, bytes);
  }
  void check_memory(const char* /*argument*/, const void* /*pointer*/,
                    std::optional<Stream> /*stream*/) const override {}

  [[nodiscard]] std::shared_ptr<const Pool> pool() const override {
    return std::make_shared<const SparePool>();
  }

  [[nodiscard]] int largest_prime(const plans::Transform& /*transform*/) const override {
    return max_radix;
  }

  [[nodiscard]] std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                     const PlanOptions& options) const override {
    if (std::cmp_greater(transform.affine_index_count, max_affine_indices)) {
      fail("too many axes wrap round for the CPU; Shift or wrap at most 5 in one pipeline");
    }
    const int threads = threads_or_default(options.threads);
    return transform.precision == Precision::fp32 ? plan<float>(transform, threads)
                                                  : plan<double>(transform, threads);
  }

 private:
  template <class Real>
  static std::unique_ptr<const Executor> plan(const plans::Transform& transform, int threads) {
    if (CopyExecutor<Real>::suits(transform))
      return std::make_unique<CopyExecutor<Real>>(transform, threads);
    // A few interleaved channels cannot fill a vector's lanes, so they are gathered into rows too.
    // The more of them there are, the longer they must be for that to pay.
    const std::optional<std::size_t> found = find_channels(transform);
    const std::int64_t channels = found ? transform.batch[*found].size : most_lanes;
    const bool gathers = channels <= (sizeof(Real) == 4 ? 4 : 3) &&
                         plans::volume(transform.axes) >= 8 * channels * channels;
    if (transform.is_fused() || gathers)
      return std::make_unique<PipelineExecutor<Real>>(transform, threads);
    return std::make_unique<PlainExecutor<Real>>(transform, threads);
  }

  std::string why_cpu_;
};

}  // namespace
}  // namespace cpu

std::shared_ptr<const Backend> make_cpu_backend(std::string why_cpu) {
  return std::make_shared<cpu::CpuBackend>(std::move(why_cpu));
}

}  // namespace stagefft

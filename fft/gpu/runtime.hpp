// What fft/gpu needs from a device. fft/cuda implements it, and so does the tests' emulator.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <stagefft/buffer.hpp>

#include "fft/backend.hpp"
#include "fft/gpu/kernel.hpp"
#include "fft/gpu/roots.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::gpu {

/// A kernel that is ready to launch.
struct LoadedKernel {
  void* handle = nullptr;
  /// The CUDA context that it belongs to.
  unsigned long long context = 0;
  BlockShape shape;
  /// The local memory of each thread, which holds spilled registers.
  int spilled_bytes = 0;
  /// Keeps it loaded.
  std::shared_ptr<const void> owner{};
};

/// A back end that runs schedules: CUDA, or the tests' emulator. Nothing in fft/gpu calls CUDA.
// NOLINTNEXTLINE(misc-multiple-inheritance): the second base only gives it pointers to itself
class Runtime : public Backend, public std::enable_shared_from_this<Runtime> {
 public:
  [[nodiscard]] bool is_cpu() const final { return false; }
  [[nodiscard]] int largest_prime(const plans::Transform& transform) const final {
    return plans::largest_radix(transform);
  }
  [[nodiscard]] bool adds_frames(const plans::Transform& transform,
                                 const PlanOptions& options) const final;
  [[nodiscard]] std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                     const PlanOptions& options) const final;
  void compile_ahead(std::span<const Request> requests) const final;
  /// An executor for any schedule that fits this device. If there is a second, it runs on a stream
  /// whose context cannot hold the first one's clusters.
  [[nodiscard]] std::unique_ptr<const Executor> load(
      const std::vector<plans::Schedule>& schedules) const;

  /// The limits of the whole GPU.
  [[nodiscard]] virtual const plans::DeviceLimits& limits() const = 0;
  /// The limits of the part that the calling thread's context may use, which may have fewer
  /// multiprocessors and smaller clusters.
  [[nodiscard]] virtual plans::DeviceLimits context_limits() const = 0;

  // These two cache their results, which stay valid for as long as they are held.
  [[nodiscard]] virtual std::vector<LoadedKernel> load_kernels(
      std::span<const Kernel> kernels) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const void> load_table(const RootTable& table) const = 0;

  /// Throws Error if the kernel belongs to another context.
  virtual void check_context(const LoadedKernel& kernel) const = 0;
  /// The most of the kernel's blocks that can form a cluster on the stream's multiprocessors.
  [[nodiscard]] virtual int largest_cluster(const LoadedKernel& kernel, Stream stream) const = 0;
  /// `arguments` points to each of the kernel's arguments.
  virtual void launch(const LoadedKernel& kernel, unsigned blocks, void** arguments,
                      Stream stream) const = 0;
  /// Calls `queue_work` `runs` times on a private stream, and returns the seconds that the device
  /// takes for one call's work.
  [[nodiscard]] virtual double time(int runs,
                                    const std::function<void(Stream)>& queue_work) const = 0;
  /// Between these two, a profiler shows this thread's launches under the name.
  virtual void push_range(const std::string& name) const noexcept = 0;
  virtual void pop_range() const noexcept = 0;

  /// Queues the writing of zeros.
  virtual void clear(void* memory, std::size_t bytes, Stream stream) const = 0;

 private:
  /// `kernels` are the schedules' own.
  [[nodiscard]] std::unique_ptr<const Executor> load(std::vector<plans::Schedule> schedules,
                                                     std::span<const LoadedKernel> kernels) const;
};

}  // namespace stagefft::gpu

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

/// A kernel that is ready to launch. The runtime owns the handle.
struct LoadedKernel {
  void* handle = nullptr;
  /// The CUDA context that it belongs to.
  unsigned long long context = 0;
  BlockShape shape;
  /// It uses local memory.
  bool spills = false;
};

using SharedFilter = std::shared_ptr<const Buffer<std::byte>>;

/// Scratch memory in stream order.
class Pool {
 public:
  virtual ~Pool() = default;
  [[nodiscard]] virtual void* acquire(std::size_t bytes, Stream stream) const = 0;
  virtual void release(void* memory, Stream stream) const = 0;
};

/// A back end that runs schedules: CUDA, or the tests' emulator. Nothing in fft/gpu calls CUDA.
class Runtime : public Backend, public std::enable_shared_from_this<Runtime> {
 public:
  [[nodiscard]] bool is_cpu() const final { return false; }
  [[nodiscard]] std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                     const PlanOptions& options) const final;
  /// An executor for any schedule that fits this device. It prepares a convolution's filter, unless
  /// it is given one.
  [[nodiscard]] std::unique_ptr<const Executor> load(const plans::Schedule& schedule,
                                                     SharedFilter filter = nullptr) const;

  /// Of the whole GPU.
  [[nodiscard]] virtual const plans::DeviceLimits& limits() const = 0;
  /// Of the part that the calling thread's context may use, which may have fewer multiprocessors
  /// and smaller clusters.
  [[nodiscard]] virtual plans::DeviceLimits context_limits() const = 0;

  // What these two return stays valid, and is returned again, for the life of the CUDA context.
  [[nodiscard]] virtual std::vector<LoadedKernel> load_kernels(
      std::span<const Kernel> kernels) const = 0;
  [[nodiscard]] virtual const void* load_table(const RootTable& table) const = 0;

  /// It keeps its memory for as long as anyone holds it.
  [[nodiscard]] virtual std::shared_ptr<const Pool> pool() const = 0;
  /// Throws Error if the kernel belongs to another context, or its clusters do not fit the
  /// stream's.
  virtual void check_launch(const LoadedKernel& kernel, Stream stream) const = 0;
  /// `parameters` points to each of the kernel's arguments.
  virtual void launch(const LoadedKernel& kernel, unsigned blocks, void** parameters,
                      Stream stream) const = 0;
  /// The seconds that one call's work takes on the device, over `runs` calls on a private stream.
  [[nodiscard]] virtual double time(int runs,
                                    const std::function<void(Stream)>& queue_work) const = 0;
  /// Between these two, a profiler shows this thread's launches under the name.
  virtual void push_range(const std::string& name) const noexcept = 0;
  virtual void pop_range() const noexcept = 0;

  /// Queues the writing of zeros.
  virtual void clear(void* memory, std::size_t bytes, Stream stream) const = 0;
};

}  // namespace stagefft::gpu

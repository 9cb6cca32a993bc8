#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <stagefft/plan.hpp>

#include "plans/device_limits.hpp"
#include "plans/transform.hpp"

namespace stagefft {

/// The arguments of one execution, all checked. An empty workspace leaves the executor to find its
/// own.
struct Execution {
  const void* in = nullptr;
  void* out = nullptr;
  ExecuteOptions options{};
  /// On the host, with the transform's `parameter_bytes`.
  const void* parameters = nullptr;
};

/// Runs one transform on one device. Immutable, and safe to call from many threads.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual void execute(const Execution& execution) const = 0;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  /// One indented line for each pass.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// What stands behind a Device.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual bool is_cpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  virtual void synchronize() const = 0;

  /// `bytes` is not zero. Throws Error when memory runs out.
  [[nodiscard]] virtual void* allocate(std::size_t bytes) const = 0;
  virtual void release(void* memory) const noexcept = 0;
  /// Between the host and the device, either way. Complete on return.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  /// Throws Error, naming the argument, unless this device's plans can use the memory.
  virtual void check_memory(const char* argument, const void* pointer) const = 0;

  /// The transform is not empty.
  [[nodiscard]] virtual std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                             const PlanOptions& options) const = 0;
};

std::shared_ptr<const Backend> make_cpu_backend();
/// How many GPUs CUDA lists: none without a driver, or in a build without CUDA.
int cuda_device_count();
/// Throws Error if that GPU is not usable. For tests, it may pose as an older and smaller one, and
/// then runs that one's plans and code.
std::shared_ptr<const Backend> make_cuda_backend(int ordinal,
                                                 const plans::DeviceLimits* posing_as = nullptr);

}  // namespace stagefft

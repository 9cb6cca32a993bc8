// The interface between the public classes and a back end: the CPU, CUDA or the tests' emulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <stagefft/plan.hpp>

#include "fft/memory.hpp"
#include "fft/pool.hpp"
#include "plans/problem/transform.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft {

/// The arguments of one execution, already checked. If `options` has no workspace, the executor
/// must find its own.
struct Execution {
  const void* in = nullptr;
  void* out = nullptr;
  ExecuteOptions options{};
  /// The parameters of users' functions: Transform::parameter_bytes bytes, on the host.
  const void* parameters = nullptr;
  /// Added to the affine indices, if this is one chunk of a larger batch.
  plans::IndexStrides index_offsets{};
  /// For each operation, null or an array to read instead of its own. It may be empty.
  std::span<const void* const> replacements{};
  /// The spectra of the filter's taps, if it has any.
  const void* spectra = nullptr;

  [[nodiscard]] bool replaces(const plans::UserArray& array) const {
    return array.position < replacements.size() && replacements[array.position] != nullptr;
  }
  [[nodiscard]] const void* data_of(const plans::UserArray& array) const {
    return replaces(array) ? replacements[array.position] : array.data;
  }
  [[nodiscard]] const void* data_of(const plans::Filtering& filter) const {
    return filter.taps ? spectra : data_of(filter.product.operand);
  }
};

/// Runs one transform on one device. Immutable, and safe to call from many threads.
class Executor {
 public:
  Executor() = default;
  /// Executors point into themselves.
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Throws if `execute` would refuse this, and writes nothing.
  virtual void check(const Execution& /*execution*/) const {}
  virtual void execute(const Execution& execution) const = 0;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  /// One indented line for each pass.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// If it wants a filter's spectra in an order of its own, the copies that together put them so.
  [[nodiscard]] virtual std::vector<plans::Transform> filter_copies() const { return {}; }
};

/// Whether queued work might still use the memory that a copy writes to.
enum class Destination : std::uint8_t { in_use, unused };

/// What kind of memory an address is in. Managed memory counts as pageable.
enum class Place : std::uint8_t { pageable, pinned, device };

using SharedStream = std::shared_ptr<CUstream_st>;

/// The arguments of Backend::plan.
struct Request {
  plans::Transform transform;
  PlanOptions options{};
};

/// The implementation of a Device.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual bool is_cpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// As Device::why_cpu.
  [[nodiscard]] virtual std::string why_cpu() const { return {}; }
  virtual void synchronize() const = 0;

  /// `bytes` is not zero. Throws Error when memory runs out.
  [[nodiscard]] virtual std::shared_ptr<const detail::Memory> allocate(std::size_t bytes) const = 0;
  /// Copies between the host and the device, in either direction, after earlier work on the stream.
  /// The copy is complete on return.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream,
                    Destination destination) const = 0;
  /// Calls `queue_work` with a stream that waits for no other, and waits for that work.
  virtual void run_now(const std::function<void(Stream)>& queue_work) const { queue_work(nullptr); }
  /// Throws Error, naming the argument, unless this device's plans can use the memory on that
  /// stream. While planning there is no stream, and it is enough that some stream might be able to.
  virtual void check_memory(const char* argument, const void* pointer,
                            std::optional<Stream> stream) const = 0;

  // For work that overlaps with copies. The defaults suit a device whose memory is the host's, and
  // that does all its work at once.

  /// Host memory that `queue_copy` need not wait for.
  [[nodiscard]] virtual std::shared_ptr<const detail::Memory> allocate_pinned(
      std::size_t bytes) const {
    return allocate(bytes);
  }
  [[nodiscard]] virtual Place place_of(const void* /*pointer*/) const { return Place::pageable; }
  /// Makes the device's CUDA context current on this thread, for as long as the result is held.
  [[nodiscard]] virtual std::shared_ptr<const void> enter_context() const { return nullptr; }
  /// It waits for no other stream.
  [[nodiscard]] virtual SharedStream new_stream() const { return nullptr; }
  virtual void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) const {
    copy(to, from, bytes, stream, Destination::in_use);
  }
  virtual void wait_for(Stream /*stream*/) const {}

  /// The pool keeps its memory for as long as anyone holds such a pointer. A CPU's serves one size
  /// only, so each executor needs its own.
  [[nodiscard]] virtual std::shared_ptr<const Pool> pool() const = 0;

  /// If work on the stream is being captured in a graph, that shares the ownership of `held`.
  virtual void keep_for_capture(Stream /*stream*/,
                                const std::shared_ptr<const void>& /*held*/) const {}

  /// The largest prime radix that the back end has a butterfly for, in a transform like this one.
  [[nodiscard]] virtual int largest_prime(const plans::Transform& transform) const = 0;

  /// Whether it can do a lowered transform's OverlapAdd, and the work after that, by itself.
  [[nodiscard]] virtual bool adds_frames(const plans::Transform& /*transform*/,
                                         const PlanOptions& /*options*/) const {
    return false;
  }

  /// The transform must have at least one element, and be one that `plans::lower` returns.
  [[nodiscard]] virtual std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                             const PlanOptions& options) const = 0;
  /// Says that these are about to be planned, so that their kernels can all compile at once.
  virtual void compile_ahead(std::span<const Request> /*requests*/) const {}
};

std::shared_ptr<const Backend> make_cpu_backend(std::string why_cpu = {});

/// The machine has no GPU or no driver, or the build has no CUDA. A GPU that is there but cannot be
/// used gives a plain Error.
class NoGpu : public Error {
 public:
  using Error::Error;
};

/// How many GPUs CUDA lists, which is at least one. Throws NoGpu or Error.
int cuda_device_count();
/// Throws Error if that GPU is not usable. For tests, it may pose as an older and smaller one, and
/// then runs that one's plans and code.
std::shared_ptr<const Backend> make_cuda_backend(int ordinal,
                                                 const plans::DeviceLimits* posing_as = nullptr);

}  // namespace stagefft

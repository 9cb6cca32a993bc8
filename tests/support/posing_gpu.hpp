#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <stagefft/device.hpp>

#include "fft/backend.hpp"
#include "plans/base/text.hpp"

namespace stagefft::test {

/// The CPU, posing as a GPU for the code that moves data to one and from it. Work on a stream runs
/// only when something waits for that stream, so a missing wait gives wrong results. It is for one
/// thread, and must outlive what it allocates.
class PosingGpu final : public Backend {
 public:
  /// Allocating beyond this fails.
  mutable std::size_t device_limit = std::numeric_limits<std::size_t>::max();
  mutable std::size_t device_bytes = 0;
  /// After so many more, launches fail.
  mutable std::int64_t launches_left = std::numeric_limits<std::int64_t>::max();
  /// Executors of smaller batches refuse to run, as clusters do in a small green context.
  mutable std::int64_t smallest_batch = 0;

  [[nodiscard]] bool is_cpu() const override { return false; }
  [[nodiscard]] std::string name() const override { return "a posing GPU"; }
  void synchronize() const override {
    for (const auto& [stream, work] : queues_) wait_for(stream);
  }

  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate(std::size_t bytes) const override {
    if (bytes > device_limit - device_bytes) fail("cannot allocate ", bytes, " bytes");
    return std::make_shared<const Tracked>(*this, cpu_->allocate(bytes), bytes, Place::device);
  }
  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate_pinned(
      std::size_t bytes) const override {
    return std::make_shared<const Tracked>(*this, cpu_->allocate(bytes), bytes, Place::pinned);
  }
  [[nodiscard]] Place place_of(const void* pointer) const override {
    const auto* const address = static_cast<const std::byte*>(pointer);
    const auto found = allocations_.upper_bound(address);
    const bool inside = found != allocations_.end() && address >= found->second.first;
    return inside ? found->second.second : Place::pageable;
  }
  void check_memory(const char* /*argument*/, const void* /*pointer*/,
                    std::optional<Stream> /*stream*/) const override {}

  [[nodiscard]] SharedStream new_stream() const override {
    const auto name = std::make_shared<std::byte>();
    return {name, reinterpret_cast<Stream>(name.get())};
  }
  void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    queues_[stream].emplace_back([=] { std::memcpy(to, from, bytes); });
  }
  void wait_for(Stream stream) const override {
    for (const std::function<void()>& work : std::exchange(queues_[stream], {})) work();
  }
  void copy(void* to, const void* from, std::size_t bytes, Stream stream,
            Destination /*destination*/) const override {
    wait_for(stream);
    std::memcpy(to, from, bytes);
  }
  void run_now(const std::function<void(Stream)>& queue_work) const override {
    queue_work(nullptr);
    wait_for(nullptr);
  }

  [[nodiscard]] std::shared_ptr<const Pool> pool() const override {
    return std::make_shared<const QueuedPool>(*this);
  }
  [[nodiscard]] int largest_prime(const plans::Transform& transform) const override {
    return cpu_->largest_prime(transform);
  }
  [[nodiscard]] std::unique_ptr<const Executor> plan(const plans::Transform& transform,
                                                     const PlanOptions& options) const override {
    return std::make_unique<QueuedExecutor>(*this, cpu_->plan(transform, options),
                                            plans::volume(transform.batch));
  }

 private:
  class Tracked final : public detail::Memory {
   public:
    Tracked(const PosingGpu& gpu, std::shared_ptr<const Memory> memory, std::size_t bytes,
            Place place)
        : Memory(memory->address(), place == Place::device),
          gpu_(gpu),
          memory_(std::move(memory)),
          bytes_(bytes) {
      std::memset(address(), 0xff, bytes);  // NaN
      gpu.allocations_[end()] = {end() - bytes, place};
      if (on_gpu()) gpu.device_bytes += bytes;
    }
    ~Tracked() override {
      gpu_.synchronize();
      gpu_.allocations_.erase(end());
      if (on_gpu()) gpu_.device_bytes -= bytes_;
    }

   private:
    [[nodiscard]] const std::byte* end() const {
      return static_cast<std::byte*>(address()) + bytes_;
    }

    const PosingGpu& gpu_;
    std::shared_ptr<const Memory> memory_;
    std::size_t bytes_;
  };

  class QueuedPool final : public Pool {
   public:
    explicit QueuedPool(const PosingGpu& gpu) : gpu_(gpu) {}
    [[nodiscard]] void* acquire(std::size_t bytes, Stream /*stream*/) const override {
      return new std::byte[bytes];
    }
    void release(void* memory, Stream stream) const override {
      gpu_.queues_[stream].emplace_back([memory] { delete[] static_cast<std::byte*>(memory); });
    }

   private:
    const PosingGpu& gpu_;
  };

  class QueuedExecutor final : public Executor {
   public:
    QueuedExecutor(const PosingGpu& gpu, std::shared_ptr<const Executor> executor,
                   std::int64_t batch)
        : gpu_(gpu), executor_(std::move(executor)), batch_(batch) {}
    void check(const Execution& /*execution*/) const override {
      if (batch_ < gpu_.smallest_batch) fail("the batch is too small");
    }
    void execute(const Execution& given) const override {
      check(given);
      if (gpu_.launches_left-- <= 0) fail("cannot launch a kernel");
      const std::vector replacements(given.replacements.begin(), given.replacements.end());
      gpu_.queues_[given.options.stream].emplace_back([executor = executor_, given, replacements] {
        Execution execution = given;
        execution.replacements = replacements;
        executor->execute(execution);
      });
    }
    [[nodiscard]] std::size_t workspace_bytes() const override {
      return executor_->workspace_bytes();
    }
    [[nodiscard]] std::string describe() const override { return executor_->describe(); }

   private:
    const PosingGpu& gpu_;
    std::shared_ptr<const Executor> executor_;
    std::int64_t batch_;
  };

  std::shared_ptr<const Backend> cpu_ = make_cpu_backend();
  mutable std::map<Stream, std::deque<std::function<void()>>> queues_;
  /// By their ends: their starts, and where they are.
  mutable std::map<const std::byte*, std::pair<const std::byte*, Place>> allocations_;
};

}  // namespace stagefft::test

// A stream-ordered pool made of ordinary allocations. An event marks the end of each one's last
// use.

#include <algorithm>
#include <atomic>
#include <list>
#include <thread>

#include "fft/cuda/graphs.hpp"
#include "fft/cuda/memory.hpp"
#include "fft/cuda/pool.hpp"

namespace stagefft::cuda {
namespace {

/// Work that runs in order: a stream's, or what one capture takes from one stream.
struct Queue {
  /// Of the stream or the capture.
  unsigned long long id = 0;
  /// CUDA gives no id for a stream that is being captured, so these two identify such a stream.
  Stream captured = nullptr;
  std::thread::id thread{};
  CUgraph graph = nullptr;

  static Queue of(Stream stream) {
    CUstreamCaptureStatus status{};
    cuuint64_t capture = 0;
    CUgraph graph = nullptr;
    check(driver().stream_get_capture_info(stream, &status, &capture, &graph, nullptr, nullptr),
          "cannot inspect a stream");
    if (status != CU_STREAM_CAPTURE_STATUS_NONE) {
      return {capture, stream, std::this_thread::get_id(), graph};
    }
    Queue queue;
    check(driver().stream_get_id(stream, &queue.id), "cannot inspect a stream");
    return queue;
  }
  bool operator==(const Queue&) const = default;
};

struct Workspace {
  Workspace(const Gpu& gpu, std::size_t size) : memory(gpu, size), bytes(size) {}
  ~Workspace() {
    if (memory.is_lost()) std::ignore = last_use.release();  // it died with the context
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] bool is_free_for(const Queue& wanted) const {
    if (acquired) return false;
    return queue == wanted || (!in_graph && driver().event_query(last_use.get()) == CUDA_SUCCESS);
  }

  /// Reserves the workspace for a graph, until that and all its copies and instances are destroyed.
  void give_to(CUgraph graph) {
    on_destruction(
        graph, [](void* self) { static_cast<Workspace*>(self)->in_graph = false; }, this);
    in_graph = true;
  }

  GpuMemory memory;
  std::size_t bytes;
  OwnedEvent last_use = make_event(CU_EVENT_DISABLE_TIMING);
  /// Where it was last used.
  Queue queue;
  bool acquired = false;
  std::atomic<bool> in_graph = false;
};

class EventPool final : public Pool {
 public:
  explicit EventPool(const Gpu& gpu) : gpu_(gpu) {}

  [[nodiscard]] void* acquire(std::size_t bytes, Stream stream) const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    const Queue queue = Queue::of(stream);
    const std::scoped_lock lock(mutex_);
    auto found = std::ranges::find_if(workspaces_, [&](const Workspace& each) {
      return each.bytes >= bytes && each.is_free_for(queue);
    });
    if (found == workspaces_.end()) {
      const ContextScope lasting(gpu_, ContextScope::Green::leave);
      found = workspaces_.emplace(found, gpu_, bytes);
    }
    if (queue.graph != nullptr && found->queue != queue) found->give_to(queue.graph);
    found->queue = queue;
    found->acquired = true;
    return found->memory.address();
  }

  void release(void* memory, Stream stream) const override {
    const ContextScope scope(gpu_);
    const std::scoped_lock lock(mutex_);
    Workspace& workspace = *std::ranges::find_if(
        workspaces_, [&](const Workspace& each) { return each.memory.address() == memory; });
    // If the event cannot be recorded, the workspace stays acquired and is never used again.
    workspace.acquired = workspace.queue.graph == nullptr &&
                         driver().event_record(workspace.last_use.get(), stream) != CUDA_SUCCESS;
  }

 private:
  /// Freeing waits for any work that is queued.
  void give_memory_back() noexcept override {
    const std::scoped_lock lock(mutex_);
    workspaces_.remove_if([](const Workspace& each) { return !each.in_graph; });
  }

  Gpu gpu_;
  mutable std::mutex mutex_;
  mutable std::list<Workspace> workspaces_;
};

}  // namespace

std::unique_ptr<Pool> make_event_pool(const Gpu& gpu) { return std::make_unique<EventPool>(gpu); }

}  // namespace stagefft::cuda

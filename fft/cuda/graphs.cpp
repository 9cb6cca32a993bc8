#include "fft/cuda/graphs.hpp"

#include <atomic>
#include <utility>

namespace stagefft::cuda {
namespace {

struct Share {
  std::shared_ptr<const void> held;
  Share* next = nullptr;
};

/// A list of the shares whose graphs are gone. Freeing memory is a CUDA call, so it waits here.
std::atomic<Share*> orphans = nullptr;

void add_orphan(void* data) {
  auto* const share = static_cast<Share*>(data);
  while (!orphans.compare_exchange_weak(share->next, share)) {
  }
}

}  // namespace

void on_destruction(CUgraph graph, CUhostFn callback, void* data) {
  CUuserObject object = nullptr;
  check(driver().user_object_create(&object, data, callback, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
        "cannot give a graph its memory");
  check(driver().graph_retain_user_object(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE),
        "cannot give a graph its memory");
}

void keep_for_capture(CUstream stream, const std::shared_ptr<const void>& held) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  // If this fails, so will the launch, which says why.
  driver().stream_get_capture_info(stream, &status, nullptr, &graph, nullptr, nullptr);
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
  release_from_graphs();  // a program may capture again and again, and make nothing else
  on_destruction(graph, add_orphan, new Share{held});
}

void release_from_graphs() {
  for (Share* share = orphans.exchange(nullptr); share != nullptr;) {
    delete std::exchange(share, share->next);
  }
}

}  // namespace stagefft::cuda

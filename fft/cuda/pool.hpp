// The pools that lend workspaces to executions.
#pragma once

#include <memory>
#include <mutex>

#include "fft/cuda/context.hpp"
#include "fft/pool.hpp"

namespace stagefft::cuda {

/// The workspaces of one context. It is never destroyed, since work that uses it may outlive every
/// plan.
class Pool : public stagefft::Pool {
 public:
  /// The pool keeps its memory while any such pointer lives, and then gives it back.
  [[nodiscard]] std::shared_ptr<const stagefft::Pool> hold();

 private:
  virtual void keep_memory() {}
  /// It may be called when the context has been destroyed.
  virtual void give_memory_back() noexcept = 0;

  std::mutex mutex_;
  int holders_ = 0;
};

/// A CUDA memory pool of the library's own, so the settings of the caller's pools do not change.
std::unique_ptr<Pool> make_driver_pool(const Gpu& gpu);
/// For a GPU that has no memory pools, as some virtual ones do not.
std::unique_ptr<Pool> make_event_pool(const Gpu& gpu);

}  // namespace stagefft::cuda

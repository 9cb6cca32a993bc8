#pragma once

#include "plans/base/text.hpp"

namespace stagefft::detail {

/// One allocation, which a back end's subclass frees. A Buffer shares ownership of it with any
/// pipelines that multiply by that Buffer.
class Memory {
 public:
  Memory(void* address, bool on_gpu) : address_(address), on_gpu_(on_gpu) {}
  virtual ~Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] bool on_gpu() const { return on_gpu_; }
  /// Whether it was freed with its CUDA context.
  [[nodiscard]] virtual bool is_lost() const { return false; }

  void check_not_lost(const char* name) const {
    if (is_lost()) fail(name, " lost its memory when its CUDA context was destroyed or reset");
  }

 private:
  void* address_;
  bool on_gpu_;
};

}  // namespace stagefft::detail

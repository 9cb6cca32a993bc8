#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Memory aligned for tiles. Throws Error when there is not enough.
inline void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes, std::align_val_t{tile_alignment}, std::nothrow);
  if (memory == nullptr) fail("out of memory: the CPU cannot allocate ", bytes, " bytes");
  return memory;
}

inline void release(void* memory) noexcept {
  ::operator delete(memory, std::align_val_t{tile_alignment});
}

/// Scratch memory of one size, for any number of executions at once. It keeps one block between
/// them, since fresh pages cost more than a transform of their contents.
template <class Real>
class Workspace {
 public:
  explicit Workspace(std::int64_t elements) : exact_bytes_(elements * 2 * sizeof(Real)) {}
  ~Workspace() { release(spare_); }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// What a caller must give, with room to align it.
  [[nodiscard]] std::size_t bytes() const { return exact_bytes_ + tile_alignment; }

  /// Calls `work(memory)`, which does not throw, with the caller's memory if there is any.
  template <class Work>
  void lend(std::span<std::byte> given, const Work& work) const {
    void* memory = given.empty() ? spare_.exchange(nullptr) : given.data();
    if (memory == nullptr) memory = allocate(exact_bytes_);
    std::size_t space = bytes();
    work(static_cast<Real*>(std::align(tile_alignment, exact_bytes_, memory, space)));
    if (given.empty()) release(spare_.exchange(memory));
  }

 private:
  std::size_t exact_bytes_;
  mutable std::atomic<void*> spare_ = nullptr;
};

}  // namespace stagefft::cpu

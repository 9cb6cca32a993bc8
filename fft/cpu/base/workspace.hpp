#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "fft/cpu/base/alignment.hpp"
#include "fft/pool.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Allocates memory that is aligned to a cache line. Throws Error when there is not enough.
inline void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes, std::align_val_t{cache_line_bytes}, std::nothrow);
  if (memory == nullptr) fail("out of memory: the CPU cannot allocate ", bytes, " bytes");
  return memory;
}

inline void release(void* memory) noexcept {
  ::operator delete(memory, std::align_val_t{cache_line_bytes});
}

/// Lends out memory of one size. It keeps one allocation between executions, since faulting in
/// fresh pages costs more than transforming their contents.
class SparePool final : public Pool {
 public:
  ~SparePool() override { cpu::release(spare_); }

  [[nodiscard]] void* acquire(std::size_t bytes, Stream /*stream*/) const override {
    void* memory = spare_.exchange(nullptr);
    return memory != nullptr ? memory : allocate(bytes);
  }
  void release(void* memory, Stream /*stream*/) const override {
    cpu::release(spare_.exchange(memory));
  }

 private:
  mutable std::atomic<void*> spare_ = nullptr;
};

/// Scratch memory of a fixed size, for any number of executions at once.
template <class Real>
class Workspace {
 public:
  explicit Workspace(std::int64_t elements) : exact_bytes_(elements * 2 * sizeof(Real)) {}

  /// The size of a workspace that the user provides. It includes room for alignment.
  [[nodiscard]] std::size_t bytes() const { return exact_bytes_ + cache_line_bytes; }

  /// Calls `work(memory)`. The memory is the user's, unless `given` is empty.
  template <class Work>
  void with_memory(std::span<std::byte> given, const Work& work) const {
    std::size_t space = bytes();
    const Loan loan(&pool_, space, {.workspace = given});
    void* memory = loan.data();
    work(static_cast<Real*>(std::align(cache_line_bytes, exact_bytes_, memory, space)));
  }

 private:
  std::size_t exact_bytes_;
  SparePool pool_;
};

}  // namespace stagefft::cpu

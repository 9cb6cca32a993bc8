#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "fft/cpu/kernel.hpp"
#include "plans/text.hpp"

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

/// The scratch memory of one execution: the caller's if there is any, or else its own.
template <class Real>
class Workspace {
 public:
  /// What a caller must give for `elements` complex numbers, with room to align them.
  static std::size_t bytes(std::int64_t elements) { return exact_bytes(elements) + tile_alignment; }

  Workspace(std::span<std::byte> given, std::int64_t elements)
      : owned_(given.empty() ? allocate(exact_bytes(elements)) : nullptr, release),
        data_(owned_.get()) {
    if (owned_) return;
    void* start = given.data();
    std::size_t space = given.size();
    data_ = std::align(tile_alignment, exact_bytes(elements), start, space);
  }

  [[nodiscard]] Real* at(std::int64_t element) const {
    return static_cast<Real*>(data_) + (2 * element);
  }

 private:
  static std::size_t exact_bytes(std::int64_t elements) {
    return static_cast<std::size_t>(elements) * 2 * sizeof(Real);
  }

  std::unique_ptr<void, decltype(&release)> owned_;
  void* data_;
};

}  // namespace stagefft::cpu

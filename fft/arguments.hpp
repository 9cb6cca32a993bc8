// Checks on the arrays that an execution is given. Each throws Error, naming the argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <stagefft/device.hpp>
#include <stagefft/pointer.hpp>

#include "fft/backend.hpp"
#include "fft/memory.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::detail {

/// The addresses [begin, end).
struct Range {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;

  [[nodiscard]] bool intersects(const Range& other) const {
    return begin < other.end && other.begin < end;
  }
};

inline Range range_of(const void* pointer, plans::Extent extent) {
  const auto origin = reinterpret_cast<std::intptr_t>(pointer);
  return {origin + extent.begin, origin + extent.end};
}

/// The alignment is a power of two.
inline void check_address(const char* argument, const void* pointer, int alignment) {
  if (pointer == nullptr) fail(argument, " is a null pointer");
  if ((reinterpret_cast<std::intptr_t>(pointer) & (alignment - 1)) != 0) {
    fail(argument, " is ", pointer, "; it must be aligned to ", alignment, " bytes");
  }
}

/// For memory that the device itself is to use. While planning there is no stream.
inline void check_pointer(const char* argument, const void* pointer, int alignment,
                          const Device& device, std::optional<Stream> stream) {
  check_address(argument, pointer, alignment);
  device.backend().check_memory(argument, pointer, stream);
}

/// The checks that only a Buffer allows, since it records its device and context. `memory` is null
/// for a plain pointer.
inline void check_buffer(const char* argument, const Memory* memory, const Device& device) {
  if (memory == nullptr) return;
  if (memory->on_gpu() && device.is_cpu()) {
    fail(argument, " is a Buffer on a GPU; this plan is for the CPU");
  }
  memory->check_not_lost(argument);
}

/// Checks that an array which was passed whole holds every element that the plan reaches.
inline void check_size(const char* argument, std::size_t size, plans::Extent extent,
                       ElementType type) {
  const int bytes = plans::bytes_of(type);
  if (extent.begin < 0) {
    fail(argument, " is a whole array, but a negative stride leads ", -extent.begin / bytes,
         " elements before its start; pass a pointer to the element whose indices are all zero");
  }
  if (std::cmp_less(size, extent.end / bytes)) {
    fail(argument, " has ", size, " elements; this plan needs ", extent.end / bytes);
  }
}

inline void check_array(const char* argument, const UntypedPointer& array, plans::Extent extent,
                        ElementType type, const Device& device) {
  if (array.size) check_size(argument, *array.size, extent, type);
  check_buffer(argument, array.memory.get(), device);
}

/// A GPU moves a complex number in one access; the CPU needs only its parts aligned.
inline int alignment_of(ElementType type, bool on_cpu) {
  return on_cpu ? plans::bytes_of(type.scalar) : plans::bytes_of(type);
}

}  // namespace stagefft::detail

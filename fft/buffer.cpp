#include <stagefft/buffer.hpp>

#include <cstdint>

#include "fft/backend.hpp"
#include "plans/text.hpp"

namespace stagefft::detail {

Allocation::Allocation(Device device, std::size_t size, std::size_t element_bytes)
    : memory_(nullptr, Release{std::move(device)}), size_(size), element_bytes_(element_bytes) {
  if (size > PTRDIFF_MAX / element_bytes) {
    fail("a buffer of ", size, " elements of ", element_bytes, " bytes overflows");
  }
  if (size > 0) {
    memory_.reset(memory_.get_deleter().device.backend().allocate(size * element_bytes));
  }
}

void Allocation::Release::operator()(void* memory) const noexcept {
  device.backend().release(memory);
}

void Allocation::copy_from_host(const void* host, std::size_t size, Stream stream) {
  copy(data(), host, size, stream);
}

void Allocation::copy_to_host(void* host, std::size_t size, Stream stream) const {
  copy(host, data(), size, stream);
}

void Allocation::copy(void* to, const void* from, std::size_t size, Stream stream) const {
  if (size != this->size()) {
    fail("the host array has ", size, " elements; it must match the buffer's ", this->size());
  }
  if (size > 0) {
    memory_.get_deleter().device.backend().copy(to, from, size * element_bytes_, stream);
  }
}

}  // namespace stagefft::detail

#include <stagefft/buffer.hpp>

#include <cstdint>

#include "fft/backend.hpp"
#include "plans/base/text.hpp"

namespace stagefft::detail {
namespace {

void copy(const Device& device, const Memory* memory, void* to, const void* from, std::size_t bytes,
          Stream stream, Destination destination) {
  if (bytes == 0) return;
  memory->check_not_lost("this Buffer");
  device.backend().copy(to, from, bytes, stream, destination);
}

}  // namespace

Allocation::Allocation(Device device, std::size_t size, std::size_t element_bytes)
    : device_(std::move(device)), size_(size), element_bytes_(element_bytes) {
  if (size > PTRDIFF_MAX / element_bytes) {
    fail("a buffer of ", size, " elements of ", element_bytes, " bytes overflows");
  }
  if (size == 0) return;
  memory_ = device_.backend().allocate(size * element_bytes);
  data_ = memory_->address();
}

Allocation::Allocation(Device device, std::size_t size, std::size_t element_bytes, const void* host,
                       Stream stream)
    : Allocation(std::move(device), size, element_bytes) {
  copy(device_, memory_.get(), data(), host, bytes_for(size), stream, Destination::unused);
}

void Allocation::copy_from_host(const void* host, std::size_t size, Stream stream) {
  copy(device_, memory_.get(), data(), host, bytes_for(size), stream, Destination::in_use);
}

void Allocation::copy_to_host(void* host, std::size_t size, Stream stream) const {
  copy(device_, memory_.get(), host, data(), bytes_for(size), stream, Destination::in_use);
}

std::size_t Allocation::bytes_for(std::size_t host_size) const {
  if (host_size != size()) {
    fail("the host array has ", host_size, " elements; it must match the buffer's ", size());
  }
  return host_size * element_bytes_;
}

}  // namespace stagefft::detail

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <stagefft/array.hpp>
#include <stagefft/device.hpp>

namespace stagefft {
namespace detail {

/// Buffer without its element type.
class Allocation {
 public:
  Allocation(Device device, std::size_t size, std::size_t element_bytes);
  Allocation(Device device, std::size_t size, std::size_t element_bytes, const void* host,
             Stream stream);
  Allocation(Allocation&&) noexcept = default;
  Allocation& operator=(Allocation&&) noexcept = default;

  [[nodiscard]] const std::shared_ptr<const Memory>& memory() const { return memory_; }
  [[nodiscard]] void* data() const { return memory_ ? data_ : nullptr; }
  [[nodiscard]] std::size_t size() const { return memory_ ? size_ : 0; }
  void copy_from_host(const void* host, std::size_t size, Stream stream);
  void copy_to_host(void* host, std::size_t size, Stream stream) const;

 private:
  /// Throws Error unless the host's array has this one's size.
  [[nodiscard]] std::size_t bytes_for(std::size_t host_size) const;

  Device device_;
  /// Null if it is empty.
  std::shared_ptr<const Memory> memory_;
  void* data_ = nullptr;
  std::size_t size_;
  std::size_t element_bytes_;
};

}  // namespace detail

/// Owns an array in a device's memory. It can be moved, but not copied. A Pipeline that multiplies
/// by it keeps the array alive.
///
/// Copies to and from the host cover the whole buffer. They follow earlier work on their stream and
/// are complete on return.
template <class Element>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Element>, "a buffer's elements are copied as bytes");

 public:
  /// `size` elements, not initialised.
  Buffer(const Device& device, std::size_t size) : allocation_(device, size, sizeof(Element)) {}
  Buffer(const Device& device, std::span<const Element> host, Stream stream = nullptr)
      : allocation_(device, host.size(), sizeof(Element), host.data(), stream) {}

  [[nodiscard]] Element* data() { return static_cast<Element*>(allocation_.data()); }
  [[nodiscard]] const Element* data() const {
    return static_cast<const Element*>(allocation_.data());
  }
  [[nodiscard]] std::size_t size() const { return allocation_.size(); }

  void copy_from_host(std::span<const Element> host, Stream stream = nullptr) {
    allocation_.copy_from_host(host.data(), host.size(), stream);
  }
  void copy_to_host(std::span<Element> host, Stream stream = nullptr) const {
    allocation_.copy_to_host(host.data(), host.size(), stream);
  }
  [[nodiscard]] std::vector<Element> to_host(Stream stream = nullptr) const {
    std::vector<Element> host(size());
    copy_to_host(host, stream);
    return host;
  }

 private:
  friend std::shared_ptr<const detail::Memory> memory_of(const Buffer& buffer) {
    return buffer.allocation_.memory();
  }

  detail::Allocation allocation_;
};

}  // namespace stagefft

#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include <stagefft/array.hpp>
#include <stagefft/elements.hpp>

namespace stagefft {

namespace detail {

/// A variable of its own, since nvcc cannot evaluate the comparison in a member's constraint.
template <class One, class Other>  // NOLINTNEXTLINE(misc-redundant-expression)
inline constexpr bool holds_same = element_type<One> == element_type<Other>;

/// A Pointer without its element type.
struct UntypedPointer {
  UntypedPointer(const void* first) : address(first) {}

  const void* address;
  /// The array's elements, if it was passed whole.
  std::optional<std::size_t> size{};
  /// Null unless the array is a Buffer.
  std::shared_ptr<const Memory> memory{};
};

}  // namespace detail

/// The parameter type of `execute`. It converts from a pointer to any type that holds the same as
/// Type, and from no other. It also converts from a whole array of such a type, whose size
/// `execute` then checks.
template <class Type>
class Pointer {
  using Address = std::conditional_t<std::is_const_v<Type>, const void*, void*>;

 public:
  template <Element Other>
    requires detail::holds_same<Other, Type> && std::convertible_to<Other*, Address>
  Pointer(Other* address) : untyped_(address) {}
  Pointer(std::nullptr_t) : untyped_(nullptr) {}

  /// A Buffer, a vector or a span.
  template <detail::Array Array, class Other = detail::ElementOf<Array>>
    requires detail::holds_same<Other, Type> && std::convertible_to<Other*, Address>
  Pointer(Array& array) : untyped_(array.data()) {
    using detail::memory_of;
    untyped_.size = static_cast<std::size_t>(array.size());
    untyped_.memory = memory_of(array);
  }

  template <Element Other, std::size_t Extent>
    requires detail::holds_same<Other, Type> && std::convertible_to<Other*, Address>
  Pointer(std::span<Other, Extent>&& view) : Pointer(view) {}

  [[nodiscard]] Address get() const { return const_cast<Address>(untyped_.address); }
  /// For the library.
  [[nodiscard]] const detail::UntypedPointer& untyped() const { return untyped_; }

 private:
  detail::UntypedPointer untyped_;
};

}  // namespace stagefft

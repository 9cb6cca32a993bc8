// What the library asks of the arrays that callers pass whole.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <stagefft/elements.hpp>

namespace stagefft::detail {

class Memory;

template <class Type>
using ElementOf = std::remove_pointer_t<decltype(std::declval<Type&>().data())>;

/// Such as a Buffer, a vector or a span.
template <class Type>
concept Array = Element<ElementOf<Type>> && requires(Type& array) { array.size(); };

/// For any array but a Buffer, which has a better overload.
template <class Type>
std::shared_ptr<const Memory> memory_of(const Type& /*array*/) {
  return nullptr;
}

}  // namespace stagefft::detail

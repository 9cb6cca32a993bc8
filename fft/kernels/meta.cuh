// Stands in for <type_traits> and <algorithm>, which would add a second to every NVRTC compile.
#pragma once

namespace stagefft::kernels {

template <class Head, class...>
struct FirstType {
  using Type = Head;
};
template <class... Types>
using FirstOf = typename FirstType<Types...>::Type;
template <class... Types>
using LastOf = decltype((Types{}, ...));

template <bool Condition, class IfTrue, class IfFalse>
struct Selection : FirstType<IfTrue> {};
template <class IfTrue, class IfFalse>
struct Selection<false, IfTrue, IfFalse> : FirstType<IfFalse> {};
template <bool Condition, class IfTrue, class IfFalse>
using Select = typename Selection<Condition, IfTrue, IfFalse>::Type;

template <class One, class Other>
constexpr bool is_same = false;
template <class Type>
constexpr bool is_same<Type, Type> = true;
template <class One, class Other>
concept Same = is_same<One, Other>;

/// Has the compiler's front end work out a value, and not leave that to its optimiser.
template <int Value>
constexpr int constant = Value;

constexpr int smaller(int a, int b) { return a < b ? a : b; }
constexpr int larger(int a, int b) { return a < b ? b : a; }

template <class... Ints>
constexpr int largest(int first, Ints... rest) {
  ((first = larger(first, rest)), ...);
  return first;
}

}  // namespace stagefft::kernels

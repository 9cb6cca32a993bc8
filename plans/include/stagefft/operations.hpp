// What a Pipeline does to its data, in this order:
//
//   element-wise operations
//   Pad
//   Fft and then perhaps Shift, or Convolve, or Correlate
//   Crop
//   element-wise operations
//   Sum
//
// Only the transform is required. The element-wise operations are Multiply, Add, Function,
// Conjugate, RealPart, Magnitude, Power and Log. The last five may also come before Shift or Crop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <stagefft/array.hpp>
#include <stagefft/elements.hpp>
#include <stagefft/stream.hpp>

namespace stagefft {

/// A view of an array that is broadcast against the data as in NumPy: its axes line up with the
/// data's last ones, and one that is missing or has size 1 repeats. It keeps a Buffer's memory
/// alive, and no other.
struct Operand {
  /// Strides count elements. Empty means dense and row-major.
  template <Element Type>
  Operand(const Type* first, std::vector<std::int64_t> sizes, std::vector<std::int64_t> steps = {})
      : data(first), type(element_type<Type>), shape(std::move(sizes)), strides(std::move(steps)) {}

  /// All of a Buffer, a vector or a span, along one axis unless `sizes` says otherwise.
  template <detail::Array Array>
  Operand(Array& array, std::vector<std::int64_t> sizes = {})
      : Operand(array.data(), std::move(sizes), {}) {
    using detail::memory_of;
    memory = memory_of(array);
    size = static_cast<std::int64_t>(array.size());
    if (shape.empty()) shape = {*size};
  }

  template <class Type, std::size_t Extent>
  Operand(std::span<Type, Extent>&& view, std::vector<std::int64_t> sizes = {})
      : Operand(view, std::move(sizes)) {}

  const void* data;
  ElementType type;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
  /// The elements that the array has, where that is known.
  std::optional<std::int64_t> size{};
  /// For the library. If the array is a Buffer, this keeps its memory alive.
  std::shared_ptr<const detail::Memory> memory{};
};

/// By an array in the device's memory, which every execution reads anew. A complex one makes real
/// data complex.
struct Multiply {
  Operand by;
  bool conjugated = false;
};

/// Adds an array, on the same terms as Multiply.
struct Add {
  Operand array;
};

struct Conjugate {};

/// This, Magnitude and Power make the data real.
struct RealPart {};

struct Magnitude {};

/// The squared magnitude.
struct Power {};

/// factor·ln(max(x, floor)), of real data. A factor of 10 / ln 10 turns powers into decibels.
struct Log {
  double floor = 0;
  double factor = 1;
};

/// CUDA source that defines one of these, where Value is float2 or float, or their fp64 forms:
///
///   Value apply(Value value, long long batch, long long index)
///   Value apply(Value value, long long batch, long long index, Parameters parameters)
///
/// `batch` counts row-major over the batch axes, and `index` over the transformed axes of the input
/// or the output. For a GPU only.
struct Function {
  std::string source;
};

/// The input has only these lengths, one for each of `Problem::axes`. Zeros follow, up to `shape`.
struct Pad {
  std::vector<std::int64_t> lengths;
};

/// The transform that the Problem describes.
struct Fft {
  /// Real data gives all n frequencies, as if it were complex, and not only the first n/2 + 1.
  bool full_spectrum = false;
};

/// Moves index 0 to the middle of each transformed axis, except the one along which a
/// real-to-complex transform gives half a spectrum. It is refused if that is the only one.
struct Shift {};

/// y[n] = Σ taps[m]·x[(n - m) mod N]. Along a transformed axis, the taps have any length up to N.
/// They may be on the host or the plan's device, and are read once, after earlier work on `stream`.
struct Convolve {
  Operand taps;
  Stream stream = nullptr;
};

/// y[n] = Σ conj(taps[m])·x[(n + m) mod N], and otherwise as Convolve.
struct Correlate {
  Operand taps;
  Stream stream = nullptr;
};

/// The output has only these lengths, one for each of `Problem::axes`.
struct Crop {
  std::vector<std::int64_t> lengths;
  /// Where each begins. Empty means at 0.
  std::vector<std::int64_t> first{};
};

/// Over a batch axis, which has size 1 in the output. A negative one counts from the end. The order
/// of the additions is fixed.
struct Sum {
  int axis;
};

using Operation = std::variant<Multiply, Function, Pad, Fft, Shift, Convolve, Correlate, Crop,
                               Power, Sum, Add, Conjugate, RealPart, Magnitude, Log>;

namespace detail {

/// A Pipeline's template arguments.
struct Signature {
  ElementType in{};
  ElementType out{};
  std::size_t parameter_bytes = 0;
};

}  // namespace detail

// In one Pipeline.
inline constexpr std::size_t max_operations = 16;
inline constexpr std::size_t max_parameter_bytes = 1024;

}  // namespace stagefft

// What a Pipeline does to its data, in this order:
//
//   Frames
//   element-wise operations
//   Sum
//   Pad
//   Shift, Fft, Shift; or one of Dct, Dst, Convolve, Correlate and Filter
//   Crop
//   element-wise operations
//   Sum or OverlapAdd
//   element-wise operations
//
// Only the transform is required. The element-wise operations are Multiply, Add, Function,
// Conjugate, RealPart, Magnitude, Power and Log. The last five may also directly follow the
// transform or its Shift.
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
      : Operand(element_type<Type>, first, std::move(sizes), std::move(steps)) {}
  /// For a type that is chosen at run time.
  Operand(ElementType element, const void* first, std::vector<std::int64_t> sizes,
          std::vector<std::int64_t> steps)
      : data(first), type(element), shape(std::move(sizes)), strides(std::move(steps)) {}

  /// Stands for an array that every execution gives, so the plan neither reads nor holds one.
  static Operand placeholder(ElementType element, std::vector<std::int64_t> sizes,
                             std::vector<std::int64_t> steps = {}) {
    Operand made(element, nullptr, std::move(sizes), std::move(steps));
    made.is_placeholder = true;
    return made;
  }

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
  bool is_placeholder = false;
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

  bool operator==(const Log&) const = default;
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

/// What lies past the ends of a signal.
enum class Edges : std::uint8_t {
  zeros,
  /// About its first and last samples, which are not repeated: c b | a b c d | c b.
  reflect,
};

/// The input is a signal along the one transformed axis, and has size 1 along the batch axis
/// `axis`. Index f of that axis is the frame that begins at sample `first + f·hop`.
struct Frames {
  int axis;
  std::int64_t hop;
  /// Of the signal.
  std::int64_t length;
  std::int64_t first = 0;
  Edges edges = Edges::zeros;
};

/// The counterpart of Frames: the output is a signal, to which frame f is added from sample
/// `first + f·hop` on. The order of the additions is fixed.
struct OverlapAdd {
  int axis;
  std::int64_t hop;
  std::int64_t length;
  std::int64_t first = 0;
};

/// The input has only these lengths, one for each of `Problem::axes`. The rest of `shape` is zeros.
struct Pad {
  std::vector<std::int64_t> lengths;
  /// Where each begins. Empty means at 0. A negative one counts from the end, and wraps round.
  std::vector<std::int64_t> first{};
};

/// The transform that the Problem describes.
struct Fft {
  /// Real data gives all n frequencies, as if it were complex, and not only the first n/2 + 1.
  bool full_spectrum = false;
};

/// After an Fft it moves index 0 to the middle of each transformed axis, as NumPy's fftshift does.
/// Before one it moves the middle to index 0, as ifftshift does. It leaves out an axis with half a
/// spectrum, and is refused if that is the only one.
struct Shift {};

/// The cosine transform of real data, of type 1 to 4, along each of `Problem::axes`. Like FFTW's,
/// it is not normalised.
struct Dct {
  int type = 2;
};

/// The sine transform, and otherwise as Dct.
struct Dst {
  int type = 2;
};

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

/// Transforms, multiplies by an array in the order of an Fft's output, and transforms back with a
/// factor of 1/N. The array is in the device's memory, and every execution reads it anew.
struct Filter {
  Operand spectrum;
  /// Real data is taken as complex. Otherwise it stays real, and the array is half a spectrum.
  bool full_spectrum = false;
};

/// The output has only these lengths, one for each of `Problem::axes`.
struct Crop {
  std::vector<std::int64_t> lengths;
  /// Where each begins. Empty means at 0. A negative one counts from the end, and wraps round.
  std::vector<std::int64_t> first{};
};

/// Over a batch axis, which has size 1 from then on. A negative one counts from the end. The order
/// of the additions is fixed.
struct Sum {
  int axis;
};

using Operation =
    std::variant<Multiply, Function, Pad, Fft, Shift, Convolve, Correlate, Crop, Power, Sum, Add,
                 Conjugate, RealPart, Magnitude, Log, Frames, OverlapAdd, Dct, Dst, Filter>;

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

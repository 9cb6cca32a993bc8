#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/operations.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>
#include <stagefft/stream.hpp>

#include "plans/base/axes.hpp"
#include "plans/base/elements.hpp"

namespace stagefft::plans {

/// The bytes [begin, end), counted from an array's pointer.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool operator==(const Extent&) const = default;
};

/// The two kinds of strides that the built-in table has entries for, and the rest.
enum class Arrangement : std::uint8_t {
  rows,     ///< the points along the last transformed axis are neighbours, on both sides
  columns,  ///< the transforms are neighbours instead, at least 256 bytes' worth of them
  other,
};

/// The indices [first, first + count). Those past the end of their axis wrap round to its start.
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;

  bool operator==(const Span&) const = default;
};

/// An array that the caller owns.
struct UserArray {
  /// What messages call it.
  std::string name{};
  const void* data = nullptr;
  ElementType type{};
  Extent extent{};
  /// Of its operation. An array that the library makes has none.
  std::size_t position = max_operations;

  bool operator==(const UserArray&) const = default;
};

/// Factors along one axis that the library works out itself. For index i < count, and n = first +
/// i, the factor is exp(-πi·(quadratic·n² + linear·n + constant) / period).
struct Phases {
  std::int64_t period = 1;
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t quadratic = 0;
  std::int64_t linear = 0;
  std::int64_t constant = 0;

  bool operator==(const Phases&) const = default;
};

/// For half a spectrum that goes into a complex transform, or comes out of one. Its *ends* are the
/// frequencies 0 and n/2 along the halved axis. Every other also stands for its negative.
struct HalfSpectrum {
  /// n/2, or -1 if n is odd.
  std::int64_t nyquist = -1;
  /// Multiply all but the ends by 2.
  bool doubles = false;
  /// Make the imaginary parts of the ends zero.
  bool has_real_ends = false;

  bool operator==(const HalfSpectrum&) const = default;
};

/// `alternate` negates the values at which its affine index is odd.
enum class Action : std::uint8_t {
  multiply,
  add,
  function,
  conjugate,
  real_part,
  magnitude,
  power,
  log,
  half_spectrum,
  alternate
};
inline constexpr std::array action_names = {"multiply",      "add",       "function", "conjugate",
                                            "real part",     "magnitude", "power",    "log",
                                            "half spectrum", "alternate"};

/// One operation on each element of the input or the output.
struct Pointwise {
  Action action = Action::power;
  /// The values are real when they reach it.
  bool real = false;
  /// It takes the two parts of a point as two real values; see Port::second_part.
  bool per_part = false;
  /// The number of the affine index that gives the offset into the operand, in elements. A function
  /// has two, this one for its `batch` and the next for its `index`.
  int affine_index = 0;
  int affine_index_count = 0;
  /// The value of that index at the first element of the input or the output.
  std::int64_t origin = 0;
  /// Of a function, only the name.
  UserArray operand{};
  bool conjugated = false;
  std::string source{};
  /// If the library makes the operand: it is the product of these, dense and row-major.
  std::vector<Phases> phases{};
  /// For that action. Its affine index is the frequency along the halved axis.
  HalfSpectrum half{};
  /// An execution may add an odd offset to its affine index, and so misalign pairs of the operand.
  bool has_odd_offsets = false;
  /// For that action.
  Log log{};

  [[nodiscard]] bool has_array() const {
    return action == Action::multiply || action == Action::add;
  }
  /// Whether the values are real when they leave it.
  [[nodiscard]] bool gives_real() const {
    return action == Action::real_part || action == Action::magnitude || action == Action::power ||
           (real && !(has_array() && operand.type.complex));
  }

  bool operator==(const Pointwise&) const = default;
};

/// How a position p outside an array is *folded* into it, once. The kernels have an enum with the
/// same names.
enum class Fold : std::uint8_t {
  none,
  wrap,     ///< to p + period if p < 0, and to p - period if p ≥ period
  reflect,  ///< to -p if p < 0, and to period - p if 2p > period
};

/// The ends of an array along an axis that is not simply one of the transform's, such as the signal
/// under overlapping frames. An affine index gives each point's *position* along that axis. If that
/// lies outside [0, count) even after its fold, the point is padding, or is cropped.
struct Boundary {
  /// The position of the point whose indices are all zero. The array's pointer is at position 0.
  std::int64_t origin = 0;
  std::int64_t count = 1;
  Fold fold = Fold::none;
  std::int64_t period = 0;
  int affine_index = 0;
  /// What one more position adds to the address, and to the port's other affine indices. Those
  /// may be the positions of later boundaries.
  Axis step{};
  /// As in a Pointwise.
  bool has_odd_offsets = false;
  /// Its origin, count and period follow from the transform's length, and no batch axis moves along
  /// it.
  bool is_fixed = false;

  bool operator==(const Boundary&) const = default;
};

/// The input or the output: its array, and the work on each of its elements.
struct Port {
  ElementType type{};
  /// For each of Transform::axes, the indices that the array has, given any Pad, Shift or Crop.
  std::vector<Span> spans{};
  /// In the order in which they apply.
  std::vector<Pointwise> work{};
  /// Likewise. They take indices that count from the start of the spans.
  std::vector<Boundary> boundaries{};
  /// If this is set, the array is real and each complex point is two of its elements. These strides
  /// lead from the real part to the imaginary one.
  std::optional<Axis> second_part{};

  /// Whether the values are real all the way through it.
  [[nodiscard]] bool stays_real() const {
    return !type.complex && !second_part && std::ranges::all_of(work, &Pointwise::gives_real);
  }
  /// The numbers of those that its work and its boundaries read.
  [[nodiscard]] std::vector<int> affine_indices() const;

  bool operator==(const Port&) const = default;
};

/// A cosine or sine transform of real data.
struct Trigonometric {
  /// From 1 to 4.
  int type = 2;
  bool sine = false;

  bool operator==(const Trigonometric&) const = default;
};

/// An OverlapAdd, which adds index i of frame f to index first + f·hop + i of the output. The
/// transformed axis has that output's strides.
struct Overlap {
  /// A batch axis that is not in Transform::batch. Its `out_stride` is 0.
  Axis frames{};
  std::int64_t hop = 1;
  std::int64_t first = 0;
  std::int64_t length = 1;

  bool operator==(const Overlap&) const = default;
};

/// What the library makes a filter's spectra from. It makes one for each *channel*.
struct Taps {
  UserArray array{};
  Stream stream = nullptr;
  /// For each of Transform::axes, the taps' length, with their stride as `in_stride`.
  std::vector<Axis> axes{};
  /// The same for the batch axes, fastest first. The size is 1 where they repeat.
  std::vector<Axis> channels{};
  /// The number of the affine index that gives an element's channel.
  int affine_index = 0;
  /// For each of Transform::axes, the index that the first tap goes to.
  std::vector<std::int64_t> first{};
  /// If the library makes the taps too, they are the product of these, and `array` is empty.
  std::vector<Phases> phases{};
  /// If this is set, `array` is a Filter's spectrum, and the taps are its transform of this kind.
  std::optional<Kind> from_spectrum{};
  /// Whether a back end may ask for the spectra in an order of its own.
  bool may_reorder = true;

  bool operator==(const Taps&) const = default;
};

/// The product in the middle of a convolution.
struct Filtering {
  /// Its operand is the user's spectrum. With `taps`, only `conjugated` matters, which makes a
  /// correlation.
  Pointwise product{};
  /// Lowering removes those of a Filter whose spectrum can be used as it is.
  std::optional<Taps> taps{};

  [[nodiscard]] int affine_index() const {
    return taps ? taps->affine_index : product.affine_index;
  }

  bool operator==(const Filtering&) const = default;
};

/// A problem that has passed `validate`. No count or byte offset in it overflows. Strides count
/// the elements of their own side.
struct Transform {
  Precision precision = Precision::fp32;
  /// With a filter, that of the forward transform.
  Kind kind = Kind::complex;
  Direction direction = Direction::forward;
  double scale = 1.0;
  /// The transformed axes, slowest in the output first, except that a real transform's halved axis
  /// is last. Sizes are the real side's. Only the last can be 1, and then only
  /// if it is halved or alone. A real transform that is lowered to a complex one keeps its axes.
  std::vector<Axis> axes{};
  /// The other axes, simplified by their output strides. Empty for a single transform.
  std::vector<Axis> batch{};
  Port in{};
  Port out{};
  std::optional<Filtering> filter{};
  /// A batch axis of at least 2 terms that is not in `batch`. Its `out_stride` is 0.
  std::optional<Axis> summed{};
  /// The same for a Sum before the transform, which follows the input's work.
  std::optional<Axis> input_terms{};

  // These three are lowered. A back end sees the last two only if it adds up the frames itself.
  std::optional<Trigonometric> trigonometric{};
  std::optional<Overlap> overlap{};
  /// It follows the Sum or the OverlapAdd.
  std::vector<Pointwise> last_work{};

  int affine_index_count = 0;
  std::size_t parameter_bytes = 0;
  /// Why the types or the strides rule out `in == out`. Empty if they allow it.
  std::string why_not_in_place{};
  /// For people: an indented line for each operation, unless there is only an Fft.
  std::string operations{};

  [[nodiscard]] bool empty() const { return volume(batch) == 0; }
  /// Whether the axis is the one along which a real transform has half a spectrum.
  [[nodiscard]] bool halves(std::size_t axis) const {
    return kind != Kind::complex && axis + 1 == axes.size();
  }
  /// Whether it has work or types that only a Pipeline can ask for.
  [[nodiscard]] bool is_fused() const;
  /// Null unless its filter's spectra are made from an array of the user's, and not from a chirp.
  [[nodiscard]] const Taps* users_taps() const {
    return filter && filter->taps && filter->taps->phases.empty() ? &*filter->taps : nullptr;
  }
  [[nodiscard]] const Port& port(Side side) const { return side == Side::in ? in : out; }
  [[nodiscard]] Port& port(Side side) { return side == Side::in ? in : out; }
  /// Whether the transform itself takes, or gives, real points.
  [[nodiscard]] bool is_real(Side side) const {
    return kind == (side == Side::in || filter ? Kind::real_to_complex : Kind::complex_to_real);
  }
  /// How many points it takes or gives along an axis.
  [[nodiscard]] std::int64_t points(Side side, std::size_t axis) const;
  /// The frequencies along each axis of a convolution, with the strides of a dense array as
  /// `out_stride`. Real data has half a spectrum.
  [[nodiscard]] std::vector<Axis> spectrum_axes() const;
  /// Whether the side's array has them all, so that nothing is padded or cropped.
  [[nodiscard]] bool is_whole(Side side) const;
  /// Whether it also has them in their own order, and has no boundaries.
  [[nodiscard]] bool is_in_order(Side side) const;

  /// Gives the side a whole array of this type, with no work.
  void make_whole(Side side, ElementType type);
  /// Whether the side has the type that a Plan's would.
  [[nodiscard]] bool has_plain_type(Side side) const {
    return port(side).type == ElementType{scalar_of(precision), !is_real(side)};
  }
  [[nodiscard]] int element_bytes(Side side) const { return bytes_of(port(side).type); }
  /// From the lowest element that a side touches to the highest.
  [[nodiscard]] Extent extent(Side side) const;
  /// An axis of size 1, with the strides that would put a second transform right after the first.
  [[nodiscard]] Axis dense_batch() const;

  bool operator==(const Transform&) const = default;
};

/// `axes` and `batch` are as in a Transform.
Arrangement arrangement_of(const std::vector<Axis>& axes, const std::vector<Axis>& batch,
                           Precision precision);

/// The types that a Plan loads and stores.
detail::Signature signature_of(Precision precision, Kind kind);

/// The bytes that these loops reach, with one side's strides.
Extent extent_of(const std::vector<Axis>& axes, Side side, int element_bytes);

/// One line, such as "1000 forward fp32 transforms of 4096 points".
std::string describe(const Transform& transform);

}  // namespace stagefft::plans

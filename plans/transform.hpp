#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>
#include <stagefft/stream.hpp>

#include "plans/axes.hpp"
#include "plans/elements.hpp"

namespace stagefft::plans {

/// The bytes [begin, end), counted from an array's pointer.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// The two layouts that have been measured, and the rest.
enum class Arrangement : std::uint8_t {
  rows,     ///< the points of one axis are neighbours, in the input and the output
  columns,  ///< at least 256 bytes' worth of transforms are, instead
  other,
};

/// The indices [first, first + count).
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// An array that the caller owns.
struct Borrowed {
  /// What messages call it.
  std::string name{};
  const void* data = nullptr;
  ElementType type{};
  Extent extent{};
};

enum class Action : std::uint8_t { multiply, function, power };

/// Work on each element of the input or the output. Its tracks are zero at that array's first.
struct Pointwise {
  Action action = Action::power;
  /// The values are real when they reach it.
  bool real = false;
  /// The offset into the operand, in elements. A function has two: `batch`, and then `index`.
  int track = 0;
  /// Of a function, only the name.
  Borrowed operand{};
  bool conjugated = false;
  std::string source{};
};

/// The input or the output.
struct End {
  ElementType type{};
  /// For each of Transform::axes, the indices that the array holds. The input's start at 0.
  std::vector<Span> spans{};
  /// In the order in which they apply.
  std::vector<Pointwise> work{};
};

/// The taps of a convolution or a correlation.
struct Filter {
  Borrowed taps{};
  Stream stream = nullptr;
  bool correlates = false;
  /// For each of Transform::axes, the taps' length, with their stride as `in_stride`.
  std::vector<Axis> axes{};
  /// The same for the batch axes, fastest first. The size is 1 where they repeat.
  std::vector<Axis> channels{};
  /// The number of an element's channel.
  int track = 0;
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
  /// is last. Sizes are powers of two, and the real side's. Only the last can be 1, and then only
  /// if it is halved or alone.
  std::vector<Axis> axes{};
  /// The other axes, simplified by their output strides. Empty for a single transform.
  std::vector<Axis> batch{};
  /// No Plan could have made this.
  bool fused = false;
  End in{};
  End out{};
  std::optional<Filter> filter{};
  /// As Shift says, before the output's spans are taken.
  bool shifts = false;
  /// A batch axis of at least 2 terms that is not in `batch`. Its `out_stride` is 0.
  std::optional<Axis> summed{};
  int track_count = 0;
  std::size_t parameter_bytes = 0;
  /// Why the layout rules out `in == out`. Empty if it allows that.
  std::string in_place_flaw{};

  [[nodiscard]] bool empty() const { return volume(batch) == 0; }
  [[nodiscard]] const End& end(Side side) const { return side == &Axis::in_stride ? in : out; }
  /// Whether the transform itself takes, or gives, real points.
  [[nodiscard]] bool is_real(Side side) const {
    return kind ==
           (side == &Axis::in_stride || filter ? Kind::real_to_complex : Kind::complex_to_real);
  }
  /// How many points it takes or gives along an axis.
  [[nodiscard]] std::int64_t points(Side side, std::size_t axis) const;
  /// Whether the side's array holds them all.
  [[nodiscard]] bool is_whole(Side side) const;

  /// Gives the side an array of this type that does.
  void make_whole(Side side, ElementType type);
  /// Whether that array has the type that a Plan's would.
  [[nodiscard]] bool has_plain_type(Side side) const {
    return end(side).type == ElementType{scalar_of(precision), !is_real(side)};
  }
  [[nodiscard]] int element_bytes(Side side) const { return bytes_of(end(side).type); }
  [[nodiscard]] Arrangement arrangement() const;
  /// From the lowest element that a side touches to the highest.
  [[nodiscard]] Extent extent(Side side) const;
};

/// The bytes that these loops reach, with one side's strides.
Extent extent_of(const std::vector<Axis>& axes, Side side, int element_bytes);

/// One line, such as "1000 forward fp32 transforms of 4096 points".
std::string describe(const Transform& transform);

}  // namespace stagefft::plans

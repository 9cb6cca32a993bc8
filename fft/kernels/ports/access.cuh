// Where the two parts of a point lie in a port's array, and whether the array has them.
#pragma once

#include "fft/kernels/ports/storage.cuh"

namespace stagefft::kernels {

/// All that a port or an operation knows about the point that it is to load, store or work on.
template <class Arguments, class Location>
struct Access {
  /// `part_stride` is the bytes from the first part to the second.
  STAGEFFT_INLINE Access(const Arguments& given, Location first, long long part_stride = 0)
      : arguments(given), parts{first, first} {
    parts[1].address += part_stride;
    if constexpr (Location::count > 0) {
      STAGEFFT_UNROLL
      for (int each = 0; each < Location::count; ++each)
        parts[1].indices[each] += given.per_part(each);
    }
  }

  /// The value of an affine index at the point's part 0 or 1.
  [[nodiscard]] STAGEFFT_INLINE long long affine_index(int number, int part = 0) const {
    return parts[part].indices[number];
  }

  const Arguments& arguments;
  Location parts[2];
  InBounds in_bounds{};
};

/// A point is in bounds if each of these affine indices lies in [0, limit). They are compared as an
/// `Unsigned`, so a negative one is above any limit.
template <class Unsigned, int... Number>
struct Bounds {
  template <class Access>
  static STAGEFFT_INLINE bool contain([[maybe_unused]] const Access& access,
                                      [[maybe_unused]] int part) {
    return ((static_cast<Unsigned>(access.affine_index(Number, part)) <
             static_cast<Unsigned>(access.arguments.limit(Number))) &&
            ...);
  }
};

/// See plans::Fold.
enum class Fold : unsigned char { wrap, reflect };

/// Folds affine index `Number`, which is a position and fits a `Signed`. The indices `Moved`, and
/// perhaps the address, go with it by the strides of move number `Step`.
template <class Signed, Fold How, int Number, int Step, bool MovesAddress, int... Moved>
struct Folding {
  template <class Arguments, class Location>
  static STAGEFFT_INLINE void apply(const Arguments& arguments, Location& location) {
    const auto period = static_cast<Signed>(arguments.move_size(Step));
    const auto position = static_cast<Signed>(location.indices[Number]);
    Signed change = 0;
    if (How == Fold::wrap ? position >= period : position > period / 2)
      change = How == Fold::wrap ? -period : period - (2 * position);
    if (position < 0) change = How == Fold::wrap ? period : -2 * position;
    location.indices[Number] = position + change;
    if (MovesAddress) location.address += change * arguments.move_address(Step);
    ((location.indices[Moved] += change * arguments.move_index(Step, Moved)), ...);
  }
};

/// Each is a Folding.
template <class... Each>
struct Folds {
  template <class Access>
  static STAGEFFT_INLINE void apply([[maybe_unused]] Access& access) {
    ((Each::apply(access.arguments, access.parts[0]),
      Each::apply(access.arguments, access.parts[1])),
     ...);
  }
};

}  // namespace stagefft::kernels

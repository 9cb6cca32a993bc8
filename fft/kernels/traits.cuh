// The facts about a pass that are fixed when it is compiled. fft/gpu/kernel.cpp writes them into
// the kernel's name, with the members in this order. Sizes, scale and most strides are arguments.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// How an array holds a complex number.
enum class Storage : unsigned char {
  complex,  ///< in one aligned piece
  split,    ///< as two reals, any distance apart
  real,     ///< without its imaginary part
};

/// The public Scalar again, since NVRTC sees only these headers. The two are matched by name.
enum class Scalar : unsigned char {
  int8,
  int16,
  fp16,
  bf16,
  fp32,
  fp64,
  int4,
  uint8,
  uint16,
  int32
};

struct Format {
  Storage storage;
  Scalar scalar;
  /// Nothing will soon touch this data again, so it should leave the caches before other data does.
  bool evict_first;
  /// The bytes between split parts, or 0 if the arguments give them.
  int part_stride = 0;
};

/// When a pass does the fix-up of a real transform. spectrum.cuh has `on_load` and `on_store`, and
/// convolution.cuh has `between`.
enum class FixUp : unsigned char { none, on_load, on_store, between };

/// How a line's number turns into that of its mirror line; see lines.cuh. Bit d of each mask is
/// about digit d.
struct MirrorDigits {
  /// The digits that are negated: those of transformed axes, and not those of the batch.
  unsigned long long negated;
  /// The digit before is the next lower one of the same frequency, so negation borrows from this.
  unsigned long long borrows;
  /// A digit's number. Of a line and its mirror line, the one in which it is lower is the *first*.
  int picks_first;
};

struct FixUpTraits {
  FixUp when;
  MirrorDigits mirror_digits;
  /// With mirror lines, if one of the tile's axes is cut between passes: the product of its
  /// digits in the others. Otherwise 1.
  int cut_points;
  /// Where the fix-up's own roots come from.
  Roots roots;

  /// Whether half of a tile's lines are the mirror lines of the other half, as they are when a real
  /// transform takes several passes. The top tile digit tells the halves apart.
  [[nodiscard]] constexpr bool mirror_lines() const { return mirror_digits.negated != 0; }
  /// Whether a point and its mirror point meet in one thread, for which the mirror lines are
  /// conjugated; see spectrum.cuh. A convolution uses a MirrorExchange instead.
  [[nodiscard]] constexpr bool mirrors_share_threads() const {
    return mirror_lines() && when != FixUp::between;
  }
};

/// Whether a pass discards its input from L2 once it has loaded it, and which way the points of a
/// cache line then run: along the last segment, or from each line to the next.
enum class Discard : unsigned char { nothing, rows, columns };

struct PassTraits {
  /// Of a line's number.
  int digits;
  /// The bytes from one line to the next, if lines differ in nothing else. Otherwise zero.
  int in_pitch;
  int out_pitch;
  bool inverse;
  /// The length of the DFTs that earlier passes have made along the first segment's axis.
  int earlier_points;
  /// The first segment's indices n from size/2 up stand for n - size, and need other
  /// twiddles. A pass with a fix-up on load stores its mirror lines' results that way.
  bool centred;
  bool prefetches;
  /// It is the first pass of each of several chunks. The chunk before writes nothing that it loads,
  /// so it waits for that one only before it stores.
  bool loads_early;
  Discard discards;
  /// Its tiles divide its lines exactly, or in a join each group's. So none reaches past the end.
  bool has_whole_tiles;
  /// Tiles should start on a cache line on that side; see Addresses::rotate_columns.
  bool aligns_in;
  bool aligns_out;
  /// The output folds so that points from the two ends of a line share sectors. L2 takes the parts
  /// of a sector much faster if they come close together.
  bool stores_from_both_ends;
  FixUpTraits fix_up;
  bool convolves;
  bool sums;
  /// How many affine indices there are; see location.cuh.
  int indices;
  int moves;
  /// If the pass adds up terms as it loads, the number of their move. Otherwise -1.
  int input_move;
  int parameter_bytes;
};

enum class Side : unsigned char { in, out };

/// The part of a line that lies along one axis: the tile digits from `First` on, with these
/// radices.
///
/// A stride that is 0 here is known only at run time. The others make each register's offset an
/// immediate.
template <int Number, int First, class OwnRadices, int InStride, int OutStride>
struct Segment {
  static constexpr int number = Number;
  static constexpr int first = First;
  static constexpr int end = First + OwnRadices::count;
  static constexpr int size = OwnRadices::product(0, OwnRadices::count);

  /// The stride on one side, or `argument` if that is not known here.
  static STAGEFFT_INLINE long long stride(Side side, long long argument) {
    const int known = side == Side::in ? InStride : OutStride;
    return known != 0 ? known : argument;
  }

  /// A coordinate along this axis: the input index for Side::in, and the frequency for Side::out.
  /// Each is the other with its digits reversed.
  template <Side Where>
  struct Index {
    static constexpr int weight(int digit) {
      if (digit < First || digit >= end) return 0;
      return Where == Side::in ? OwnRadices::product(digit - First + 1, OwnRadices::count)
                               : OwnRadices::product(0, digit - First);
    }
  };
};

}  // namespace stagefft::kernels

// What is fixed about a pass when it is compiled. Sizes, strides and scale are arguments.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// How an array holds a complex number.
enum class Storage : unsigned char {
  complex,  ///< in one aligned piece
  split,    ///< as two reals, any distance apart
  real,     ///< without its imaginary part
};

enum class Scalar : unsigned char { int8, int16, fp16, bf16, fp32, fp64 };

struct Format {
  Storage storage;
  Scalar scalar;
  /// Nothing will soon touch this data again.
  bool streams;
};

/// Where a pass meets the spectrum of a real transform; see spectrum.cuh and convolution.cuh.
enum class FixUp : unsigned char { none, on_load, on_store, between };

/// How a line's number turns into its twin's. The masks have a bit for each digit.
struct Mirrors {
  /// Not on a batch axis.
  unsigned long long digits;
  /// The digit before is the next lower one of the same frequency.
  unsigned long long borrows;
  /// The twin in which this digit is lower comes first.
  int picks_first;
};

struct FixUpTraits {
  FixUp place;
  Mirrors mirrors;
  /// The stages that other passes have of one of the tile's axes.
  int cut_stages;
  Roots roots;

  /// The transform is larger than a tile, whose top bit tells each line from its mirror image.
  [[nodiscard]] constexpr bool twins() const { return mirrors.digits != 0; }
  /// A convolution's twins are ordinary lines, and meet through a MirrorExchange.
  [[nodiscard]] constexpr bool conjugates_twins() const {
    return twins() && place != FixUp::between;
  }
};

struct PassTraits {
  int rank;
  bool inverse;
  /// Of the first segment's axis, in earlier passes.
  int earlier_stages;
  /// The upper half of that segment's indices count as negative.
  bool centred;
  bool prefetches;
  /// Tiles should start on that side's cache lines, wherever their rows do; see Addresses::rotate.
  bool aligns_in;
  bool aligns_out;
  FixUpTraits fix_up;
  bool convolves;
  bool sums;
  int tracks;
  int parameter_bytes;
};

enum class Side : unsigned char { in, out };

/// The stages that a pass does along one axis: tile bits [First, First + Stages). The strides are
/// the input's, the output's and each track's. One that is not negative is known here, and makes
/// each register's offset an immediate.
template <int Number, int First, int Stages, int... Stride>
struct Segment {
  static constexpr int number = Number;
  static constexpr int first = First;
  static constexpr int stages = Stages;
  static constexpr int end = First + Stages;
  static constexpr int size = 1 << Stages;

  static STAGEFFT_INLINE long long stride(int which, long long argument) {
    constexpr int known[] = {Stride...};
    return known[which] >= 0 ? known[which] : argument;
  }

  /// A coordinate: the input index, or the frequency.
  template <Side Where>
  struct Index {
    static constexpr int weight(int bit) {
      if (bit < First || bit >= end) return 0;
      return 1 << (Where == Side::in ? end - 1 - bit : bit - First);
    }
  };
};

}  // namespace stagefft::kernels

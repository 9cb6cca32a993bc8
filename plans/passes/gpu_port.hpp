// The input or the output of a pass, as a kernel sees it. fft/kernels/ports/ has the same things as
// templates, and enums with the same names.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The arrays of an execution.
enum class Array : std::uint8_t { in, out, workspace };

/// How an array holds a point, which is always a complex number in registers.
enum class Storage : std::uint8_t {
  complex,  ///< in one aligned piece
  split,    ///< as two reals, any distance apart
  real,     ///< without an imaginary part
};

/// What the two parts of a point mean when an operation gets them.
enum class Values : std::uint8_t {
  complex,
  real,  ///< a real number, and a second part that means nothing
  pair,  ///< two real elements, such as an even sample and the odd one after it
};

struct Format {
  Storage storage = Storage::complex;
  Scalar scalar = Scalar::fp32;
  /// The bytes from a real part to its imaginary one, for when they are split.
  std::int64_t part_stride = 0;
  /// It is a real transform's spectrum. If that is dense its rows have n/2 + 1 points, so most do
  /// not start on a sector.
  bool odd_rows = false;
  /// The fraction of the points that is loaded or stored. The others are padding, or are cropped.
  double share = 1;

  /// Of one point.
  [[nodiscard]] int bytes() const { return bytes_of({scalar, storage != Storage::real}); }
};

/// The rest of an affine index, whose strides are in the axes.
struct AffineIndex {
  /// Whether it counts the input's indices or the frequencies. A convolution's output counts like
  /// its input.
  Side side = Side::in;
  /// Its value where the transform's indices are all zero.
  std::int64_t origin = 0;
  /// Its stride from an even real sample to the odd one, or in the filter of real data from
  /// frequency 0 to n/2.
  std::int64_t part = 0;
  /// If it is one of a port's bounds. For half a spectrum, it is HalfSpectrum::nyquist.
  std::int64_t limit = 0;
  /// As in a Boundary.
  bool is_fixed = false;
};

/// A further stride that kernels get, which is no loop over the lines: that of a boundary's
/// position, of the input's terms, or of an OverlapAdd's samples.
struct Move {
  /// The size is the boundary's period, or the count of terms.
  Axis step{};
  Side side = Side::in;
  /// As in a Boundary.
  bool is_fixed = false;
};

/// The fold of a boundary.
struct GpuFold {
  Fold fold = Fold::none;
  /// The numbers of the affine index that is the position, and of its Move.
  int position = 0;
  int move = 0;
  /// False if the port's array is not the user's, and has a place for every point.
  bool moves_address = true;
};

/// An element-wise operation, with what a kernel needs to know to apply it to points.
struct GpuPointwise {
  Pointwise work{};
  Values values = Values::complex;
  Format operand{};
};

/// An array, and the work that a pass does as it loads from that or stores to it.
struct GpuPort {
  Array array = Array::in;
  Format format{};
  /// The bytes from the array's pointer to where the transform's indices are all zero.
  std::int64_t offset = 0;
  /// The array has only the points at which each of these affine indices lies in [0, limit). The
  /// others are padding, or are cropped.
  std::vector<int> bounds{};
  std::vector<GpuPointwise> work{};
  /// Nothing will soon touch this data again, so it should leave the caches before other data does.
  bool evict_first = false;
  /// They come before the bounds.
  std::vector<GpuFold> folds{};
  /// Some of `bounds`. If there are any, most threads have no point outside them. Those threads
  /// need no folds, and only the others must take the samples of a pair apart.
  std::vector<int> edges{};
  /// Some position needs more than 32 bits.
  bool has_long_positions = false;
  /// Each point is two elements of a real array.
  bool has_pairs = false;
  /// A fixed boundary folds it, and its elements are neighbours.
  bool has_fixed_folds = false;

  /// The numbers of those that the port reads.
  [[nodiscard]] std::vector<int> affine_indices() const {
    std::vector<int> used = bounds;
    for (const GpuPointwise& each : work) {
      for (int count = 0; count < each.work.affine_index_count; ++count) {
        used.push_back(each.work.affine_index + count);
      }
    }
    return used;
  }

  /// Makes it move the samples of a pair one at a time, and those of its operands too.
  void split_pairs() {
    for (GpuPointwise& each : work) {
      if (each.values == Values::pair && each.operand.storage == Storage::complex)
        each.operand.storage = Storage::split;
    }
    if (has_pairs) format.storage = Storage::split;
  }
};

}  // namespace stagefft::plans

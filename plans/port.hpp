// The host's side of fft/kernels/port.cuh. Enumerators are spelt as the kernels spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/transform.hpp"

namespace stagefft::plans {

enum class Storage : std::uint8_t { complex, split, real };
enum class Values : std::uint8_t { complex, real, pair };

struct Format {
  Storage storage = Storage::complex;
  Scalar scalar = Scalar::fp32;
  /// From a real part to its imaginary one, where they are split.
  std::int64_t part_stride = 0;
  /// A real transform's spectrum, whose dense rows are odd in length and so straddle sectors.
  bool ragged = false;

  /// Of one point.
  [[nodiscard]] int bytes() const { return bytes_of({scalar, storage != Storage::real}); }
};

/// What goes with a track's strides, which are in the axes.
struct Track {
  /// It follows the input's indices, or the output's. In a convolution they are the same.
  Side side = &Axis::in_stride;
  /// Where the transform's indices are all zero.
  std::int64_t origin = 0;
  /// From an even real sample to the odd one, or between the two halves of a real filter.
  std::int64_t part = 0;
  /// If it is a bound.
  std::int64_t limit = 0;
};

/// Pointwise work, as it applies to packed points.
struct Fused {
  Pointwise work{};
  Values values = Values::complex;
  Format operand{};
};

/// An array, and what a pass does as it loads from it or stores to it.
struct Port {
  Format format{};
  /// From the array's pointer to where the transform's indices are all zero.
  std::int64_t offset = 0;
  /// The array holds only the points at which these tracks lie in [0, limit).
  std::vector<int> bounds{};
  /// Points are negated where this track is odd.
  std::optional<int> alternation{};
  std::vector<Fused> work{};

  /// Those that it reads.
  [[nodiscard]] std::vector<int> tracks() const {
    std::vector<int> used = bounds;
    if (alternation) used.push_back(*alternation);
    for (const Fused& each : work) {
      if (each.work.action != Action::power) used.push_back(each.work.track);
      if (each.work.action == Action::function) used.push_back(each.work.track + 1);
    }
    return used;
  }
};

}  // namespace stagefft::plans

#pragma once

#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

#include "fft/cpu/base/prefetcher.hpp"
#include "fft/cpu/simd/pass.hpp"

namespace stagefft::cpu {

/// In place of a stride to imaginary parts: they load as zero, and are not stored. No array has
/// this stride, whereas an input may have a stride of 0.
inline constexpr std::int64_t real_parts_only = std::numeric_limits<std::int64_t>::min();

/// Lines of complex numbers, in *strips* of one line for each lane of a vector. Strides count
/// reals.
template <class Real>
struct Lines {
  Real* data;
  std::int64_t point_stride;
  std::int64_t line_stride;
  std::int64_t strip_stride;
  /// From a real part to its imaginary part, or `real_parts_only`.
  std::int64_t part_stride;

  /// The address of a real part in a strip's first line.
  [[nodiscard]] Real* at(std::int64_t point, std::int64_t strip) const {
    return data + ((point * point_stride) + (strip * strip_stride));
  }
  /// The points first, first + step and so on.
  [[nodiscard]] Lines every(std::int64_t step, std::int64_t first) const {
    return {at(first, 0), step * point_stride, line_stride, strip_stride, part_stride};
  }
  [[nodiscard]] Lines<const Real> read_only() const {
    return {data, point_stride, line_stride, strip_stride, part_stride};
  }
};

/// What helps with data that is not in the caches.
struct Traffic {
  /// Null if there is nothing to prefetch.
  Ahead* ahead = nullptr;
  /// The target will leave the caches before it is read, so stores may bypass them.
  bool streams = false;
};

/// The strips that go through a pass together. The source and the target may be the same memory.
template <class Real>
struct Panel {
  Lines<const Real> source{};
  Lines<Real> target{};
  std::int64_t strips = 1;
  /// The lines in each strip, which may be fewer than the lanes.
  std::int64_t width = 1;
  /// Which twiddles it takes: the number of its first strip or, of columns, its exponent.
  std::int64_t position = 0;
  /// If the source is half a spectrum, the reals from its Re(DC) to its Re(Nyquist).
  std::int64_t nyquist = 0;
  Traffic traffic{};
  /// The strips belong to different transforms, and all have the first one's `position`.
  bool one_position = false;
};

/// The strips that a tile has room for. It is odd, which spreads a strip over the cache's sets.
constexpr std::int64_t tile_pitch(std::int64_t strips) { return strips | 1; }

/// The vector code for one instruction set and width. All widths of one set give the same bits.
template <class Real>
struct Kernel {
  /// Such as "AVX3".
  const char* target;
  int lanes;
  /// `tile` has room for `tile_pitch` strips of the results, and is aligned to `tile_alignment`.
  void (*run)(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile) noexcept;
  /// Folds some strips of one line, along which the lanes run. The source may be the target.
  void (*fold)(const LineFold<Real>& fold, const Panel<Real>& panel) noexcept;
};

using KernelLists = std::tuple<std::vector<Kernel<float>>, std::vector<Kernel<double>>>;

/// The kernels of the best instruction set that this processor has. Each list starts with the
/// widest vectors, and halves them down to 128 bits.
KernelLists best_kernel_lists();

template <class Real>
std::vector<Kernel<Real>> best_kernels() {
  return std::get<std::vector<Kernel<Real>>>(best_kernel_lists());
}

}  // namespace stagefft::cpu

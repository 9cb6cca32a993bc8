#pragma once

#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

#include "fft/cpu/base/prefetcher.hpp"
#include "fft/cpu/simd/pass.hpp"

namespace stagefft::cpu {

/// A `part_stride` that means that there are no imaginary parts: they load as zero, and are not
/// stored. It is not 0, because an input may really have that stride.
inline constexpr std::int64_t real_parts_only = std::numeric_limits<std::int64_t>::min();

/// Where some lines of complex numbers lie in memory. They come in *strips*, which have one line
/// for each lane of a vector. Strides count reals, so a stride of 2 leads to the neighbouring
/// complex number.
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
  /// The same lines with only the points first, first + step and so on.
  [[nodiscard]] Lines every(std::int64_t step, std::int64_t first) const {
    return {at(first, 0), step * point_stride, line_stride, strip_stride, part_stride};
  }
  [[nodiscard]] Lines<const Real> read_only() const {
    return {data, point_stride, line_stride, strip_stride, part_stride};
  }
};

/// The strips that go through a pass together. The source and the target may be the same memory.
template <class Real>
struct Panel {
  Lines<const Real> source{};
  Lines<Real> target{};
  std::int64_t strips = 1;
  /// The lines in each strip, which may be fewer than the lanes.
  std::int64_t width = 1;
  /// Selects the twiddles. For Pass::twiddles and for a LineFixUp, it is the number of the first
  /// strip. For Pass::column_roots, point k is multiplied by w^(k·twiddle_index).
  std::int64_t twiddle_index = 0;
  /// If the source is half a spectrum, the distance in reals from Re(DC) to Re(Nyquist).
  std::int64_t nyquist_offset = 0;
  CacheHints hints{};
  /// Whether all strips take the same twiddles, because they are the same strip of different
  /// transforms.
  bool same_twiddles = false;
};

/// How many strips the tile for a panel has room for. The count is odd, which spreads the points of
/// a strip over the sets of the cache.
constexpr std::int64_t tile_pitch(std::int64_t strips) { return strips | 1; }

/// The vector code for one instruction set and one width. All widths of one instruction set give
/// bit-identical results.
template <class Real>
struct Kernel {
  /// Highway's name for the instruction set, such as "AVX3".
  const char* target;
  int lanes;
  /// Takes a panel through a pass. `tile` is aligned to a cache line, and has room for
  /// `pass.results()` points of `tile_pitch(panel.strips)` strips.
  void (*run)(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile) noexcept;
  /// Does the real fix-up on some strips of one long line, along which the lanes run. The source
  /// may be the target.
  void (*fix_up)(const LineFixUp<Real>& fix_up, const Panel<Real>& panel) noexcept;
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

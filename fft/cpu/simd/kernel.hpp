#pragma once

#include <algorithm>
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
  /// The lines in each strip, which may be fewer than the lanes. With Pass::twiddles, the target
  /// must have room for a full strip even so.
  std::int64_t width = 1;
  /// Selects the twiddles. For Pass::twiddles, it is the number of the first
  /// strip. For Pass::column_roots, point k is multiplied by w^(k·twiddle_index).
  std::int64_t twiddle_index = 0;
  /// If the source is half a spectrum, the distance in reals from Re(DC) to Re(Nyquist).
  std::int64_t nyquist_offset = 0;
  Hints hints{};
  /// Whether all strips take the same twiddles, because they are the same strip of different
  /// transforms.
  bool same_twiddles = false;
};

/// How many strips the tile for a panel has room for. The count is odd, which spreads the points of
/// a strip over the sets of the cache.
constexpr std::int64_t tile_pitch(std::int64_t strips) { return strips | 1; }

/// Takes a panel through a pass. `tile` is aligned to a cache line, and has room for
/// `pass.results()` points of `tile_pitch(panel.strips)` strips.
template <class Real>
using PassCode = void (*)(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile) noexcept;

template <class Real>
struct Call {
  PassCode<Real> code;
  const Pass<Real>* pass;
  Panel<Real> panel;
  Real* tile;
};

struct CallLog {
  template <class Real>
  std::vector<Call<Real>>& calls() {
    return std::get<std::vector<Call<Real>>>(lists);
  }

  std::tuple<std::vector<Call<float>>, std::vector<Call<double>>> lists;
};

/// The vector code for one instruction set and one width. All widths of one instruction set give
/// bit-identical results.
template <class Real>
struct Kernel {
  /// Highway's name for the instruction set, such as "AVX3".
  const char* target;
  int lanes;
  /// Whether it loads and stores fewer neighbouring lines than its lanes as quickly as a full
  /// strip. If so, only the widest kernel has code for several steps, unless they are powers of
  /// two.
  bool has_masks;
  /// The quickest code for a pass, on panels with these strides and this width.
  PassCode<Real> (*code_for)(const Pass<Real>& pass, const Panel<Real>& panel) noexcept;

  /// Runs the pass on the panel or, if the hints ask for that, only logs the call.
  void run(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile) const {
    const PassCode<Real> code = code_for(pass, panel);
    if (panel.hints.log == nullptr) return code(pass, panel, tile);
    panel.hints.log->template calls<Real>().push_back({code, &pass, panel, tile});
  }
};

using KernelLists = std::tuple<std::vector<Kernel<float>>, std::vector<Kernel<double>>>;

/// The kernels of the best instruction set that this processor has. Each list starts with the
/// widest vectors, and halves them down to 128 bits.
KernelLists best_kernel_lists();

template <class Real>
std::vector<Kernel<Real>> best_kernels() {
  return std::get<std::vector<Kernel<Real>>>(best_kernel_lists());
}

/// The widest kernel whose number of lanes `fits`, or else the narrowest.
template <class Real, class Fits>
const Kernel<Real>& widest_kernel(const std::vector<Kernel<Real>>& kernels, Fits fits) {
  return *std::find_if(kernels.begin(), kernels.end() - 1,
                       [&](const Kernel<Real>& kernel) { return fits(kernel.lanes); });
}

}  // namespace stagefft::cpu

// Looks up the roots of unity for a step, and runs its stages with them.
//
// In a step, a thread computes one or more small DFTs. Say that the stages of the axis that have
// come before, in this pass or in earlier ones, have made DFTs of `done` points. Then the frequency
// modulo `done` is settled, and has the same value f for all the points of a small DFT. A stage of
// radix r that brings the DFTs to n points needs the roots W(n)^(j·f) for 0 < j < r. It gets its
// other twiddles by multiplying those with constants.
//
// Since f includes the digits from earlier passes, the twiddles between passes cost no
// multiplication of their own.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/butterfly.cuh"
#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// One root for a frequency below `Done`, from a table that fft/gpu/roots.cpp has made. That has a
/// *row* for each j of each stage.
///
/// A plain table is indexed [row][f]. A two-level one has fine entries, [row][low bits of f], and
/// then coarse ones, [row][high bits of f]. A fine entry holds its root minus 1, which is small, so
/// only the addition in coarse + coarse·fine has a rounding error that matters.
template <Roots Source, int Done, int Rows, class Real>
STAGEFFT_INLINE Complex<Real> look_up_root(const Complex<Real>* table, int row, int frequency) {
  // The row's offset is added last, and so is an immediate.
  if constexpr (Source == Roots::table) {
    return block::load_table(table + frequency + (row * Done));
  } else {
    constexpr int low = fine_bits(Done);
    const Complex<Real>* fine = table + (frequency & ((1 << low) - 1)) + (row << low);
    const Complex<Real>* coarse =
        table + (frequency >> low) + ((Rows << low) + (row * (((Done - 1) >> low) + 1)));
    const Complex<Real> root = block::load_table(coarse);
    return root + (root * block::load_table(fine));
  }
}

/// The `EarlierPasses` of a tile whose axes all begin in it.
struct NoEarlierPasses {
  static constexpr int earlier_points = 1;
  static constexpr bool centred = false;
  template <class Step>
  static STAGEFFT_INLINE int frequency(int /*reg*/) {
    return 0;
  }
};

/// The roots for one round of a step. `EarlierPasses` says what other passes have done to the
/// tile's first axis:
/// - `earlier_points` is the length of their DFTs.
/// - `frequency<Step>(reg)` is the low part of the frequency, for the line in that register.
/// - If `centred`, the indices n from size/2 up stand for n - size. `is_negative<Step>(reg)` says
///   whether a register has such an index. It is input j - r of its first butterfly instead of
///   input j, so it takes the conjugate of the root for r - j.
template <class Real, class Step, class EarlierPasses>
class Twiddles {
  using Radices = typename Step::Radices;

  /// The step's stages need roots up to this one, where another axis begins.
  static constexpr int twiddled_end = [] {
    int stage = Step::first_stage;
    while (stage < Step::first_stage + Step::stages && !Step::starts_axis(stage)) ++stage;
    return Step::roots == Roots::none ? 0 : stage;
  }();

 public:
  /// The roots of one small DFT.
  static constexpr int rows = [] {
    int count = 0;
    for (int stage = Step::first_stage; stage < twiddled_end; ++stage)
      count += Radices::of(stage) - 1;
    return count;
  }();

  /// Loads the roots for the round that begins with register `first`.
  STAGEFFT_INLINE Twiddles(const void* table, const EarlierPasses& before, int first)
      : first_(first) {
    if constexpr (rows > 0) {
      constexpr int begin = Step::axis_begin(Step::first_stage);
      constexpr int earlier = begin == 0 ? EarlierPasses::earlier_points : 1;
      constexpr int done = earlier * Radices::product(begin, Step::first_stage);
      STAGEFFT_UNROLL
      for (int dft = 0; dft < dfts; ++dft) {
        const int reg = first + (dft * Step::radix);
        const int in_tile = Step::template field<begin, Step::first_stage>(reg);
        const int frequency =
            (begin == 0 ? before.template frequency<Step>(reg) : 0) + (in_tile * earlier);
        STAGEFFT_UNROLL
        for (int row = 0; row < rows; ++row) {
          roots_[dft][row] = look_up_root<Step::roots, done, rows>(
              static_cast<const Complex<Real>*>(table), row, frequency);
        }
        if (centred && first_radix == 2) roots_[dft][0] = conjugate(roots_[dft][0]);
      }
    }
  }

  /// Runs the step's stages on the round's registers.
  STAGEFFT_INLINE void apply(Complex<Real>* points) const {
    // With an odd radix, the sign of an index may differ between two butterflies of the first
    // stage. So that stage's twiddles are applied here, point by point.
    constexpr bool by_point = centred && first_radix != 2;
    STAGEFFT_UNROLL
    for (int dft = 0; dft < dfts; ++dft) {
      const int first = first_ + (dft * Step::radix);
      if constexpr (by_point) twiddle_centred(points, first, roots_[dft]);
      butterflies<Step, int{by_point}, twiddled_end>(&points[first], roots_[dft]);
    }
  }

 private:
  static constexpr int dfts = Step::Registers::size / Step::radix;
  static constexpr int first_radix = Radices::of(0);
  static constexpr bool centred = EarlierPasses::centred && Step::first_stage == 0 && rows > 0;

  static STAGEFFT_INLINE void twiddle_centred(Complex<Real>* points, int first,
                                              const Complex<Real>* roots) {
    STAGEFFT_UNROLL
    for (int each = 0; each < Step::radix; ++each) {
      const int j = each % first_radix;
      if (j == 0) continue;
      // Only the middle input's sign depends on the lower digits of the index.
      const bool negative =
          2 * j > first_radix ||
          (2 * j + 1 == first_radix && EarlierPasses::template is_negative<Step>(first + each));
      points[first + each] =
          points[first + each] * (negative ? conjugate(roots[first_radix - j - 1]) : roots[j - 1]);
    }
  }

  int first_;
  Complex<Real> roots_[dfts][larger(rows, 1)]{};
};

}  // namespace stagefft::kernels

// Looks up the roots of unity for a step, and runs its stages with them.
//
// In a step, a thread computes one or more small DFTs of 2^stages points. Say that `done` stages of
// the axis have come before, in this pass or in earlier ones. Then the low `done` bits of the
// frequency are settled, and have the same value f for all the points of a DFT. Its stage s needs
// the one root W(2^(done+s+1))^f, and gets its other twiddles by multiplying with constants.
//
// Since f includes the bits from earlier passes, the twiddles between passes cost no multiplication
// of their own.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/butterfly.cuh"
#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// W(2^(Done+stage+1))^frequency, from a table that fft/gpu/roots.cpp has made.
///
/// A plain table is indexed [stage][f]. A two-level one has fine entries, [stage][low bits of f],
/// and then coarse ones, [stage][high bits of f]. A fine entry holds its root minus 1, which is
/// small, so only the addition in coarse + coarse·fine has a rounding error that matters.
template <Roots Source, int Done, int Stages, class Real>
STAGEFFT_INLINE Complex<Real> look_up_root(const Complex<Real>* table, int stage, int frequency) {
  // The stage's offset is added last, and so is an immediate.
  if constexpr (Source == Roots::table) {
    return block::load_table(table + frequency + (stage << Done));
  } else {
    constexpr int low = fine_bits(Done);
    const Complex<Real>* fine = table + (frequency & ((1 << low) - 1)) + (stage << low);
    const Complex<Real>* coarse =
        table + (frequency >> low) + ((Stages << low) + (stage << (Done - low)));
    const Complex<Real> root = block::load_table(coarse);
    return root + (root * block::load_table(fine));
  }
}

/// The `EarlierPasses` of a tile whose axes all begin in it.
struct NoEarlierPasses {
  static constexpr int earlier_stages = 0;
  static constexpr bool centred = false;

  template <class Step>
  static STAGEFFT_INLINE int frequency(int /*reg*/) {
    return 0;
  }
};

template <class Real, class Step>
class Twiddles {
 public:
  /// Loads the roots. `before` says what other passes have done to the tile's first axis:
  /// - `earlier_stages` is the number of their stages.
  /// - `frequency<Step>(reg)` is the low part of the frequency, for the line in that register.
  /// - If `centred`, the first stage pairs index n with n - size/2 instead of n + size/2, which
  ///   conjugates its root.
  template <class EarlierPasses>
  STAGEFFT_INLINE Twiddles(const void* table, const EarlierPasses& before) {
    if constexpr (twiddled > 0) {
      constexpr int begin = Step::axis_begin(Step::first_stage);
      constexpr int earlier = begin == 0 ? EarlierPasses::earlier_stages : 0;
      STAGEFFT_UNROLL
      for (int dft = 0; dft < dfts; ++dft) {
        const int in_tile = Step::template of<BitField<begin, Step::first_stage>>(dft * radix);
        const int frequency =
            (begin == 0 ? before.template frequency<Step>(dft * radix) : 0) + (in_tile << earlier);
        STAGEFFT_UNROLL
        for (int stage = 0; stage < twiddled; ++stage) {
          roots_[dft][stage] =
              look_up_root<Step::roots, earlier + Step::first_stage - begin, twiddled>(
                  static_cast<const Complex<Real>*>(table), stage, frequency);
        }
        if (EarlierPasses::centred && Step::first_stage == 0) {
          roots_[dft][0] = conjugate(roots_[dft][0]);
        }
      }
    }
  }

  /// Runs the step's stages.
  STAGEFFT_INLINE void apply(Complex<Real>* points) const {
    STAGEFFT_UNROLL
    for (int dft = 0; dft < dfts; ++dft) {
      butterflies<Step, twiddled>(&points[dft * radix], roots_[dft]);
    }
  }

 private:
  /// How many of the step's stages need roots: those before another axis begins.
  static constexpr int twiddled = [] {
    int stages = 0;
    while (stages < Step::stages && !Step::starts_axis(Step::first_stage + stages)) ++stages;
    return Step::roots == Roots::none ? 0 : stages;
  }();
  static constexpr int radix = 1 << Step::stages;
  static constexpr int dfts = Step::Registers::size / radix;

  Complex<Real> roots_[dfts][Step::stages > 0 ? Step::stages : 1]{};
};

}  // namespace stagefft::kernels

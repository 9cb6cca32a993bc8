// The roots of unity that a step needs: one for each stage and each group of 2^stages registers.
//
// With `done` stages behind it, in this pass or earlier ones, a group has resolved a frequency
// f < 2^done, and the root of its stage s is W(2^(done+s+1))^f. The twiddles between passes are
// part of f, so they cost no multiplication of their own.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/butterfly.cuh"
#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// A plain table is [stage][f]. A split one is [stage][low bits of f] and then [stage][high bits];
/// its fine entries hold root - 1, which is small, so the product is rounded only once.
template <class Step, class Real>
STAGEFFT_INLINE Complex<Real> look_up_root(const Complex<Real>* table, int done, int stage,
                                           int frequency) {
  if constexpr (Step::roots == Roots::table) {
    return block::load_table(table + (frequency + (stage << done)));
  } else {
    const int low = fine_bits(done);
    const int fine = (frequency & ((1 << low) - 1)) + (stage << low);
    const int coarse = (Step::stages << low) + (frequency >> low) + (stage << (done - low));
    const Complex<Real> root = block::load_table(table + coarse);
    return root + (root * block::load_table(table + fine));
  }
}

template <class Real, class Step>
class Twiddles {
 public:
  /// `history.stages()` is the count of stages in earlier passes, and `history.frequency<Step>(r)`
  /// what they resolved for the line in register r.
  template <class History>
  STAGEFFT_INLINE Twiddles(const void* table, const History& history) {
    if constexpr (Step::roots != Roots::none) {
      using Resolved = Frequency<Step::first_stage>;
      STAGEFFT_UNROLL
      for (int group = 0; group < groups; ++group) {
        const int in_tile = Step::template of_thread<Resolved>() +
                            Step::template of_register<Resolved>(group * radix);
        const int frequency =
            history.template frequency<Step>(group * radix) + (in_tile << history.stages());
        STAGEFFT_UNROLL
        for (int stage = 0; stage < Step::stages; ++stage) {
          roots_[group][stage] =
              look_up_root<Step>(static_cast<const Complex<Real>*>(table),
                                 history.stages() + Step::first_stage, stage, frequency);
        }
      }
    }
  }

  /// Runs the step's stages.
  STAGEFFT_INLINE void apply(Complex<Real>* points) const {
    STAGEFFT_UNROLL
    for (int group = 0; group < groups; ++group) {
      butterflies<Step::stages, Step::roots != Roots::none>(&points[group * radix], roots_[group]);
    }
  }

 private:
  static constexpr int radix = 1 << Step::stages;
  static constexpr int groups = Step::Registers::size / radix;

  Complex<Real> roots_[groups][Step::stages > 0 ? Step::stages : 1]{};
};

}  // namespace stagefft::kernels

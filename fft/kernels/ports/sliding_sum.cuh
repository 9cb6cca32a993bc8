// The sum of a polyphase filter bank, in which frame f is Σ weight[t]·sample[f + t].
//
// A tile's lines are consecutive frames, and each thread has the same point of several. It slides
// along the samples that those share, and so loads each of them once.
#pragma once

#include "fft/kernels/ports/port.cuh"

namespace stagefft::kernels {

/// All the work of the port `Inner` is products with real weights, which are the same in each
/// frame. Affine index `Frame` is the frame's number, and is among its bounds.
template <int Terms, int Frame, class Inner>
struct SlidingSum : Inner {
  static constexpr int sliding_terms = Terms;

  /// `first` is the first term of the first frame. `stride` leads from a term to the next.
  template <int Frames, class Arguments, class Location, class Real>
  static STAGEFFT_INLINE void add_up(const Arguments& arguments, Location first, Location stride,
                                     Complex<Real>* sums) {
    const auto access = [&](int frame, int term) {
      Location at = first.moved(frame + term, stride);
      at.indices[Frame] += frame;
      return Inner::access(arguments, at);
    };
    // Each sample is loaded as a term of the earliest frame that has it.
    Complex<Real> samples[Frames + Terms - 1];
    STAGEFFT_UNROLL
    for (int each = 0; each < Frames + Terms - 1; ++each) {
      const int latest = smaller(each, Terms - 1);
      samples[each] = Inner::template load<Real>(access(each - latest, latest));
      if (each + 1 < Frames) continue;

      const int term = each + 1 - Frames;
      const Complex<Real> weight = Inner::work(Complex<Real>{1, 1}, access(0, term));
      STAGEFFT_UNROLL
      for (int frame = 0; frame < Frames; ++frame) {
        const Complex<Real> sum = term == 0 ? Complex<Real>{} : sums[frame];
        sums[frame] = {block::multiply_add(weight.re, samples[frame + term].re, sum.re),
                       block::multiply_add(weight.im, samples[frame + term].im, sum.im)};
      }
    }
    STAGEFFT_UNROLL
    for (int frame = 1; frame < Frames; ++frame) {
      if (!Bounds<unsigned, Frame>::contain(access(frame, 0), 0)) sums[frame] = {};
    }
  }
};

}  // namespace stagefft::kernels

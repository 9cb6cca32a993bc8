// What the innermost pass of a convolution does after its stages: the product with the filter, and
// the same stages on the way back.
//
// The last step leaves the highest bits of the frequency in registers, which is where decimation in
// time wants the highest bits of its input. So the inverse is the forward transform's mirror image:
// the same layouts and slots in the opposite order, with the stages' bits numbered backwards. It
// starts without an exchange, and ends with each point where it was loaded.
//
// Real data is packed as in spectrum.cuh. The fold, the product and the fold back come to
//
//   Z[k] <- A[k]·Z[k] + B[k]·conj Z[-k],
//
// and the filter holds A and B; see fft/gpu/filter.cpp.
#pragma once

#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/mirror_exchange.cuh"
#include "fft/kernels/ports/port.cuh"

namespace stagefft::kernels {

/// The addresses of the filter are a track. Outside its bounds, the filter is zero.
template <int Track, class Within, class Inverse>
struct Convolution {
  template <PassTraits Traits, class Forward, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void run(const Addresses& addresses, unsigned term,
                                  Complex<Real>* points) {
    multiply<Traits, typename Forward::Last, Segments...>(addresses, term, points);
    turn_round<typename Forward::Last, typename Inverse::First>(points);
    Inverse::run(points, addresses.arguments().roots + max_steps, NoHistory{});
    turn_round<typename Inverse::Last, typename Forward::First>(points);
  }

 private:
  template <PassTraits Traits, class Step, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void multiply(const Addresses& addresses, unsigned term,
                                       Complex<Real>* points) {
    constexpr bool real = Traits.fix_up.place == FixUp::between;
    using Reflect = MirrorExchange<Real, Step, Side::out, Traits.fix_up.twins(), Segments...>;
    if constexpr (real) Reflect::send_all(points);
    addresses.template for_each<Step, Side::in, Side::out>(
        addresses.template start<Side::in>(0, term), [&](int index, const auto& place) {
          const Site<typename Addresses::Arguments, typename Addresses::Place> site{
              addresses.arguments(), place, {}};
          const auto entry = [&](int part) {
            return Within::hold(site, 0) ? block::load_table(reinterpret_cast<const Complex<Real>*>(
                                               site.track(Track, part)))
                                         : Complex<Real>{};
          };
          points[index] = points[index] * entry(0);
          if constexpr (real) {
            const bool borrows =
                Traits.earlier_stages > 0 && addresses.template line<Step>(index).frequency != 0;
            points[index] =
                multiply_add(conjugate(Reflect::receive(index, borrows)), entry(1), points[index]);
          }
        });
    if constexpr (real) block::barrier();
  }

  /// A coordinate: the number of the register, in the other direction's step.
  template <class Step>
  struct Opposite {
    static constexpr int weight(int bit) {
      return Step::Registers::weight(bit < Inverse::stages ? Inverse::stages - 1 - bit : bit);
    }
  };

  /// Only renames registers. It also swaps the parts, which makes a forward transform inverse.
  template <class From, class To, class Real>
  static STAGEFFT_INLINE void turn_round(Complex<Real>* points) {
    Complex<Real> turned[Inverse::registers];
    STAGEFFT_UNROLL
    for (int index = 0; index < Inverse::registers; ++index) {
      turned[From::template of_register<Opposite<To>>(index)] = {points[index].im,
                                                                 points[index].re};
    }
    STAGEFFT_UNROLL
    for (int index = 0; index < Inverse::registers; ++index) points[index] = turned[index];
  }
};

/// In its place, in every other pass.
struct NoConvolution {};

}  // namespace stagefft::kernels

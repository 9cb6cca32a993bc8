// The middle of a convolution. After the stages of the innermost pass, this multiplies by the
// filter and runs the same stages on the way back.
//
// The last forward step leaves the highest digits of the frequency in registers, which is where
// decimation in time wants the highest digits of its input. So the way back uses the same layouts
// in the opposite order, with the stages numbered from the other end; see
// plans::reversed_steps. It starts without an exchange, and ends with each point where it was
// loaded.
//
// Real data is taken in pairs, as in spectrum.cuh. The real fix-up, the product and the inverse
// fix-up together come to
//
//   Z[k] <- A[k]·Z[k] + B[k]·conj Z[-k],
//
// and the filter holds A and B; see fft/gpu/filter.cpp.
#pragma once

#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/mirror_exchange.cuh"
#include "fft/kernels/ports/port.cuh"

namespace stagefft::kernels {

/// Affine index `Number` is the address of a point's entry in the filter. Outside
/// `FilterBounds` the filter is zero. `WayBack` is the BlockFft with the reversed steps.
template <int Number, class FilterBounds, class WayBack>
struct Convolution {
  template <PassTraits Traits, class Forward, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void run(const Addresses& addresses, unsigned term, Complex<Real>* points,
                                  Trades& trades) {
    multiply<Traits, typename Forward::Last, Segments...>(addresses, term, points, trades);
    reverse_direction<typename Forward::Last, typename WayBack::First>(points);
    WayBack::run(points, addresses.arguments().roots + max_steps, NoEarlierPasses{}, trades);
    reverse_direction<typename WayBack::Last, typename Forward::First>(points);
  }

 private:
  template <PassTraits Traits, class Step, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void multiply(const Addresses& addresses, unsigned term,
                                       Complex<Real>* points, [[maybe_unused]] Trades& trades) {
    constexpr bool real = Traits.fix_up.when == FixUp::between;
    using Mirror = MirrorExchange<Real, Step, Side::out, Traits.fix_up.mirror_lines(), Segments...>;
    if constexpr (real) Mirror::send_all(points, trades);
    addresses.template for_each<Step, Side::in, Side::out>(
        addresses.template start<Side::in>(0, term), [&](int reg, const auto& location) {
          const Access<typename Addresses::Arguments, typename Addresses::Location> access(
              addresses.arguments(), location);
          // For real data, part 0 is A and part 1 is B.
          const auto entry = [&](int part) {
            return FilterBounds::contain(access, 0)
                       ? block::load_table(reinterpret_cast<const Complex<Real>*>(
                             access.affine_index(Number, part)))
                       : Complex<Real>{};
          };
          points[reg] = points[reg] * entry(0);
          if constexpr (real) {
            const bool borrows =
                Traits.earlier_points > 1 && addresses.template line<Step>(reg).frequency != 0;
            points[reg] =
                multiply_add(conjugate(Mirror::receive(reg, borrows)), entry(1), points[reg]);
          }
        });
    if constexpr (real) block::barrier();
  }

  /// A coordinate: the number of the register that holds the same point in `Step`, which belongs to
  /// the other direction.
  template <class Step>
  struct ReversedRegister {
    static constexpr int weight(int digit) {
      return Step::Registers::weight(digit < WayBack::stages ? WayBack::stages - 1 - digit : digit);
    }
  };

  /// Goes from one direction's register numbers to the other's, which costs no instructions. It
  /// also swaps the real and imaginary parts, since a forward transform between two swaps is an
  /// inverse.
  template <class From, class To, class Real>
  static STAGEFFT_INLINE void reverse_direction(Complex<Real>* points) {
    Complex<Real> renamed[From::registers];
    STAGEFFT_UNROLL
    for (int reg = 0; reg < From::registers; ++reg) {
      const int round_start = reg - (reg % From::Registers::size);
      renamed[round_start + From::template of_register<ReversedRegister<To>>(reg)] = {
          points[reg].im, points[reg].re};
    }
    STAGEFFT_UNROLL
    for (int reg = 0; reg < From::registers; ++reg) points[reg] = renamed[reg];
  }
};

/// Takes the place of a Convolution in a pass that has none.
struct NoConvolution {};

}  // namespace stagefft::kernels

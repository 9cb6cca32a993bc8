// The middle of a convolution. After the stages of the innermost pass, this multiplies by the
// filter and runs the same stages on the way back.
//
// The last forward step leaves the highest digits of the frequency in registers, which is where
// decimation in time wants the highest digits of its input. So the way back uses the same layouts
// in the opposite order, with the stages numbered from the other end; see
// plans::reversed_steps. It starts without an exchange, and ends with each point where it was
// loaded.
//
// Real data is taken in pairs, as in spectrum.cuh, which also has the notation. With the filter's
// spectrum H, the real fix-up, the product and the inverse fix-up together come to
//
//   Z[k, K] <- g·p + h·(2a - p),     p = a + Im w·a + i·Re w·b,
//
// where g = H[k, K], h = conj H[-k, M - K] and w = W(2M)^K.
#pragma once

#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/ports/access.cuh"
#include "fft/kernels/spectrum.cuh"

namespace stagefft::kernels {

/// Loads a filter's spectrum, which is zero outside `FilterBounds`. Affine index `Own` is the
/// address of H[k, K], and `Mirror` that of H[-k, M - K]. The second part of each is at the other
/// end of the halved axis.
template <Format As, int Own, int Mirror, bool Conjugated, bool Symmetrizes, class FilterFolds,
          class FilterBounds>
struct Factors {
  template <class Arguments, class Location>
  static STAGEFFT_INLINE Access<Arguments, Location> access(const Arguments& arguments,
                                                            Location location) {
    Access<Arguments, Location> found(arguments, location);
    FilterFolds::apply(found);
    found.in_bounds.re = FilterBounds::contain(found, 0);
    return found;
  }

  /// g, or for complex data the whole factor.
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> own(const Access& access, int part = 0) {
    const Complex<Real> factor =
        load_point<As, Real>(access.affine_index(Own, part), 0, access.in_bounds);
    return Conjugated ? conjugate(factor) : factor;
  }

  /// h.
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> mirror(const Access& access, int part = 0) {
    const Complex<Real> factor =
        load_point<As, Real>(access.affine_index(Mirror, part), 0, access.in_bounds);
    return Conjugated ? factor : conjugate(factor);
  }

  /// For K = 0. As in a complex-to-real transform, only the Hermitian parts of g and h count.
  template <class Real, class Access>
  static STAGEFFT_INLINE void symmetrize([[maybe_unused]] const Access& access,
                                         [[maybe_unused]] Complex<Real>& g,
                                         [[maybe_unused]] Complex<Real>& h) {
    if constexpr (Symmetrizes) {
      const auto mean = [](Complex<Real> a, Complex<Real> b) {
        return Complex<Real>{(a.re + b.re) / 2, (a.im + b.im) / 2};
      };
      g = mean(g, mirror<Real>(access, 1));
      h = mean(h, own<Real>(access, 1));
    }
  }
};

/// `Filter` is Factors. `WayBack` is the BlockFft with the reversed steps.
template <class Filter, class WayBack>
struct Convolution {
  template <PassTraits Traits, class Forward, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void run(const Addresses& addresses, unsigned term, Complex<Real>* points,
                                  Trades& trades) {
    multiply<Traits, typename Forward::Last, Segments...>(addresses, term, points, trades);
    reverse_direction<typename Forward::Last, typename WayBack::First>(points);
    WayBack::run(points, addresses.arguments().roots + max_steps, NoEarlierPasses{}, trades,
                 [](int /*first*/) {});
    reverse_direction<typename WayBack::Last, typename Forward::First>(points);
  }

 private:
  template <PassTraits Traits, class Step, class... Segments, class Addresses, class Real>
  static STAGEFFT_INLINE void multiply(const Addresses& addresses, unsigned term,
                                       Complex<Real>* points, [[maybe_unused]] Trades& trades) {
    const auto for_each_factor = [&](auto visit) {
      addresses.template for_each<Step, Side::in, Side::out>(
          addresses.template start<Side::in>(0, term), [&](int reg, const auto& location) {
            visit(reg, Filter::access(addresses.arguments(), location));
          });
    };
    if constexpr (Traits.fix_up.when == FixUp::none) {
      for_each_factor([&](int reg, const auto& access) {
        points[reg] = points[reg] * Filter::template own<Real>(access);
      });
    } else {
      using Mirror =
          MirrorExchange<Real, Step, Side::out, Traits.fix_up.mirror_lines(), Segments...>;
      Mirror::send_all(points, trades);
      const Spectrum<Real, Addresses, Traits, Step, LastOf<Segments...>, Segments...> spectrum(
          addresses);
      for_each_factor([&](int reg, const auto& access) {
        const bool borrows =
            Traits.earlier_points > 1 && addresses.template line<Step>(reg).frequency != 0;
        const Complex<Real> a = points[reg];
        const Complex<Real> conj_b = Mirror::receive(reg, borrows);
        const Complex<Real> w = spectrum.root_at(reg);
        const Complex<Real> p =
            multiply_add(w.re, {conj_b.im, conj_b.re}, multiply_add(w.im, a, a));
        Complex<Real> g = Filter::template own<Real>(access);
        Complex<Real> h = Filter::template mirror<Real>(access);
        if (spectrum.at_dc(reg)) Filter::symmetrize(access, g, h);
        points[reg] = multiply_add(h, multiply_add(Real{2}, a, {-p.re, -p.im}), g * p);
      });
      block::barrier();
    }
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

// Butterflies: DFTs of a few points, which stay in registers.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_BUTTERFLY) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_BUTTERFLY
#undef STAGEFFT_CPU_BUTTERFLY
#else
#define STAGEFFT_CPU_BUTTERFLY
#endif

#include <algorithm>
#include <array>
#include <cstddef>

#include <numeric>

#include "fft/cpu/simd/tile-inl.hpp"
#include "fft/kernels/constant_root.cuh"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Replaces `even` and `odd` with even ± w·odd, where w = exp(-2πi·Exponent/16) and Exponent < 8.
/// Writing w as cos·(1 - i·tan), or as sin·(cot - i), takes that down to six multiply-adds.
template <std::size_t Exponent, class Tag>
STAGEFFT_HELPER void radix_2(ComplexVec<Tag>& even, ComplexVec<Tag>& odd) {
  // Of the angle from w to the nearest axis.
  constexpr std::size_t angle = Exponent % 4;
  constexpr kernels::ConstantRoot nearest = kernels::constant_root(std::min(angle, 4 - angle), 16);
  const auto factor = hn::Set(Tag{}, static_cast<RealOf<Tag>>(nearest.re));
  const auto tangent = hn::Set(Tag{}, static_cast<RealOf<Tag>>(-nearest.im / nearest.re));

  // w·odd is factor·rotated, or -i·factor·rotated if Exponent >= 4.
  ComplexVec<Tag> rotated = odd;
  if constexpr (angle > 2) {
    rotated = {hn::MulAdd(tangent, odd.real, odd.imag), hn::MulSub(tangent, odd.imag, odd.real)};
  } else if constexpr (angle == 2) {
    rotated = {hn::Add(odd.real, odd.imag), hn::Sub(odd.imag, odd.real)};
  } else if constexpr (angle > 0) {
    rotated = {hn::MulAdd(tangent, odd.imag, odd.real), hn::NegMulAdd(tangent, odd.real, odd.imag)};
  }

  const auto add_and_subtract = [&](hn::Vec<Tag> base, hn::Vec<Tag> term, hn::Vec<Tag>& sum,
                                    hn::Vec<Tag>& difference) HWY_ATTR {
    sum = angle == 0 ? hn::Add(base, term) : hn::MulAdd(factor, term, base);
    difference = angle == 0 ? hn::Sub(base, term) : hn::NegMulAdd(factor, term, base);
  };
  if constexpr (Exponent < 4) {
    add_and_subtract(even.real, rotated.real, even.real, odd.real);
    add_and_subtract(even.imag, rotated.imag, even.imag, odd.imag);
  } else {
    add_and_subtract(even.real, rotated.imag, even.real, odd.real);
    add_and_subtract(even.imag, rotated.real, odd.imag, even.imag);
  }
}

/// Keeps a butterfly's outputs for the next stage.
template <class Tag, std::size_t Count>
struct Registers {
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t index) const {
    return values[index];
  }
  STAGEFFT_HELPER void store(std::size_t index, ComplexVec<Tag> value) { values[index] = value; }
  std::array<ComplexVec<Tag>, Count> values;
};

/// In a DFT of an odd number of points, inputs j and -j have the same cosines and opposite sines.
/// So do outputs k and -k, and this builds up those two from the inputs' sums and differences.
/// It takes references, since Clang with ASan and no optimisation would misalign copies.
template <class Tag>
class OutputPair {
 public:
  /// `root` is W(radix)^(j·k), here for j = 1.
  STAGEFFT_HELPER OutputPair(const ComplexVec<Tag>& first, const ComplexVec<Tag>& sum,
                             const ComplexVec<Tag>& difference,
                             const std::complex<RealOf<Tag>>& root)
      : even_(multiply_add(root.real(), sum, first)),
        odd_(difference * hn::Set(Tag{}, root.imag())) {}

  STAGEFFT_HELPER void add(const ComplexVec<Tag>& sum, const ComplexVec<Tag>& difference,
                           const std::complex<RealOf<Tag>>& root) {
    even_ = multiply_add(root.real(), sum, even_);
    odd_ = multiply_add(root.imag(), difference, odd_);
  }

  template <class Target>
  STAGEFFT_HELPER void store(Target& target, std::size_t k, std::size_t radix) const {
    target.store(k, {hn::Sub(even_.real, odd_.imag), hn::Add(even_.imag, odd_.real)});
    target.store(radix - k, {hn::Add(even_.real, odd_.imag), hn::Sub(even_.imag, odd_.real)});
  }

 private:
  static STAGEFFT_HELPER ComplexVec<Tag> multiply_add(RealOf<Tag> factor, ComplexVec<Tag> value,
                                                      ComplexVec<Tag> base) {
    const auto factors = hn::Set(Tag{}, factor);
    return {hn::MulAdd(factors, value.real, base.real), hn::MulAdd(factors, value.imag, base.imag)};
  }

  ComplexVec<Tag> even_;
  ComplexVec<Tag> odd_;
};

template <class Real, std::size_t Exponent, std::size_t Order>
constexpr std::complex<Real> root_of() {
  constexpr kernels::ConstantRoot root = kernels::constant_root(Exponent % Order, Order);
  return {static_cast<Real>(root.re), static_cast<Real>(root.im)};
}

/// A butterfly's source, whose indices wrap round at `Size`.
template <class Tag, std::size_t Size, std::size_t First, std::size_t Stride, class Source>
struct WrappedSource {
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t index) const {
    return source.load(First + (index % Size * Stride));
  }
  const Source& source;
};

/// The target of the second of two butterflies, of `Low` and `High` points. Its output i is the
/// frequency that is `K` modulo `Low`, and has i as its high digit. If the two radices are coprime,
/// it is instead the one that is i modulo `High`.
template <class Tag, std::size_t Low, std::size_t High, std::size_t K, class Target>
struct SecondTarget {
  STAGEFFT_HELPER void store(std::size_t index, ComplexVec<Tag> value) {
    static constexpr auto frequencies = [] {
      std::array<std::size_t, High> table{};
      for (std::size_t high = 0; high < High; ++high) {
        const std::size_t frequency = K + (Low * high);
        table[std::gcd(Low, High) == 1 ? frequency % High : high] = frequency;
      }
      return table;
    }();
    target.store(frequencies[index], value);
  }
  Target& target;
};

/// The forward DFT of the `Radix` inputs First, First + Stride and so on. It gets them from
/// `source.load(index)`, and gives the results to `target.store(index, value)`. It loads each input
/// as late as it can, but all of them before it stores, so it can work in place.
template <class Tag, std::size_t Radix, std::size_t First = 0, std::size_t Stride = 1, class Source,
          class Target>
STAGEFFT_HELPER void butterfly(const Source& source, Target& target) {
  using Real = RealOf<Tag>;
  constexpr std::size_t three_or_radix = Radix % 3 == 0 ? 3 : Radix;
  constexpr std::size_t odd_prime = Radix % 5 == 0 ? 5 : three_or_radix;
  // 32 points take the arithmetic of steps of 8 and 4, which is how a lone forward row goes.
  constexpr std::size_t high = Radix == 32 ? 4 : odd_prime;
  if constexpr (Radix == 1) {
    target.store(0, source.load(First));
  } else if constexpr (plans::is_power_of_two(Radix) && Radix <= 16) {
    Registers<Tag, Radix / 2> even;
    Registers<Tag, Radix / 2> odd;
    butterfly<Tag, Radix / 2, First, 2 * Stride>(source, even);
    butterfly<Tag, Radix / 2, First + Stride, 2 * Stride>(source, odd);
    unroll<Radix / 2>([&](auto index) HWY_ATTR {
      radix_2<index * (16 / Radix)>(even.values[index], odd.values[index]);
      target.store(index, even.values[index]);
      target.store(index + (Radix / 2), odd.values[index]);
    });
  } else if constexpr (Radix == 3) {
    const ComplexVec<Tag> first = source.load(First);
    ComplexVec<Tag> sum = source.load(First + Stride);
    ComplexVec<Tag> difference = source.load(First + (2 * Stride));
    radix_2<0>(sum, difference);
    const auto half = hn::Set(Tag{}, Real{0.5});
    const auto sine = hn::Set(Tag{}, root_of<Real, 1, 3>().imag());
    const auto real = hn::NegMulAdd(half, sum.real, first.real);
    const auto imag = hn::NegMulAdd(half, sum.imag, first.imag);
    target.store(0, first + sum);
    target.store(
        1, {hn::NegMulAdd(sine, difference.imag, real), hn::MulAdd(sine, difference.real, imag)});
    target.store(
        2, {hn::MulAdd(sine, difference.imag, real), hn::NegMulAdd(sine, difference.real, imag)});
  } else if constexpr (Radix == high) {
    const ComplexVec<Tag> first = source.load(First);
    ComplexVec<Tag> total = first;
    std::array<ComplexVec<Tag>, Radix / 2> sums;
    std::array<ComplexVec<Tag>, Radix / 2> differences;
    unroll<Radix / 2>([&](auto j) HWY_ATTR {
      sums[j] = source.load(First + ((j + 1) * Stride));
      differences[j] = source.load(First + ((Radix - 1 - j) * Stride));
      radix_2<0>(sums[j], differences[j]);
      total = total + sums[j];
    });
    target.store(0, total);
    unroll<Radix / 2>([&](auto each) HWY_ATTR {
      constexpr std::size_t k = each + 1;
      OutputPair<Tag> pair(first, sums[0], differences[0], root_of<Real, k, Radix>());
      unroll<(Radix / 2) - 1>([&](auto j) HWY_ATTR {
        pair.add(sums[j + 1], differences[j + 1], root_of<Real, (j + 2) * k, Radix>());
      });
      pair.store(target, k, Radix);
    });
  } else {
    // Coprime radices need no twiddles between them, if the indices wrap round (Good and Thomas).
    constexpr std::size_t low = Radix / high;
    constexpr bool coprime = std::gcd(low, high) == 1;
    const WrappedSource<Tag, Radix, First, Stride, Source> inputs{source};
    std::array<Registers<Tag, low>, high> parts;
    unroll<high>([&](auto part) HWY_ATTR {
      butterfly<Tag, low, part*(coprime ? low : 1), high>(inputs, parts[part]);
    });
    unroll<low>([&](auto frequency) HWY_ATTR {
      constexpr std::size_t k = frequency;
      Registers<Tag, high> column;
      unroll<high>([&](auto part) HWY_ATTR {
        const auto twiddle = ComplexVec<Tag>::broadcast(root_of<Real, part * k, Radix>());
        column.store(
            part, coprime || part * k == 0 ? parts[part].load(k) : parts[part].load(k) * twiddle);
      });
      SecondTarget<Tag, low, high, k, Target> outputs{target};
      butterfly<Tag, high>(column, outputs);
    });
  }
}

/// The same in loops, for a prime radix that is known only at run time. `roots` is
/// Step::butterfly_roots.
template <class Tag, class Source, class Target>
STAGEFFT_HELPER void prime_butterfly(std::size_t radix, const std::complex<RealOf<Tag>>* roots,
                                     const Source& source, Target& target) {
  const std::size_t half = radix / 2;
  const ComplexVec<Tag> first = source.load(0);
  ComplexVec<Tag> total = first;
  std::array<ComplexVec<Tag>, max_radix / 2> sums;
  std::array<ComplexVec<Tag>, max_radix / 2> differences;
  std::size_t j = 0;
  do {
    ComplexVec<Tag> sum = source.load(j + 1);
    ComplexVec<Tag> difference = source.load(radix - 1 - j);
    radix_2<0>(sum, difference);
    total = total + sum;
    sums[j] = sum;
    differences[j] = difference;
  } while (++j < half);
  target.store(0, total);

  // Three pairs of outputs at once keep the multipliers busy, and share the loads.
  for (std::size_t k = 1; k <= half; k += 3) {
    OutputPair<Tag> one(first, sums[0], differences[0], roots[0]);
    OutputPair<Tag> two(first, sums[0], differences[0], roots[1]);
    OutputPair<Tag> three(first, sums[0], differences[0], roots[2]);
    for (j = 1, roots += 3; j < half; ++j, roots += 3) {
      one.add(sums[j], differences[j], roots[0]);
      two.add(sums[j], differences[j], roots[1]);
      three.add(sums[j], differences[j], roots[2]);
    }
    one.store(target, k, radix);
    if (k + 1 <= half) two.store(target, k + 1, radix);
    if (k + 2 <= half) three.store(target, k + 2, radix);
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

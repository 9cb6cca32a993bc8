// Butterflies: DFTs of up to 32 points, or five stages, that stay in registers.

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

#include "fft/cpu/simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Replaces `even` and `odd` with even ± w·odd, where w = exp(-2πi·Exponent/32) and Exponent < 16.
/// Writing w as cos·(1 - i·tan), or as sin·(cot - i), takes that down to six multiply-adds.
template <std::size_t Exponent, class Tag>
STAGEFFT_HELPER void radix_2(ComplexVec<Tag>& even, ComplexVec<Tag>& odd) {
  // cos(2πk/32) and tan(2πk/32), where k measures the angle from w to the nearest axis. They are
  // literals because they must be known at compile time.
  constexpr std::array cosines{1.0, 0.98078528040323044913, 0.92387953251128675613,
                               0.83146961230254523708, 0.70710678118654752440};
  constexpr std::array tangents{0.0, 0.19891236737965800691, 0.41421356237309504880,
                                0.66817863791929891999};
  constexpr std::size_t angle = Exponent % 8;
  constexpr std::size_t nearest = std::min(angle, 8 - angle);
  const auto factor = hn::Set(Tag{}, static_cast<RealOf<Tag>>(cosines[nearest]));
  const auto tangent = hn::Set(Tag{}, static_cast<RealOf<Tag>>(tangents[nearest % 4]));

  // w·odd is factor·rotated, or -i·factor·rotated if Exponent >= 8.
  ComplexVec<Tag> rotated = odd;
  if constexpr (angle > 4) {
    rotated = {hn::MulAdd(tangent, odd.real, odd.imag), hn::MulSub(tangent, odd.imag, odd.real)};
  } else if constexpr (angle == 4) {
    rotated = {hn::Add(odd.real, odd.imag), hn::Sub(odd.imag, odd.real)};
  } else if constexpr (angle > 0) {
    rotated = {hn::MulAdd(tangent, odd.imag, odd.real), hn::NegMulAdd(tangent, odd.real, odd.imag)};
  }

  const auto add_and_subtract = [&](hn::Vec<Tag> base, hn::Vec<Tag> term, hn::Vec<Tag>& sum,
                                    hn::Vec<Tag>& difference) HWY_ATTR {
    sum = angle == 0 ? hn::Add(base, term) : hn::MulAdd(factor, term, base);
    difference = angle == 0 ? hn::Sub(base, term) : hn::NegMulAdd(factor, term, base);
  };
  if constexpr (Exponent < 8) {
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

/// The forward DFT of the `Radix` inputs First, First + Stride and so on. It gets them from
/// `source.load(index)`, and gives the results to `target.store(index, value)`. It loads each input
/// as late as it can, but all of them before it stores, so it can work in place.
template <class Tag, std::size_t Radix, std::size_t First = 0, std::size_t Stride = 1, class Source,
          class Target>
STAGEFFT_HELPER void butterfly(const Source& source, Target& target) {
  if constexpr (Radix == 1) {
    target.store(0, source.load(First));
  } else {
    Registers<Tag, Radix / 2> even;
    Registers<Tag, Radix / 2> odd;
    butterfly<Tag, Radix / 2, First, 2 * Stride>(source, even);
    butterfly<Tag, Radix / 2, First + Stride, 2 * Stride>(source, odd);
    unroll<Radix / 2>([&](auto index) HWY_ATTR {
      radix_2<index * (32 / Radix)>(even.values[index], odd.values[index]);
      target.store(index, even.values[index]);
      target.store(index + (Radix / 2), odd.values[index]);
    });
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

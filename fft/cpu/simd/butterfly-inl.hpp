// Up to five stages in registers.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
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

/// even ± w·odd, where w = exp(-2 pi i Turn / 32) and Turn < 16. Writing w as cos · (1 - i tan), or
/// as sin · (cot - i), leaves six multiply-adds.
template <std::size_t Turn, class Tag>
STAGEFFT_PIECE void combine(Row<Tag>& even, Row<Tag>& odd) {
  // Of the angle to the nearest axis.
  constexpr std::array cosines{1.0, 0.98078528040323044913, 0.92387953251128675613,
                               0.83146961230254523708, 0.70710678118654752440};
  constexpr std::array tangents{0.0, 0.19891236737965800691, 0.41421356237309504880,
                                0.66817863791929891999};
  constexpr std::size_t angle = Turn % 8;
  constexpr std::size_t nearest = std::min(angle, 8 - angle);
  const auto factor = hn::Set(Tag{}, static_cast<RealOf<Tag>>(cosines[nearest]));
  const auto tangent = hn::Set(Tag{}, static_cast<RealOf<Tag>>(tangents[nearest % 4]));

  Row<Tag> turned = odd;  // but for the factor, and for -i from Turn 8 on
  if constexpr (angle > 4) {
    turned = {hn::MulAdd(tangent, odd.real, odd.imag), hn::MulSub(tangent, odd.imag, odd.real)};
  } else if constexpr (angle == 4) {
    turned = {hn::Add(odd.real, odd.imag), hn::Sub(odd.imag, odd.real)};
  } else if constexpr (angle > 0) {
    turned = {hn::MulAdd(tangent, odd.imag, odd.real), hn::NegMulAdd(tangent, odd.real, odd.imag)};
  }

  const auto split = [&](hn::Vec<Tag> base, hn::Vec<Tag> term, hn::Vec<Tag>& sum,
                         hn::Vec<Tag>& difference) HWY_ATTR {
    sum = angle == 0 ? hn::Add(base, term) : hn::MulAdd(factor, term, base);
    difference = angle == 0 ? hn::Sub(base, term) : hn::NegMulAdd(factor, term, base);
  };
  if constexpr (Turn < 8) {
    split(even.real, turned.real, even.real, odd.real);
    split(even.imag, turned.imag, even.imag, odd.imag);
  } else {
    split(even.real, turned.imag, even.real, odd.real);
    split(even.imag, turned.real, odd.imag, even.imag);
  }
}

/// Keeps a butterfly's outputs for the next stage.
template <class Tag, std::size_t Count>
struct Registers {
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::size_t index) const { return rows[index]; }
  STAGEFFT_PIECE void store(std::size_t index, Row<Tag> row) { rows[index] = row; }
  std::array<Row<Tag>, Count> rows;
};

/// The forward DFT of the inputs First, First + Stride and so on. It loads each as late as it can,
/// and all of them before it stores.
template <class Tag, std::size_t Radix, std::size_t First = 0, std::size_t Stride = 1, class Source,
          class Target>
STAGEFFT_PIECE void butterfly(const Source& source, Target& target) {
  if constexpr (Radix == 1) {
    target.store(0, source.load(First));
  } else {
    Registers<Tag, Radix / 2> even;
    Registers<Tag, Radix / 2> odd;
    butterfly<Tag, Radix / 2, First, 2 * Stride>(source, even);
    butterfly<Tag, Radix / 2, First + Stride, 2 * Stride>(source, odd);
    unroll<Radix / 2>([&](auto index) HWY_ATTR {
      combine<index * (32 / Radix)>(even.rows[index], odd.rows[index]);
      target.store(index, even.rows[index]);
      target.store(index + (Radix / 2), odd.rows[index]);
    });
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

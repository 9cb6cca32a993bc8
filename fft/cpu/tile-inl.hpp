// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_TILE) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_TILE
#undef STAGEFFT_CPU_TILE
#else
#define STAGEFFT_CPU_TILE
#endif

#include <complex>
#include <cstdint>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::ScalableTag<Real>;
template <class Real>
using Vector = hn::Vec<Tag<Real>>;
template <class Real>
inline constexpr std::int64_t lanes = hn::MaxLanes(Tag<Real>{});

/// One complex number from each line of a tile.
template <class Real>
struct Row {
  Vector<Real> real;
  Vector<Real> imag;
};

template <class Real>
HWY_INLINE Row<Real> broadcast(std::complex<Real> value) {
  return {hn::Set(Tag<Real>{}, value.real()), hn::Set(Tag<Real>{}, value.imag())};
}

template <class Real>
HWY_INLINE Row<Real> operator+(Row<Real> left, Row<Real> right) {
  return {hn::Add(left.real, right.real), hn::Add(left.imag, right.imag)};
}

template <class Real>
HWY_INLINE Row<Real> operator-(Row<Real> left, Row<Real> right) {
  return {hn::Sub(left.real, right.real), hn::Sub(left.imag, right.imag)};
}

template <class Real>
HWY_INLINE Row<Real> operator*(Row<Real> left, Row<Real> right) {
  return {hn::NegMulAdd(left.imag, right.imag, hn::Mul(left.real, right.real)),
          hn::MulAdd(left.imag, right.real, hn::Mul(left.real, right.imag))};
}

/// A view of `lanes` lines side by side. Row p holds point p of each: a vector of real parts, then
/// a vector of imaginary parts.
template <class Real>
struct Tile {
  Real* data;

  [[nodiscard]] HWY_INLINE Real* address(std::int64_t row) const {
    return data + (2 * lanes<Real> * row);
  }
  [[nodiscard]] HWY_INLINE Tile from(std::int64_t row) const { return {address(row)}; }
  [[nodiscard]] HWY_INLINE Row<Real> load(std::int64_t row) const {
    return {hn::Load(Tag<Real>{}, address(row)), hn::Load(Tag<Real>{}, address(row) + lanes<Real>)};
  }
  HWY_INLINE void store(std::int64_t row, Row<Real> value) const {
    hn::Store(value.real, Tag<Real>{}, address(row));
    hn::Store(value.imag, Tag<Real>{}, address(row) + lanes<Real>);
  }
};

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

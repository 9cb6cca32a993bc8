// Loads and stores of neighbouring numbers, into all the lanes of a vector or only the first few.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_LANES
#undef STAGEFFT_CPU_LANES
#else
#define STAGEFFT_CPU_LANES
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "fft/cpu/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Whether a masked load or store is sure not to touch the memory of the lanes that it leaves out.
template <class Tag>
inline constexpr bool has_masks = !HWY_MEM_OPS_MIGHT_FAULT && lanes<Tag> > 1;

/// Moves one real or complex number for each lane. The complex ones are interleaved, in two
/// vectors.
template <class VectorTag>
struct AllLanes {
  using Tag = VectorTag;
  using Real = RealOf<Tag>;

  explicit AllLanes(std::int64_t /*count*/ = lanes<Tag>) {}

  STAGEFFT_HELPER hn::Vec<Tag> load(const Real* address) const { return hn::LoadU(Tag{}, address); }
  STAGEFFT_HELPER void store(hn::Vec<Tag> value, Real* address) const {
    hn::StoreU(value, Tag{}, address);
  }
  STAGEFFT_HELPER Vectors<Tag, 2> load_pairs(const Real* address) const {
    return {load(address), load(address + lanes<Tag>)};
  }
  STAGEFFT_HELPER void store_pairs(const Vectors<Tag, 2>& pairs, Real* address) const {
    store(pairs[0], address);
    store(pairs[1], address + lanes<Tag>);
  }
};

/// The same for `count` numbers, which may be fewer. The other lanes load as zero. It needs masks.
template <class VectorTag>
class FirstLanes {
 public:
  using Tag = VectorTag;
  using Real = RealOf<Tag>;

  STAGEFFT_HELPER explicit FirstLanes(std::int64_t count)
      : reals_(hn::FirstN(Tag{}, count)),
        low_pairs_(hn::FirstN(Tag{}, std::min<std::int64_t>(2 * count, lanes<Tag>))),
        high_pairs_(hn::FirstN(Tag{}, std::max<std::int64_t>((2 * count) - lanes<Tag>, 0))) {}

  STAGEFFT_HELPER hn::Vec<Tag> load(const Real* address) const {
    return hn::MaskedLoad(reals_, Tag{}, address);
  }
  STAGEFFT_HELPER void store(hn::Vec<Tag> value, Real* address) const {
    hn::BlendedStore(value, reals_, Tag{}, address);
  }
  STAGEFFT_HELPER Vectors<Tag, 2> load_pairs(const Real* address) const {
    return {hn::MaskedLoad(low_pairs_, Tag{}, address),
            hn::MaskedLoad(high_pairs_, Tag{}, address + lanes<Tag>)};
  }
  STAGEFFT_HELPER void store_pairs(const Vectors<Tag, 2>& pairs, Real* address) const {
    hn::BlendedStore(pairs[0], low_pairs_, Tag{}, address);
    hn::BlendedStore(pairs[1], high_pairs_, Tag{}, address + lanes<Tag>);
  }

 private:
  hn::Mask<Tag> reals_;
  hn::Mask<Tag> low_pairs_;
  hn::Mask<Tag> high_pairs_;
};

/// The same as FirstLanes, through the stack. Vectors of one lane are no alternative: on Arm, GCC
/// 12 miscompiles their masks.
template <class VectorTag>
class CopiedLanes {
 public:
  using Tag = VectorTag;
  using Real = RealOf<Tag>;

  explicit CopiedLanes(std::int64_t count) : count_(static_cast<int>(count)) {}

  STAGEFFT_HELPER hn::Vec<Tag> load(const Real* address) const { return load(address, count_); }
  STAGEFFT_HELPER void store(hn::Vec<Tag> value, Real* address) const {
    store(value, address, count_);
  }
  STAGEFFT_HELPER Vectors<Tag, 2> load_pairs(const Real* address) const {
    return {load(address, 2 * count_), load(address + lanes<Tag>, (2 * count_) - lanes<Tag>)};
  }
  STAGEFFT_HELPER void store_pairs(const Vectors<Tag, 2>& pairs, Real* address) const {
    store(pairs[0], address, 2 * count_);
    store(pairs[1], address + lanes<Tag>, (2 * count_) - lanes<Tag>);
  }

 private:
  static STAGEFFT_HELPER hn::Vec<Tag> load(const Real* address, int reals) {
    std::array<Real, lanes<Tag>> copy;
    for (int lane = 0; lane < lanes<Tag>; ++lane) copy[lane] = lane < reals ? address[lane] : 0;
    return hn::LoadU(Tag{}, copy.data());
  }
  static STAGEFFT_HELPER void store(hn::Vec<Tag> value, Real* address, int reals) {
    std::array<Real, lanes<Tag>> copy;
    hn::StoreU(value, Tag{}, copy.data());
    for (int lane = 0; lane < lanes<Tag>; ++lane) {
      if (lane < reals) address[lane] = copy[lane];
    }
  }

  int count_;
};

/// For the lines of a strip, which may be fewer than the lanes if the vector has masks.
template <class Tag>
using StripLanes = std::conditional_t<has_masks<Tag>, FirstLanes<Tag>, AllLanes<Tag>>;

/// Loads neighbouring complex numbers, one for each line of a strip.
template <class Lanes, class Tag = typename Lanes::Tag>
STAGEFFT_HELPER ComplexVec<Tag> load_interleaved(const Lanes& used, const RealOf<Tag>* address) {
  Vectors<Tag, 2> parts = used.load_pairs(address);
  zip_rounds<Tag, false, 1, lanes_in_128_bits<Tag>, 1, 2>(parts);
  return {parts[0], parts[1]};
}

/// Non-temporal stores write every lane.
template <class Lanes, class Tag>
STAGEFFT_HELPER void store_interleaved(const Lanes& used, ComplexVec<Tag> value,
                                       RealOf<Tag>* address, bool non_temporal = false) {
  Vectors<Tag, 2> parts{value.real, value.imag};
  zip_rounds<Tag, true, 1, lanes_in_128_bits<Tag>, 1, 2>(parts);
  if (HWY_UNLIKELY(non_temporal)) {
    store_vectors<Tag>(parts, {address, lanes<Tag>}, true);
  } else {
    used.store_pairs(parts, address);
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Copies patches between types and strides. Highway compiles this file once for each instruction
// set. The loops that convert are plain ones, which the compiler vectorises for that set.

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "fft/cpu/simd/convert.hpp"
#include "fft/cpu/simd/patch.hpp"
#include "fft/cpu/simd/targets.hpp"
#include "plans/base/elements.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/cpu/simd/copy.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "fft/cpu/simd/spacing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {
namespace {

/// Rows must fill at least one vector. The last vector of each may overlap the one before.
template <class Tag, int Parts, int SourceStride, int TargetStride, class Real = RealOf<Tag>>
STAGEFFT_LOOP void shuffle_rows(PatchSize size, Patch<const void> source, Patch<void> target) {
  const std::int64_t last = (Parts * size.length) - lanes<Tag>;
  for (std::int64_t row = 0; row < size.rows; ++row) {
    const Real* const from = row_of<const Real>(source, row);
    Real* const to = row_of<Real>(target, row);
    const auto move = [&](std::int64_t at) HWY_ATTR {
      Spacing<Tag, Parts, TargetStride>::store(
          Spacing<Tag, Parts, SourceStride>::load(from + (at * SourceStride)),
          to + (at * TargetStride));
    };
    for (std::int64_t at = 0; at < last; at += lanes<Tag>) move(at);
    move(last);
  }
}

/// The strides of source and target that have shuffles. They serve up to four interleaved channels,
/// reflections, real parts, and the orders of the cosine transforms.
constexpr std::array<std::array<int, 2>, 13> shuffled_strides = {{{1, 1},
                                                                  {-1, 1},
                                                                  {1, -1},
                                                                  {2, 1},
                                                                  {1, 2},
                                                                  {-2, 1},
                                                                  {1, -2},
                                                                  {2, -1},
                                                                  {-1, 2},
                                                                  {3, 1},
                                                                  {1, 3},
                                                                  {4, 1},
                                                                  {1, 4}}};

/// Copies between patches of one type and returns true, if they suit this vector's shuffles.
template <class Tag, int Parts>
STAGEFFT_HELPER bool shuffle_if_possible(PatchSize size, const Patch<const void>& source,
                                         const Patch<void>& target) {
  decltype(&shuffle_rows<Tag, 1, 1, 1>) chosen = nullptr;
  unroll<shuffled_strides.size()>([&](auto each) HWY_ATTR {
    constexpr int from = shuffled_strides[each][0];
    constexpr int to = shuffled_strides[each][1];
    if constexpr (lanes<Tag> > Parts) {
      if constexpr (Spacing<Tag, Parts, to>::can_store) {
        if (source.stride == from && target.stride == to)
          chosen = shuffle_rows<Tag, Parts, from, to>;
      }
    }
  });
  if (chosen == nullptr || Parts * size.length < lanes<Tag>) return false;
  chosen(size, source, target);
  return true;
}

template <class Real>
bool copy_by_shuffles(PatchSize size, const Patch<const void>& source, const Patch<void>& target) {
  using Wide = hn::ScalableTag<Real>;
  if (source.type.complex) return shuffle_if_possible<Wide, 2>(size, source, target);
  return shuffle_if_possible<Wide, 1>(size, source, target) ||
         shuffle_if_possible<hn::CappedTag<Real, 4>, 1>(size, source, target);
}

/// As `convert_strided`, with vectors where the rows are contiguous.
template <class From, class To, bool Adds>
STAGEFFT_LOOP void convert_rows(PatchSize size, Patch<const void> source, Patch<void> target) {
  const bool widens = source.type.complex != target.type.complex;
  if (source.stride != 1 || target.stride != 1 || (widens && !std::is_floating_point_v<To>))
    return convert_strided<From, To, Adds>(size, source, target);
  const std::int64_t count = source.parts() * size.length;
  for (std::int64_t row = 0; row < size.rows; ++row) {
    const From* const from = row_of<const From>(source, row);
    To* const to = row_of<To>(target, row);
    for (std::int64_t at = 0; at < count && !widens; ++at) write_part<Adds>(to[at], from[at]);
    if constexpr (std::is_floating_point_v<To>) {
      for (std::int64_t at = 0; at < count && widens; ++at) {
        write_part<Adds>(to[2 * at], from[at]);
        write_part<Adds>(to[(2 * at) + 1], To{0});
      }
    }
  }
}

template <class Real>
STAGEFFT_LOOP void unpack_int4(PatchSize size, Patch<const void> source, Patch<void> target) {
  const auto unpack = [&](auto from_step, auto to_step) {
    for (std::int64_t row = 0; row < size.rows; ++row) {
      const auto* const from =
          static_cast<const ComplexInt4*>(source.array) + source.offset_of(row, 0);
      Real* const to = row_of<Real>(target, row);
      for (std::int64_t at = 0; at < size.length; ++at) {
        const auto [real, imag] = plans::parts_of(from[at * from_step]);
        to[2 * at * to_step] = static_cast<Real>(real);
        to[(2 * at * to_step) + 1] = static_cast<Real>(imag);
      }
    }
  };
  constexpr std::integral_constant<int, 1> one;
  source.stride == 1 && target.stride == 1 ? unpack(one, one)
                                           : unpack(source.stride, target.stride);
}

void copy_patch(PatchSize size, const Patch<const void>& given, const Patch<void>& target) {
  const bool single = target.type.scalar == Scalar::fp32;
  if (given.type.scalar == Scalar::int4) {
    (single ? unpack_int4<float> : unpack_int4<double>)(size, given, target);
    return;
  }
  const Patch<const void> source = target.type.complex ? given : given.real_parts();
  if (source.type == target.type &&
      (single ? copy_by_shuffles<float> : copy_by_shuffles<double>)(size, source, target))
    return;
  plans::with_type(source.type.scalar, [&]<class From>(From) {
    plans::with_type(target.type.scalar, [&]<class To>(To) {
      if constexpr (std::is_floating_point_v<To> ||
                    (std::is_floating_point_v<From> && detail::can_store(element_type<To>.scalar)))
        convert_rows<From, To, false>(size, source, target);
    });
  });
}

void add_patch(PatchSize size, const Patch<const void>& given, const Patch<void>& target) {
  const Patch<const void> source = target.type.complex ? given : given.real_parts();
  if (source.type.scalar == Scalar::fp64) {
    convert_rows<double, double, true>(size, source, target);
  } else if (target.type.scalar == Scalar::fp64) {
    convert_rows<float, double, true>(size, source, target);
  } else {
    convert_rows<float, float, true>(size, source, target);
  }
}

}  // namespace
}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stagefft::cpu {

HWY_EXPORT(copy_patch);
HWY_EXPORT(add_patch);

void copy_patch(PatchSize size, const Patch<const void>& source,
                const Patch<void>& target) noexcept {
  HWY_DYNAMIC_DISPATCH(copy_patch)(size, source, target);
}

void add_patch(PatchSize size, const Patch<const void>& source,
               const Patch<void>& target) noexcept {
  HWY_DYNAMIC_DISPATCH(add_patch)(size, source, target);
}

}  // namespace stagefft::cpu
#endif

// The operations of a pipeline on each element. Highway compiles this file once for each
// instruction set.

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "fft/cpu/simd/patch.hpp"
#include "fft/cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/cpu/simd/pointwise.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "fft/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {
namespace {

template <class Vector>
using TagOf = hn::DFromV<Vector>;

/// A vector's worth of neighbouring elements in a row. Lane i has element `index + i`.
template <class Lanes>
struct Elements {
  using Tag = typename Lanes::Tag;
  using Real = RealOf<Tag>;

  /// Gives a ComplexVec if the patch `is_complex`, and otherwise a plain vector.
  template <bool Complex>
  STAGEFFT_HELPER auto load(const Patch<const void>& patch,
                            std::bool_constant<Complex> /*is_complex*/) const {
    const auto* const array = static_cast<const Real*>(patch.array);
    if constexpr (Complex) {
      Vectors<Tag, 2> parts = used.load_pairs(array + (2 * offset_in(patch)));
      zip_rounds<Tag, false, 1, lanes<Tag>, 1, 2>(parts);
      return ComplexVec<Tag>{parts[0], parts[1]};
    } else {
      return used.load(array + offset_in(patch));
    }
  }
  STAGEFFT_HELPER void store(hn::Vec<Tag> value, const Patch<void>& patch) const {
    used.store(value, static_cast<Real*>(patch.array) + offset_in(patch));
  }
  STAGEFFT_HELPER void store(ComplexVec<Tag> value, const Patch<void>& patch) const {
    Vectors<Tag, 2> parts{value.real, value.imag};
    zip_rounds<Tag, true, 1, lanes<Tag>, 1, 2>(parts);
    used.store_pairs(parts, static_cast<Real*>(patch.array) + (2 * offset_in(patch)));
  }

  /// The offset of each element, as an integer as wide as a lane. Unless the patch's stride is 0 or
  /// 1, only the lowest bit is right.
  STAGEFFT_HELPER auto offsets_in(const Patch<const void>& patch) const {
    constexpr hn::RebindToSigned<Tag> integers;
    using Integer = hn::TFromD<decltype(integers)>;
    const auto moves = hn::Set(integers, static_cast<Integer>(-(patch.stride & 1)));
    return hn::Add(hn::Set(integers, static_cast<Integer>(patch.offset_of(row, index))),
                   hn::And(hn::Iota(integers, 0), moves));
  }

  template <class Memory>
  [[nodiscard]] STAGEFFT_HELPER std::int64_t offset_in(const Patch<Memory>& patch) const {
    return patch.offset + (row * patch.row_stride) + index;
  }

  Lanes used;
  std::int64_t row;
  std::int64_t index;
};

/// Stores `operation(value, elements)` to the results, for each vector of the values.
template <class Real, class IsComplex, class Operation>
STAGEFFT_LOOP void map(PatchSize size, Patch<const void> values, IsComplex is_complex,
                       Patch<void> results, Operation operation) {
  using Tag = hn::ScalableTag<Real>;
  using Rest = std::conditional_t<has_masks<Tag>, FirstLanes<Tag>, CopiedLanes<Tag>>;
  const std::int64_t whole = size.length / lanes<Tag> * lanes<Tag>;
  const Rest rest(size.length - whole);
  const auto run = [&](const auto& elements) HWY_ATTR {
    elements.store(operation(elements.load(values, is_complex), elements), results);
  };
  for (std::int64_t row = 0; row < size.rows; ++row) {
    for (std::int64_t index = 0; index < whole; index += lanes<Tag>)
      run(Elements<AllLanes<Tag>>{AllLanes<Tag>(), row, index});
  }
  // The ends come last. In place, a load would have to wait for a masked store just before it.
  for (std::int64_t row = 0; row < size.rows && whole < size.length; ++row)
    run(Elements<Rest>{rest, row, whole});
}

// Arithmetic on values that may be real or complex.

template <class Value>
constexpr bool is_complex_vector = false;
template <class Tag>
constexpr bool is_complex_vector<ComplexVec<Tag>> = true;

template <class Value, class Function>
STAGEFFT_HELPER Value on_each_part(Value value, const Function& function) {
  if constexpr (is_complex_vector<Value>) {
    return {function(value.real), function(value.imag)};
  } else {
    return function(value);
  }
}

template <class Left, class Right>
STAGEFFT_HELPER auto product(Left left, Right right) {
  if constexpr (is_complex_vector<Left>) {
    return left * right;
  } else {
    return on_each_part(right, [left](Left part) HWY_ATTR { return hn::Mul(left, part); });
  }
}

template <class Left, class Right>
STAGEFFT_HELPER auto sum(Left left, Right right) {
  if constexpr (is_complex_vector<Left> && is_complex_vector<Right>) {
    return left + right;
  } else if constexpr (is_complex_vector<Left>) {
    return Left{hn::Add(left.real, right), left.imag};
  } else if constexpr (is_complex_vector<Right>) {
    return sum(right, left);
  } else {
    return hn::Add(left, right);
  }
}

/// Multiplies any imaginary parts by `sign`.
template <class Value, class Real>
STAGEFFT_HELPER Value with_imaginary_sign(Value value, Real sign) {
  if constexpr (is_complex_vector<Value>) {
    value.imag = hn::Mul(value.imag, hn::Set(TagOf<decltype(value.imag)>{}, sign));
  }
  return value;
}

template <class Value>
STAGEFFT_HELPER auto power(Value value) {
  if constexpr (is_complex_vector<Value>) {
    return hn::MulAdd(value.real, value.real, hn::Mul(value.imag, value.imag));
  } else {
    return hn::Mul(value, value);
  }
}

/// Values whose squares might overflow or underflow are scaled by a power of two first.
template <class Tag>
STAGEFFT_HELPER hn::Vec<Tag> magnitude(ComplexVec<Tag> value) {
  using Real = RealOf<Tag>;
  constexpr auto limit = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p100 : 0x1p800);
  const auto large = hn::Set(Tag{}, limit);
  const auto small = hn::Set(Tag{}, 1 / limit);
  const auto squared = power(value);
  if (HWY_LIKELY(hn::AllFalse(Tag{}, hn::Or(hn::Gt(squared, large), hn::Lt(squared, small)))))
    return hn::Sqrt(squared);
  const auto choose = [&](hn::Vec<Tag> above, hn::Vec<Tag> below) HWY_ATTR {
    return hn::IfThenElse(hn::Gt(squared, large), above,
                          hn::IfThenElse(hn::Lt(squared, small), below, hn::Set(Tag{}, Real{1})));
  };
  return hn::Mul(hn::Sqrt(power(value * choose(small, large))), choose(large, small));
}

/// Highway's logarithm is only for finite values above zero.
template <class Vector>
STAGEFFT_HELPER Vector logarithm(Vector value, const Log& log) {
  constexpr TagOf<Vector> tag;
  using Real = RealOf<TagOf<Vector>>;
  const auto infinity = hn::Set(tag, std::numeric_limits<Real>::infinity());
  const auto floor = hn::Set(tag, static_cast<Real>(log.floor));
  value = hn::IfThenElse(hn::Lt(value, floor), floor, value);
  Vector result = hn::IfThenElse(hn::Lt(value, infinity), hn::Log(tag, value), value);
  result = hn::IfThenElse(hn::Eq(value, hn::Zero(tag)), hn::Neg(infinity), result);
  return hn::Mul(result, hn::Set(tag, static_cast<Real>(log.factor)));
}

/// Negates the values whose index is odd.
template <class Value, class Indices>
STAGEFFT_HELPER Value alternated(Value value, Indices indices) {
  const auto signs = hn::ShiftLeft<(8 * sizeof(hn::TFromV<Indices>)) - 1>(indices);
  return on_each_part(value, [signs](auto part) HWY_ATTR {
    return hn::Xor(part, hn::BitCast(TagOf<decltype(part)>{}, signs));
  });
}

template <class Value, class Indices>
STAGEFFT_HELPER Value adjusted(Value value, Indices frequencies, const plans::HalfSpectrum& half) {
  constexpr TagOf<Indices> integers;
  const auto nyquist = hn::Set(integers, static_cast<hn::TFromV<Indices>>(half.nyquist));
  const auto ends = [&](auto part) HWY_ATTR {
    return hn::RebindMask(TagOf<decltype(part)>{}, hn::Or(hn::Eq(frequencies, hn::Zero(integers)),
                                                          hn::Eq(frequencies, nyquist)));
  };
  if constexpr (is_complex_vector<Value>) {
    if (half.has_real_ends) value.imag = hn::IfThenZeroElse(ends(value.imag), value.imag);
  }
  if (!half.doubles) return value;
  return on_each_part(value, [&](auto part) HWY_ATTR {
    return hn::IfThenElse(ends(part), part, hn::Add(part, part));
  });
}

template <class Real, class IsComplex>
void apply(const plans::Pointwise& work, PatchSize size, const Patch<const void>& values,
           IsComplex is_complex, const Patch<const void>& operand, const Patch<void>& results) {
  using plans::Action;
  const auto run = [&](Action action, const auto& operation) HWY_ATTR {
    if (work.action == action) map<Real>(size, values, is_complex, results, operation);
  };
  const auto run_with_array = [&](auto has_complex_array) HWY_ATTR {
    const Real sign = work.conjugated ? -1 : 1;
    run(Action::multiply, [=](auto value, const auto& elements) HWY_ATTR {
      return product(value, with_imaginary_sign(elements.load(operand, has_complex_array), sign));
    });
    run(Action::add, [=](auto value, const auto& elements) HWY_ATTR {
      return sum(value, elements.load(operand, has_complex_array));
    });
  };
  operand.type.complex ? run_with_array(std::true_type{}) : run_with_array(std::false_type{});

  run(Action::conjugate,
      [](auto value, const auto&) HWY_ATTR { return with_imaginary_sign(value, Real{-1}); });
  run(Action::power, [](auto value, const auto&) HWY_ATTR { return power(value); });
  run(Action::alternate, [operand](auto value, const auto& elements)
                             HWY_ATTR { return alternated(value, elements.offsets_in(operand)); });
  run(Action::half_spectrum,
      [operand, half = work.half](auto value, const auto& elements)
          HWY_ATTR { return adjusted(value, elements.offsets_in(operand), half); });
  if constexpr (is_complex) {
    run(Action::magnitude, [](auto value, const auto&) HWY_ATTR { return magnitude(value); });
  } else {
    run(Action::magnitude, [](auto value, const auto&) HWY_ATTR { return hn::Abs(value); });
    run(Action::log,
        [log = work.log](auto value, const auto&) HWY_ATTR { return logarithm(value, log); });
  }
}

void apply_to_patch(const plans::Pointwise& work, PatchSize size, const Patch<const void>& values,
                    const Patch<const void>& operand, const Patch<void>& results) {
  const auto run = [&](auto is_complex) HWY_ATTR {
    (values.type.scalar == Scalar::fp32
         ? apply<float, decltype(is_complex)>
         : apply<double, decltype(is_complex)>)(work, size, values, is_complex, operand, results);
  };
  values.type.complex ? run(std::true_type{}) : run(std::false_type{});
}

}  // namespace
}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stagefft::cpu {

HWY_EXPORT(apply_to_patch);

void apply_to_patch(const plans::Pointwise& work, PatchSize size, const Patch<const void>& values,
                    const Patch<const void>& operand, const Patch<void>& results) noexcept {
  HWY_DYNAMIC_DISPATCH(apply_to_patch)(work, size, values, operand, results);
}

}  // namespace stagefft::cpu
#endif

#include "fft/cpu/fused/run_buffer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>

#include "plans/base/elements.hpp"

namespace stagefft::cpu {
namespace {

/// Rounds towards zero, and sets the lowest bit if the result is inexact. Rounding that result to
/// fp16 or bf16 gives the same as rounding `value` directly, which two roundings to nearest would
/// not.
float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  auto bits = std::bit_cast<std::uint32_t>(nearest);
  if (std::abs(nearest) > std::abs(value)) --bits;
  return std::bit_cast<float>(nearest == value ? bits : bits | 1);
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    const From kept = std::clamp(value, From{Limits::min()}, From{Limits::max()});
    return std::isnan(value) ? 0 : static_cast<To>(std::nearbyint(kept));
  } else if constexpr (std::is_arithmetic_v<To> && std::is_arithmetic_v<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<From, double>) {
    return To(round_to_odd(value));
  } else {
    return To(static_cast<float>(value));
  }
}

/// Calls `visit(part, value)` for each real or imaginary part in a run. `part` is in the array, and
/// `value` is its counterpart in `real` or `imag`. A stride of 1 gets loops of its own, so that the
/// compiler vectorises them.
template <class Part, class Memory, class Real, class Visit>
void for_each_part(const Run<Memory>& run, std::int64_t count, Real* real, Real* imag,
                   Visit visit) {
  Part* const first = static_cast<Part*>(run.array) + (run.offset * (run.type.complex ? 2 : 1));
  const auto loop = [=, complex = run.type.complex](auto stride) {
    if (complex) {
      for (std::int64_t index = 0; index < count; ++index) {
        visit(first[2 * index * stride], real[index]);
        visit(first[(2 * index * stride) + 1], imag[index]);
      }
    } else {
      for (std::int64_t index = 0; index < count; ++index) {
        visit(first[index * stride], real[index]);
      }
    }
  };
  if (run.stride == 1) {
    loop(std::integral_constant<std::int64_t, 1>{});
  } else {
    loop(run.stride);
  }
}

}  // namespace

template <class Real>
RunBuffer<Real>::RunBuffer(const Run<const void>& source, std::int64_t count)
    : count_(count), complex_(source.type.complex) {
  for (std::int64_t index = 0; source.type.scalar == Scalar::int4 && index < count; ++index) {
    const auto [real, imag] = plans::parts_of(
        static_cast<const ComplexInt4*>(source.array)[source.offset + (index * source.stride)]);
    real_[index] = static_cast<Real>(real);
    imag_[index] = static_cast<Real>(imag);
  }
  plans::with_type(source.type.scalar, [&]<class Part>(Part) {
    for_each_part<const Part>(source, count, real_.data(), imag_.data(),
                              [](const Part& part, Real& value) { value = convert<Real>(part); });
  });
}

template <class Real>
void RunBuffer<Real>::multiply(const RunBuffer& factors) {
  if (complex_ && factors.complex_) {
    for (std::int64_t index = 0; index < count_; ++index) {
      const Real real = real_[index];
      const Real imag = imag_[index];
      real_[index] = (real * factors.real_[index]) - (imag * factors.imag_[index]);
      imag_[index] = (real * factors.imag_[index]) + (imag * factors.real_[index]);
    }
    return;
  }
  const auto product = [this](auto& result, const auto& left, const auto& right) {
    for (std::int64_t index = 0; index < count_; ++index)
      result[index] = left[index] * right[index];
  };
  if (complex_) product(imag_, imag_, factors.real_);
  if (factors.complex_) product(imag_, real_, factors.imag_);
  product(real_, real_, factors.real_);
  complex_ = complex_ || factors.complex_;
}

template <class Real>
void RunBuffer<Real>::add(const RunBuffer& terms) {
  for (std::int64_t index = 0; index < count_; ++index) real_[index] += terms.real_[index];
  if (!terms.complex_) return;
  if (!complex_) std::fill_n(imag_.begin(), count_, Real{0});
  for (std::int64_t index = 0; index < count_; ++index) imag_[index] += terms.imag_[index];
  complex_ = true;
}

template <class Real>
void RunBuffer<Real>::conjugate() {
  if (!complex_) return;
  for (std::int64_t index = 0; index < count_; ++index) imag_[index] = -imag_[index];
}

template <class Real>
void RunBuffer<Real>::adjust(const plans::HalfSpectrum& half, std::int64_t first,
                             std::int64_t step) {
  const auto is_end = [&](std::int64_t index) {
    const std::int64_t frequency = first + (index * step);
    return frequency == 0 || frequency == half.nyquist;
  };
  // The ends are all of the run or, if it goes along the halved axis, only its first and last
  // values.
  const std::int64_t edge = step == 0 ? count_ : 1;
  const std::int64_t begin = is_end(0) ? edge : 0;
  const std::int64_t end = std::max(count_ - (is_end(count_ - 1) ? edge : 0), begin);
  for (std::int64_t index = begin; half.doubles && index < end; ++index) {
    real_[index] *= 2;
    imag_[index] *= 2;
  }
  if (!half.has_real_ends) return;
  std::fill_n(imag_.begin(), begin, Real{0});
  std::fill(imag_.begin() + end, imag_.begin() + count_, Real{0});
}

template <class Real>
void RunBuffer<Real>::alternate(std::int64_t first, std::int64_t step) {
  const auto negate = [&](std::array<Real, max_run_length>& parts) {
    for (int index = 0; index < count_; ++index) {
      const bool odd = ((static_cast<int>(first) ^ (index & static_cast<int>(step))) & 1) != 0;
      parts[index] = odd ? -parts[index] : parts[index];
    }
  };
  negate(real_);
  if (complex_) negate(imag_);
}

template <class Real>
void RunBuffer<Real>::take_magnitude() {
  for (std::int64_t index = 0; index < count_; ++index) {
    real_[index] = complex_ ? std::hypot(real_[index], imag_[index]) : std::abs(real_[index]);
  }
  complex_ = false;
}

template <class Real>
void RunBuffer<Real>::take_log(const Log& log) {
  for (Real& value : std::span(real_).first(count_)) {
    value = static_cast<Real>(log.factor) * std::log(std::max(value, static_cast<Real>(log.floor)));
  }
}

template <class Real>
void RunBuffer<Real>::take_power() {
  if (complex_) {
    for (std::int64_t index = 0; index < count_; ++index) {
      real_[index] = (real_[index] * real_[index]) + (imag_[index] * imag_[index]);
    }
  } else {
    for (std::int64_t index = 0; index < count_; ++index) real_[index] *= real_[index];
  }
  complex_ = false;
}

template <class Real>
void RunBuffer<Real>::store(const Run<void>& target) {
  if (target.type.complex && !complex_) std::fill_n(imag_.begin(), count_, Real{0});
  plans::with_type(target.type.scalar, [&]<class Part>(Part) {
    if constexpr (detail::can_store(element_type<Part>.scalar)) {
      for_each_part<Part>(target, count_, real_.data(), imag_.data(),
                          [](Part& part, Real value) { part = convert<Part>(value); });
    }
  });
}

template <class Real>
void RunBuffer<Real>::add_to(const Run<void>& target) {
  if (target.type.complex && !complex_) std::fill_n(imag_.begin(), count_, Real{0});
  const auto add = []<class Part>(Part& sum, Real value) { sum += static_cast<Part>(value); };
  if (target.type.scalar == Scalar::fp64) {
    for_each_part<double>(target, count_, real_.data(), imag_.data(), add);
  } else {
    for_each_part<float>(target, count_, real_.data(), imag_.data(), add);
  }
}

template class RunBuffer<float>;
template class RunBuffer<double>;

}  // namespace stagefft::cpu

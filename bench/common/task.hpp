#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/scalars.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::bench {

/// The length of one transform along each of its axes.
using Shape = std::vector<std::int64_t>;

inline std::int64_t product(const Shape& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies{});
}

constexpr Scalar scalar_of(Precision precision) {
  return precision == Precision::fp32 ? Scalar::fp32 : Scalar::fp64;
}

/// The size of one point. For a real transform, that is a point of the real array.
constexpr std::int64_t point_bytes(Precision precision, Kind kind) {
  return reference::size_of(ElementType{scalar_of(precision), kind == Kind::complex});
}

/// A batch of plain transforms, which every contender can plan.
struct Task {
  Precision precision;
  Kind kind;
  /// The arrays are dense, and `axes` is not empty. A real transform halves the last of `axes`.
  Problem problem;

  [[nodiscard]] detail::UntypedPlan plan(const Device& device, const PlanOptions& options) const {
    return {device, plans::signature_of(precision, kind), problem, {Fft{}}, options};
  }

  [[nodiscard]] Shape shape() const {
    Shape lengths;
    for (const int axis : problem.axes) lengths.push_back(problem.shape[axis]);
    return lengths;
  }

  /// The array with one element for each point. For a real transform, that is the real array.
  [[nodiscard]] Scalars signal() const {
    return {scalar_of(precision), product(problem.shape) * (kind == Kind::complex ? 2 : 1)};
  }
  [[nodiscard]] Scalars in() const {
    return kind == Kind::complex_to_real ? half_spectrum() : signal();
  }
  [[nodiscard]] Scalars out() const {
    return kind == Kind::real_to_complex ? half_spectrum() : signal();
  }

 private:
  /// A row of n reals has n/2 + 1 complex points in its half spectrum.
  [[nodiscard]] Scalars half_spectrum() const {
    const std::int64_t n = shape().back();
    return {scalar_of(precision), product(problem.shape) / n * 2 * ((n / 2) + 1)};
  }
};

}  // namespace stagefft::bench

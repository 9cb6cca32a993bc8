#pragma once

#include <cstddef>
#include <cstdint>

#include <stagefft/kind.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>
#include <stagefft/stagefft.hpp>

#include "plans/problem/transform.hpp"

namespace stagefft::bench {

constexpr std::int64_t real_bytes(Precision precision) {
  return precision == Precision::fp32 ? sizeof(float) : sizeof(double);
}

/// Of one point; for a real transform, on the real side.
constexpr std::int64_t point_bytes(Precision precision, Kind kind) {
  return real_bytes(precision) * (kind == Kind::complex ? 2 : 1);
}

/// All that a plan is made from.
struct Task {
  Precision precision;
  Kind kind;
  /// Dense, with its axes listed and all of one length. A real one halves the array's last axis.
  Problem problem;

  [[nodiscard]] detail::UntypedPlan plan(const Device& device, const PlanOptions& options) const {
    return {device, plans::signature_of(precision, kind), problem, {Fft{}}, options};
  }

  /// Along each transformed axis.
  [[nodiscard]] std::int64_t length() const {
    return problem.shape[static_cast<std::size_t>(problem.axes.back())];
  }

  /// In one transform.
  [[nodiscard]] std::int64_t points() const {
    std::int64_t product = 1;
    for (const int axis : problem.axes) product *= problem.shape[static_cast<std::size_t>(axis)];
    return product;
  }

  /// Of the smaller side, which is the real one if there is one.
  [[nodiscard]] std::size_t data_bytes() const {
    std::int64_t product = point_bytes(precision, kind);
    for (const std::int64_t size : problem.shape) product *= size;
    return static_cast<std::size_t>(product);
  }
  [[nodiscard]] std::size_t in_bytes() const {
    return kind == Kind::complex_to_real ? half_spectrum_bytes() : data_bytes();
  }
  [[nodiscard]] std::size_t out_bytes() const {
    return kind == Kind::real_to_complex ? half_spectrum_bytes() : data_bytes();
  }

 private:
  /// A row of n reals has n/2 + 1 complex points, which are n + 2 reals.
  [[nodiscard]] std::size_t half_spectrum_bytes() const {
    const auto reals = static_cast<std::size_t>(length());
    return data_bytes() / reals * (reals + 2);
  }
};

}  // namespace stagefft::bench

#include "fft/cpu/simd/pass.hpp"

#include <algorithm>
#include <utility>

namespace stagefft::cpu {
namespace {

/// `roots` has the order 2 P.
std::complex<double> fold_root(const RootTable& roots, std::int64_t point, Direction direction) {
  const std::complex<double> root = roots.power(point);
  if (direction == Direction::inverse) return {-root.imag(), root.real()};
  return {root.imag() / 2, -root.real() / 2};
}

template <class Real>
Twiddles<Real> line_fold_roots(std::int64_t points, Direction direction, int lanes) {
  const RootTable roots(2 * points, direction);
  const auto factor = [&](std::int64_t, std::int64_t line) {
    return fold_root(roots, 1 + line, direction);
  };
  const auto ratio = [&](std::int64_t, std::int64_t line) { return roots.power(line); };
  return {1, points / 2, std::min<std::int64_t>(points / 2, 1024), lanes, factor, ratio};
}

}  // namespace

std::vector<int> radices_for(std::int64_t points) {
  std::vector<int> radices;
  for (int stages = plans::ceil_log2(points); stages > 0;) {
    const int taken = static_cast<int>(plans::ceil_divide(stages, plans::ceil_divide(stages, 4)));
    radices.push_back(1 << taken);
    stages -= taken;
  }
  return radices;
}

template <class Real>
Pass<Real>::Pass(std::int64_t complex_points, Direction sign, double factor, Form line_form)
    : points(complex_points),
      direction(sign),
      scale(static_cast<Real>(factor)),
      real(line_form == Form::real) {
  const RootTable roots(points, direction);
  std::int64_t span = 1;
  const bool whole = line_form == Form::row && points == 32;
  for (const int radix : whole ? std::vector{32} : radices_for(points)) {
    Step<Real>& step = steps.emplace_back(Step<Real>{radix, span, points / span / radix});
    for (std::int64_t frequency = 0; frequency < span; ++frequency) {
      for (int input = 1; input < radix; ++input) {
        const int digit = direction == Direction::forward ? input : radix - input;
        step.roots.emplace_back(roots.power(frequency * digit * step.blocks));
      }
    }
    // This step's digit is the lowest of the index so far, and the highest of the place.
    for (const std::int32_t place : std::exchange(places, {})) {
      for (int digit = 0; digit < radix; ++digit) {
        places.push_back(place + static_cast<std::int32_t>(digit * span));
      }
    }
    span *= radix;
  }
  if (!real) return;
  const RootTable halves(2 * points, direction);
  for (std::int64_t point = 0; point <= points / 2; ++point) {
    fold_roots.emplace_back(fold_root(halves, point, direction));
  }
}

template <class Real>
LineFold<Real>::LineFold(std::int64_t complex_points, Direction sign, int lanes)
    : points(complex_points), direction(sign), roots(line_fold_roots<Real>(points, sign, lanes)) {}

template struct Pass<float>;
template struct Pass<double>;
template struct LineFold<float>;
template struct LineFold<double>;

}  // namespace stagefft::cpu

#include "fft/cpu/simd/pass.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <utility>

#include "plans/base/factors.hpp"

namespace stagefft::cpu {
namespace {

/// The factor of a - b in fix_up-inl.hpp: -i·w^k / 2 for a forward transform, and conj(-i·w^k) for
/// an inverse. `roots` has the order 2P, and is already conjugated for an inverse.
std::complex<double> fix_up_root(const plans::RootPowers& roots, std::int64_t point,
                                 Direction direction) {
  const std::complex<double> root = roots.power(point);
  if (direction == Direction::inverse) return {-root.imag(), root.real()};
  return {root.imag() / 2, -root.real() / 2};
}

/// Finds the fewest radices of at most `largest` that multiply to `points`, and of those the ones
/// with the least sum. They go largest first, after those in `chosen`.
void factor(std::int64_t points, int largest, std::vector<int>& chosen, std::vector<int>& best) {
  const auto rank = [](const std::vector<int>& radices) {
    return std::pair(radices.size(), std::reduce(radices.begin(), radices.end()));
  };
  if (points == 1 && (best.empty() || rank(chosen) < rank(best))) best = chosen;
  if (!best.empty() && chosen.size() >= best.size()) return;
  for (const int radix : unrolled_radices | std::views::reverse) {
    if (radix > largest || points % radix != 0) continue;
    chosen.push_back(radix);
    factor(points / radix, radix, chosen, best);
    chosen.pop_back();
  }
}

template <class Real>
std::vector<std::complex<Real>> butterfly_roots(int radix) {
  std::vector<std::complex<Real>> roots;
  if (is_unrolled(radix)) return roots;
  const plans::RootPowers powers(radix, Direction::forward);
  for (int first = 1; first <= radix / 2; first += 3) {
    for (int j = 1; j <= radix / 2; ++j) {
      for (int k = first; k < first + 3; ++k) roots.emplace_back(powers.power(j * k % radix));
    }
  }
  return roots;
}

}  // namespace

std::vector<int> radices_for(std::int64_t points) {
  std::vector<int> radices = plans::prime_factors(points);
  std::erase_if(radices, [](int prime) { return prime <= 13; });
  for (const int prime : radices) points /= prime;
  std::vector<int> chosen;
  std::vector<int> best;
  factor(points, 20, chosen, best);
  radices.insert(radices.end(), best.begin(), best.end());
  if (!radices.empty() && radices.back() == 2) std::ranges::rotate(radices, radices.end() - 1);
  return radices;
}

std::int64_t points_of(const std::vector<int>& radices) {
  return std::reduce(radices.begin(), radices.end(), std::int64_t{1}, std::multiplies{});
}

template <class Real>
Pass<Real>::Pass(const std::vector<int>& radices, Direction sign, double factor, bool is_real)
    : points(points_of(radices)), direction(sign), scale(static_cast<Real>(factor)), real(is_real) {
  std::int64_t span = 1;
  for (const int radix : radices) {
    // A step's roots do not depend on later steps, which another plan may do in a pass of their
    // own.
    const plans::RootPowers roots(span * radix, direction);
    Step<Real>& step = steps.emplace_back(Step<Real>{radix, span, points / span / radix});
    step.butterfly_roots = butterfly_roots<Real>(radix);
    for (std::int64_t frequency = 0; frequency < span; ++frequency) {
      for (int input = 1; input < radix; ++input) {
        // An inverse butterfly takes its inputs backwards, as InputOrder explains.
        const int digit = direction == Direction::forward ? input : radix - input;
        step.roots.emplace_back(roots.power(frequency * digit));
      }
    }
    // This step's digit is the lowest of the index so far, and the highest of the position.
    for (const std::int32_t position : std::exchange(digit_reversed, {})) {
      for (int digit = 0; digit < radix; ++digit) {
        digit_reversed.push_back(position + static_cast<std::int32_t>(digit * span));
      }
    }
    span *= radix;
  }
  if (!real) return;
  const plans::RootPowers double_order(2 * points, direction);
  for (std::int64_t point = 0; point <= points / 2; ++point) {
    fix_up_roots.emplace_back(fix_up_root(double_order, point, direction));
  }
}

template <class Real>
Pass<Real> Pass<Real>::line_fix_up(std::int64_t complex_points, Direction sign, double factor,
                                   int lanes) {
  const plans::RootPowers roots(2 * complex_points, sign);
  const auto root = [&](auto, std::int64_t line) { return fix_up_root(roots, 1 + line, sign); };
  const auto ratio = [&](auto, std::int64_t line) { return roots.power(line); };
  const std::int64_t lines = complex_points / 2;
  Pass made({}, sign, factor);
  made.points = complex_points;
  made.real = true;
  made.twiddles = std::make_unique<Twiddles<Real>>(1, lines, std::min<std::int64_t>(lines, 1024),
                                                   lanes, root, ratio);
  return made;
}

template struct Pass<float>;
template struct Pass<double>;

}  // namespace stagefft::cpu

#include "plans/problem/lowering.hpp"

#include <algorithm>
#include <numeric>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/cosines.hpp"
#include "plans/problem/fast_lengths.hpp"
#include "plans/problem/port_edits.hpp"
#include "plans/problem/strides.hpp"

namespace stagefft::plans {
namespace {

/// Their positions in Transform::axes.
std::vector<std::size_t> all_axes(const Transform& transform) {
  std::vector<std::size_t> axes(transform.axes.size());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

bool is_odd(const Axis& axis) { return axis.size > 1 && axis.size % 2 == 1; }

/// The sign of Phases that turn the same way as the transform's own roots.
int sign_of(const Transform& transform) {
  return transform.direction == Direction::forward ? 1 : -1;
}

/// Moving one side of a transform by N/2 points multiplies index n of the other by (-1)^n.
void unwrap(Transform& transform, Side side) {
  std::vector<std::size_t> moved;
  for (const std::size_t axis : all_axes(transform)) {
    Span& span = transform.port(side).spans[axis];
    const std::int64_t points = transform.points(side, axis);
    const std::int64_t first = span.first - (points / 2);
    if (span.first + span.count <= points) continue;
    if (!transform.filter && points % 2 == 0 && first >= 0 && first + span.count <= points) {
      span.first = first;
      moved.push_back(axis);
    } else {
      span_to_boundary(transform, side, axis);
    }
  }
  if (!moved.empty()) alternate(transform, side == Side::in ? Side::out : Side::in, moved);
}

/// The sides keep their spans, so half a spectrum becomes a padded input or a cropped output.
///
/// Real data is the real part of the inverse of half its spectrum, if every frequency that also
/// stands for its negative is doubled. Along a lone axis, frequencies 0 and n/2 are real.
void make_complex(Transform& transform, int largest_prime) {
  const bool to_real = transform.kind == Kind::complex_to_real;
  const Side side = to_real ? Side::in : Side::out;
  Axis& halved = transform.axes.back();
  const HalfSpectrum half{.nyquist = halved.size % 2 == 0 ? halved.size / 2 : -1,
                          .doubles = to_real,
                          .has_real_ends = transform.axes.size() == 1};
  transform.kind = Kind::complex;
  // Butterflies leave frequency 0 of real input exactly real by themselves.
  const bool exact = is_odd(halved) && largest_prime_factor(halved.size) <= largest_prime;
  if (!to_real && (exact || !half.has_real_ends)) return;

  const Pointwise work{.action = Action::half_spectrum,
                       .affine_index = transform.affine_index_count++,
                       .affine_index_count = 1,
                       .origin = transform.port(side).spans.back().first,
                       .half = half};
  halved.index_strides.set(work.affine_index, 1);
  add_work(transform, side, work);
}

/// Bluestein's algorithm. Since n·k = (n² + k² - (k - n)²) / 2, the transform is
///
///   X[k] = c[k] · Σ x[n]·c[n] · conj c[k - n],   with the *chirp* c[n] = W(N)^(n²/2).
///
/// If N is odd, (N + 1) / 2 serves as the half. The chirp then has the period N either way, so the
/// sum is a circular convolution of that length.
void make_convolution(Transform& transform) {
  Filter filter{.affine_index = transform.affine_index_count++};
  std::vector<Phases> before;
  std::vector<Phases> after;
  for (const std::size_t axis : all_axes(transform)) {
    const std::int64_t length = transform.axes[axis].size;
    const std::int64_t rate = sign_of(transform) * (length % 2 == 0 ? 1 : length + 1);
    const Span in = transform.in.spans[axis];
    const Span out = transform.out.spans[axis];
    before.push_back({length, in.first, in.count, rate});
    after.push_back({length, out.first, out.count, rate});
    filter.phases.push_back({length, 0, length, -rate});
    filter.axes.push_back({length});
    filter.lags.push_back({length});
  }
  multiply(transform, Side::in, before);
  multiply(transform, Side::out, after);
  transform.filter = filter;
  transform.direction = Direction::forward;
}

/// Gives a circular convolution a fast length along one axis, with the same results.
///
/// Output n takes input j with the lag n - j. With the output counted from 0, those lags are
/// [lowest, highest], and the taps are repeated with their period over that range. The new length
/// must be so long that no tap wraps round onto another lag in the range.
void lengthen(Transform& transform, Filter& filter, std::size_t axis) {
  Lags& lags = filter.lags[axis];
  Span& out = transform.out.spans[axis];
  const std::int64_t inputs = transform.in.spans[axis].count;
  lags = {lags.period, out.first - transform.in.spans[axis].first, 1 - inputs, out.count - 1};
  out.first = transform.in.spans[axis].first = 0;

  // In each period the taps take up a run of indices. Find the first and the last in the range.
  const std::int64_t taps = filter.axes[axis].size;
  const std::int64_t start = (filter.correlates ? 1 - taps : 0) - lags.offset;
  const auto into_run = [&](std::int64_t index) { return modulo(index - start, lags.period); };
  const std::int64_t first =
      lags.lowest + (into_run(lags.lowest) < taps ? 0 : lags.period - into_run(lags.lowest));
  const std::int64_t last =
      lags.highest - std::max<std::int64_t>(into_run(lags.highest) - (taps - 1), 0);
  // Real data needs at least one pair.
  transform.axes[axis].size = fast_length(std::max(
      {lags.highest - first + 1, last - lags.lowest + 1, inputs, out.count, std::int64_t{2}}));
}

void check_volume(const Transform& transform) {
  auto points = static_cast<double>(volume(transform.batch));
  for (const Axis& axis : transform.axes) points *= static_cast<double>(axis.size);
  if (points > static_cast<double>(max_elements)) {
    fail("the shape overflows; padded for its large prime factors, it has over 2^",
         max_element_bits, " points");
  }
}

}  // namespace

bool is_direct(const Transform& transform, std::size_t axis, int largest_prime) {
  const Axis& along = transform.axes[axis];
  // Samples move in pairs, and so must be real on their whole way.
  const bool has_pairs =
      !is_odd(along) && (!transform.is_real(Side::in) || transform.in.stays_real());
  return (has_pairs || !transform.halves(axis)) &&
         largest_prime_factor(along.size) <= largest_prime;
}

Transform lower(Transform transform, const LargestPrime& largest_prime) {
  const auto all_direct = [&] {
    return std::ranges::all_of(all_axes(transform), [&](std::size_t axis) {
      return is_direct(transform, axis, largest_prime(transform));
    });
  };
  if (transform.trigonometric) make_fft(transform, *transform.trigonometric);
  if (!transform.filter) {
    if (transform.kind != Kind::complex && !all_direct()) {
      make_complex(transform, largest_prime(transform));
    }
    if (!all_direct()) make_convolution(transform);
  }
  for (const std::size_t axis : all_axes(transform)) {
    if (transform.filter && !is_direct(transform, axis, largest_prime(transform))) {
      lengthen(transform, *transform.filter, axis);
      check_volume(transform);
    }
  }
  for (const Side side : {Side::out, Side::in}) unwrap(transform, side);
  return transform;
}

}  // namespace stagefft::plans

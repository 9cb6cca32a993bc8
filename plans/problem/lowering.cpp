#include "plans/problem/lowering.hpp"

#include <algorithm>
#include <numeric>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/convolution_lengths.hpp"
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

/// Moving one side of a transform by N/2 points multiplies index n of the other by (-1)^n. A CPU
/// would make a trip over that side for it, where a few boundaries only cut its loops in two.
void unwrap(Transform& transform, Side side, Processor processor) {
  const bool may_alternate =
      !transform.filter && (processor == Processor::gpu || transform.axes.size() > 3);
  std::vector<std::size_t> moved;
  for (const std::size_t axis : all_axes(transform)) {
    Span& span = transform.port(side).spans[axis];
    const std::int64_t points = transform.points(side, axis);
    const std::int64_t first = span.first - (points / 2);
    if (span.first + span.count <= points) continue;
    if (may_alternate && points % 2 == 0 && first >= 0 && first + span.count <= points) {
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
/// sum is a circular convolution of that length. Where N is not a direct length, a longer one has a
/// tap of its own for each lag k - n.
void make_convolution(Transform& transform, const LargestPrime& largest_prime) {
  Taps& taps = transform.filter.emplace().taps.emplace();
  taps.affine_index = transform.affine_index_count++;
  std::vector<Phases> before;
  std::vector<Phases> after;
  for (const std::size_t axis : all_axes(transform)) {
    const std::int64_t length = transform.axes[axis].size;
    const std::int64_t rate = sign_of(transform) * (length % 2 == 0 ? 1 : length + 1);
    Span& in = transform.in.spans[axis];
    Span& out = transform.out.spans[axis];
    before.push_back({length, in.first, in.count, rate});
    after.push_back({length, out.first, out.count, rate});

    Span lags{0, length};  // with both sides counted from their first elements
    if (!is_direct(transform, axis, largest_prime(transform))) {
      lags = {1 - in.count, in.count + out.count - 1};
      transform.axes[axis].size = fast_length(lags.count);
    }
    taps.phases.push_back({length, out.first - in.first + lags.first, lags.count, -rate});
    taps.axes.push_back({lags.count});
    taps.first.push_back(modulo(lags.first, transform.axes[axis].size));
    in.first = out.first = 0;
  }
  multiply(transform, Side::in, before);
  multiply(transform, Side::out, after);
  transform.direction = Direction::forward;
}

/// A Filter's spectrum serves as it is if it suits a transform that a back end can run.
void lower_filter(Transform& transform, Filtering& filter, const std::vector<bool>& direct) {
  if (!filter.taps) return;
  const Kind back = transform.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
  if (filter.taps->from_spectrum == back && std::ranges::count(direct, false) == 0) {
    filter.taps.reset();
    transform.scale /= static_cast<double>(volume(transform.axes));
  } else {
    choose_lengths(transform, *filter.taps, filter.product.conjugated, direct);
  }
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

Transform lower(Transform transform, const LargestPrime& largest_prime, Processor processor) {
  const auto all_direct = [&] {
    return std::ranges::all_of(all_axes(transform), [&](std::size_t axis) {
      return is_direct(transform, axis, largest_prime(transform));
    });
  };
  if (transform.trigonometric) make_fft(transform, *transform.trigonometric);
  if (transform.filter) {
    std::vector<bool> direct;
    for (const std::size_t axis : all_axes(transform))
      direct.push_back(is_direct(transform, axis, largest_prime(transform)));
    lower_filter(transform, *transform.filter, direct);
  } else {
    if (transform.kind != Kind::complex && !all_direct())
      make_complex(transform, largest_prime(transform));
    if (!all_direct()) make_convolution(transform, largest_prime);
  }
  check_volume(transform);
  for (const Side side : {Side::out, Side::in}) unwrap(transform, side, processor);
  return transform;
}

}  // namespace stagefft::plans

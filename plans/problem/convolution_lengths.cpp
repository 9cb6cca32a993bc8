#include "plans/problem/convolution_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "plans/base/powers.hpp"
#include "plans/problem/fast_lengths.hpp"
#include "plans/problem/port_edits.hpp"

namespace stagefft::plans {
namespace {

/// A convolution of up to this size runs at about the speed of a copy.
constexpr double on_chip_bytes = 64 << 10;

struct Length {
  std::int64_t points = 1;
  /// Of blocks: how many points two of them share, and how far apart they start. The second is 0
  /// if there are no blocks.
  std::int64_t overlap = 0;
  std::int64_t step = 0;
};

/// One axis of the convolution. Here positions count from the input's first element.
class ConvolvedAxis {
 public:
  ConvolvedAxis(const Transform& transform, std::size_t axis, std::int64_t taps, bool correlates)
      : axis_(axis),
        period_(transform.axes[axis].size),
        inputs_(transform.in.spans[axis].count),
        outputs_(transform.out.spans[axis].count),
        taps_(taps),
        correlates_(correlates),
        is_last_(axis + 1 == transform.axes.size()),
        start_(transform.out.spans[axis].first - transform.in.spans[axis].first) {
    // The input repeats with the period. If the outputs need just one repeat, make that the first.
    const std::int64_t first_repeat = -floor_divide(inputs_ - 1 - lowest(), period_);
    wraps_ = floor_divide(highest(), period_) > first_repeat;
    start_ -= period_ * (wraps_ ? floor_divide((lowest() + highest()) / 2, period_) : first_repeat);
  }

  /// With no more than one block.
  [[nodiscard]] Length whole(bool direct) const {
    if (direct) return {period_};
    // No other repeat may reach the outputs. Real data needs at least one pair.
    if (!wraps_)
      return {fast_length(std::max(
          {highest() + 1, inputs_ - lowest(), inputs_, outputs_, taps_, std::int64_t{2}}))};
    return {fast_length(overlap(2) + outputs_), overlap(2), outputs_};
  }

  /// Blocks of the next shorter power of two. Empty if their outputs would be too few.
  [[nodiscard]] std::optional<Length> shorter(const Length& length) const {
    const std::int64_t points = two_to(ceil_log2(length.points)) / 2;
    // Along the last axis, blocks store whole cache lines if they can afford to.
    const std::int64_t last_unit = points >= 512 ? 32 : 2;
    const std::int64_t unit = is_last_ ? last_unit : 1;
    const std::int64_t step = (points - overlap(unit)) / unit * unit;
    if (points < 8 || 4 * step < points) return std::nullopt;
    return Length{points, overlap(unit), step};
  }

  /// The points that are transformed along this axis. A short row costs as much as a few more.
  [[nodiscard]] double work(const Length& length) const {
    const std::int64_t blocks = length.step == 0 ? 1 : ceil_divide(outputs_, length.step);
    return static_cast<double>(blocks) * static_cast<double>(length.points + (is_last_ ? 8 : 0));
  }

  void apply(Transform& transform, Taps& taps, const Length& length) const {
    Span& in = transform.in.spans[axis_];
    Span& out = transform.out.spans[axis_];
    const bool in_order = in.first + in.count <= period_ && out.first + out.count <= period_;
    if (length.step == 0 && length.points == period_ && in_order) return;
    transform.axes[axis_].size = length.points;
    in.first = out.first = 0;
    if (length.step == 0) {  // the taps move, so that the data need not
      taps.first[axis_] = modulo(correlates_ ? start_ : -start_, length.points);
      return;
    }
    taps.first[axis_] = delay();
    const std::int64_t origin = correlates_ ? start_ - delay() : start_ + delay() - length.overlap;
    Axis blocks = reindex(transform, Side::in, axis_,
                          {origin, inputs_, wraps_ ? Fold::wrap : Fold::none, period_});
    blocks += reindex(transform, Side::out, axis_, {0, outputs_});
    transform.batch.push_back(blocks.coarsened(ceil_divide(outputs_, length.step), length.step));
    in = {0, length.points};
    out = {correlates_ ? 0 : length.overlap, length.step};
  }

 private:
  // The positions that the outputs depend on.
  [[nodiscard]] std::int64_t lowest() const { return start_ - (correlates_ ? 0 : taps_ - 1); }
  [[nodiscard]] std::int64_t highest() const {
    return start_ + outputs_ - 1 + (correlates_ ? taps_ - 1 : 0);
  }

  /// Moving the taps by this lets each block start at an even position, and so load pairs.
  [[nodiscard]] std::int64_t delay() const { return is_last_ ? modulo(start_, 2) : 0; }
  [[nodiscard]] std::int64_t overlap(std::int64_t unit) const {
    return ceil_divide(taps_ - 1 + delay(), unit) * unit;
  }

  std::size_t axis_;
  std::int64_t period_;
  std::int64_t inputs_;
  std::int64_t outputs_;
  std::int64_t taps_;
  bool correlates_;
  bool is_last_;
  /// The position of the first output.
  std::int64_t start_;
  bool wraps_;
};

/// Roughly what a GPU takes for each point of a convolution of this size, in copies. The steps are
/// where it outgrows a block of threads, a multiprocessor and L2. A CPU's caches have like steps.
double cost_of_point(double bytes) {
  if (bytes <= on_chip_bytes)
    return 1 + (0.015 * std::log2(bytes / 8)) + (2 * bytes > on_chip_bytes ? 0.07 : 0);
  if (bytes <= 2 * on_chip_bytes) return 1.65;
  if (bytes <= 4 << 20) return 2.2;
  // Past this, the spectra and the workspace are large enough to be worth some time to avoid.
  return 3.2 * std::pow(std::max(bytes / (16 << 20), 1.0), 0.25);
}

/// Shortens one axis at a time, each time the one that adds the least work, and keeps the best.
std::vector<Length> cheapest(const std::vector<ConvolvedAxis>& axes, std::vector<Length> lengths,
                             int element_bytes) {
  const auto bytes = [&] {
    double product = element_bytes;
    for (const Length& length : lengths) product *= static_cast<double>(length.points);
    return product;
  };
  const auto cost = [&] {
    double product = cost_of_point(bytes());
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      product *= axes[axis].work(lengths[axis]);
    return product;
  };
  std::vector<Length> best = lengths;
  if (bytes() <= on_chip_bytes) return best;
  // Blocks must gain enough to make up for their boundaries.
  for (double least = 0.9 * cost();;) {
    std::size_t chosen = axes.size();
    Length next;
    double least_growth = HUGE_VAL;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const std::optional<Length> shorter = axes[axis].shorter(lengths[axis]);
      const double growth =
          shorter ? axes[axis].work(*shorter) / axes[axis].work(lengths[axis]) : HUGE_VAL;
      if (shorter && growth < least_growth)
        std::tie(chosen, next, least_growth) = std::tuple(axis, *shorter, growth);
    }
    if (chosen == axes.size()) return best;
    lengths[chosen] = next;
    if (cost() < least) std::tie(least, best) = std::pair(cost(), lengths);
  }
}

}  // namespace

void choose_lengths(Transform& transform, Taps& taps, bool correlates,
                    const std::vector<bool>& direct) {
  std::vector<ConvolvedAxis> axes;
  std::vector<Length> lengths;
  lengths.reserve(direct.size());
  for (std::size_t axis = 0; axis < transform.axes.size(); ++axis) {
    lengths.push_back(
        axes.emplace_back(transform, axis, taps.axes[axis].size, correlates).whole(direct[axis]));
  }
  lengths = cheapest(axes, lengths,
                     bytes_of({scalar_of(transform.precision), transform.kind == Kind::complex}));
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    axes[axis].apply(transform, taps, lengths[axis]);
  transform.batch = simplify(transform.batch, Side::out);
}

}  // namespace stagefft::plans

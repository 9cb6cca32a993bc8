#include "plans/numbering.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "plans/device_limits.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// One side's strides, compared with the step along a line.
class Pace {
 public:
  /// That step is the fastest segment's, unless the segment is short and nothing is faster.
  Pace(const Traversal& traversal, Side side) : side_(side) {
    std::vector<Axis> segments = traversal.segments;
    std::ranges::stable_sort(segments, {}, [&](const Axis& axis) { return distance(axis); });
    for (const Axis& segment : segments) {
      after_ += passed_;
      step_ = distance(segment);
      passed_ = ceil_log2(segment.size);
      if (step_ * segment.size >= cache_line_bytes ||
          std::ranges::any_of(traversal.lines, [&](const Axis& axis) { return is_fast(axis); })) {
        break;
      }
    }
  }

  [[nodiscard]] std::int64_t distance(const Axis& axis) const { return std::abs(axis.*side_); }
  [[nodiscard]] bool is_fast(const Axis& axis) const {
    return axis.size > 1 && distance(axis) != 0 && distance(axis) < step_;
  }

  /// Counting from the axis `first`.
  [[nodiscard]] FastLines fast_lines(const std::vector<Axis>& lines, int first = 0) const {
    const auto begin = lines.begin() + first;
    const auto end =
        std::find_if(begin, lines.end(), [&](const Axis& axis) { return !is_fast(axis); });
    return {.first = ceil_log2(volume({lines.begin(), begin})),
            .count = ceil_log2(volume({begin, end})),
            .after = after_};
  }

 private:
  Side side_;
  std::int64_t step_ = 0;
  int passed_ = 0;
  int after_ = 0;
};

/// Numbers the lines so that neighbours in a tile are neighbours in memory, on both sides.
void order_lines(Traversal& traversal) {
  const Pace in(traversal, &Axis::in_stride);
  const Pace out(traversal, &Axis::out_stride);
  std::vector<Axis>& lines = traversal.lines;
  lines = simplify(lines, &Axis::out_stride);
  const auto by_input = std::ranges::min_element(lines, {}, [&](const Axis& axis) {
    return in.is_fast(axis) ? in.distance(axis) : INT64_MAX;
  });
  if (by_input != lines.end() && in.is_fast(*by_input)) {
    const bool store_disagrees = by_input != lines.begin() && out.is_fast(lines.front());
    const std::int64_t sector = sector_bytes / traversal.in.bytes();
    if (store_disagrees && by_input->size % sector == 0) {
      // Each side wants another axis. The load gets one sector's worth, and the store the rest.
      const Axis inner = by_input->coarsened(sector, 1);
      *by_input = inner.coarsened(by_input->size / sector, sector);
      lines.insert(lines.begin(), inner);
      traversal.load = in.fast_lines({inner});
      traversal.store = out.fast_lines(lines, 1);
      return;
    }
    lines = simplify(lines, &Axis::in_stride);
    std::ranges::stable_partition(lines, [](const Axis& axis) { return axis.in_stride != 0; });
  }
  traversal.load = in.fast_lines(lines);
  traversal.store = out.fast_lines(lines);
}

/// Brings long rows that have the same filter together, so that L2 fetches it only once.
void share_filters(Traversal& traversal, int track) {
  constexpr int long_row_stages = 8;
  if (traversal.load.count + traversal.store.count > 0 || traversal.stages() < long_row_stages)
    return;
  std::ranges::stable_partition(traversal.lines,
                                [&](const Axis& axis) { return axis.tracks[track] == 0; });
}

/// Twins are numbered as they lie in the spectrum, with each axis's digits together and rising.
void order_for_twins(Dimensions& lines, const Packed& packed) {
  const bool on_load = packed.fold == Fold::on_load;
  std::ranges::stable_sort(lines, {}, [&](const Dimension& each) {
    const Digit digit = each.digit.value_or(Digit{-1, 0, 1, 1});
    const std::int64_t weight = on_load ? digit.index_stride : digit.frequency_stride;
    const std::int64_t stride = std::abs(each.stride(on_load ? Array::in : Array::out)) /
                                (packed.convolves() ? digit.index_stride : weight);
    return std::tuple(each.numbers_groups, stride, digit.axis, weight);
  });
}

/// If the store wants a batch axis first and the load does not, gives it a sector's worth.
bool share_with_store(Dimensions& lines, Array target) {
  const auto pace = [&](const Dimension& each) {
    return each.numbers_groups ? sector_bytes : std::abs(each.stride(target));
  };
  const auto wanted = std::ranges::min_element(lines, {}, pace);
  const std::int64_t sector = two_to(ceil_log2(ceil_divide(sector_bytes, pace(*wanted))));
  if (wanted == lines.begin() || wanted->digit || sector == 1 || wanted->size % sector != 0) {
    return false;
  }
  const Dimension inner = wanted->split_off(sector);
  lines.insert(lines.begin(), inner);
  return true;
}

/// Halves the range of one digit of the lines' numbers. If the next pass continues an axis, it must
/// be the one that pass takes. Otherwise a long digit wastes least, and a slow one breaks no runs.
void pair_lines(Traversal& traversal, const Dimensions& lines) {
  const auto merit = [&](const Dimension& each) -> std::int64_t {
    if (!each.digit) return 0;
    if (traversal.later_stages == 0) return std::min<std::int64_t>(each.size, 64);
    return each.digit->pass == 1 && each.digit->frequency_stride > 1 ? 1 : 0;
  };
  const Dimension* chosen = &*std::ranges::max_element(lines.rbegin(), lines.rend(), {}, merit);
  int previous_axis = -1;
  for (const Dimension& each : lines) {
    const int axis = each.digit ? each.digit->axis : -1;
    if (&each == chosen) traversal.lines[traversal.mirrors.size()].size = (each.size / 2) + 1;
    traversal.mirrors.push_back({.size = each.digit ? each.size : 1,
                                 .borrows = each.digit && axis == previous_axis,
                                 .picks_first = &each == chosen});
    previous_axis = axis;
  }
}

}  // namespace

void number_twins(Traversal& traversal, Dimensions lines, const AsAxis& as_axis,
                  const Packed& packed, Array target) {
  order_for_twins(lines, packed);
  const bool shared = packed.fold == Fold::on_load && share_with_store(lines, target);
  std::ranges::transform(lines, std::back_inserter(traversal.lines), as_axis);
  traversal.load = Pace(traversal, &Axis::in_stride).fast_lines(traversal.lines, shared ? 1 : 0);
  traversal.store = Pace(traversal, &Axis::out_stride).fast_lines(traversal.lines);
  pair_lines(traversal, lines);
}

void number_lines(Traversal& traversal, const Dimensions& lines, const AsAxis& as_axis,
                  std::optional<int> filter_track) {
  std::vector<Axis> outer;
  for (const Dimension& each : lines) {
    (each.numbers_groups ? outer : traversal.lines).push_back(as_axis(each));
  }
  order_lines(traversal);
  if (filter_track) share_filters(traversal, *filter_track);
  std::ranges::copy(merge(outer), std::back_inserter(traversal.lines));
  // Kernels may renumber the first axis of a ragged side, which must then stay within one group.
  if (!traversal.in.ragged && !traversal.out.ragged) traversal.lines = merge(traversal.lines);
  if (traversal.lines.empty()) traversal.lines.emplace_back();
}

void pad_twins(Traversal& traversal, std::int64_t group_lines, std::int64_t pairs) {
  for (std::size_t each = 0; each < traversal.mirrors.size(); ++each) {
    const Mirror& mirror = traversal.mirrors[each];
    if (!mirror.picks_first) continue;
    traversal.lines[each].size =
        (mirror.size / 2) + (pairs / std::gcd(pairs, group_lines / mirror.size));
  }
}

}  // namespace stagefft::plans

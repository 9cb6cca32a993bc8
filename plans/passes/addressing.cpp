#include "plans/passes/addressing.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "plans/base/batch_chunks.hpp"
#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

/// Tells which digits of a line's number are fast on one side: those with a shorter stride than the
/// line's own.
class FastDigits {
 public:
  /// The line's stride is that of its fastest segment. But if that segment is shorter than a cache
  /// line and no digit is faster, the next segment's stride counts instead.
  FastDigits(const Addressing& addressing, Side side) : side_(side) {
    std::vector<Axis> segments = addressing.segments;
    std::ranges::stable_sort(segments, {}, [&](const Axis& axis) { return axis.distance(side); });
    for (std::int64_t faster = 1; const Axis& segment : segments) {
      after_ = faster;
      line_stride_ = segment.distance(side);
      faster *= segment.size;
      if (line_stride_ * segment.size >= cache_line_bytes ||
          std::ranges::any_of(addressing.lines, [&](const Axis& axis) { return has(axis); })) {
        break;
      }
    }
  }

  [[nodiscard]] bool has(const Axis& axis) const {
    return axis.size > 1 && axis.stride(side_) != 0 && axis.distance(side_) < line_stride_;
  }

  /// The bits of the run of fast digits that starts at `lines[first]`.
  [[nodiscard]] FastLines bits(const std::vector<Axis>& lines, int first = 0) const {
    const auto begin = lines.begin() + first;
    const auto end = std::find_if(begin, lines.end(), [&](const Axis& axis) { return !has(axis); });
    return {.first = ceil_log2(volume({lines.begin(), begin})),
            .count = ceil_log2(volume({begin, end})),
            .after = after_};
  }

 private:
  Side side_;
  std::int64_t line_stride_ = 0;
  std::int64_t after_ = 1;
};

/// Orders the digits so that neighbours in a tile are neighbours in memory, on both sides.
void order_lines(Addressing& addressing) {
  const FastDigits in(addressing, Side::in);
  const FastDigits out(addressing, Side::out);
  std::vector<Axis>& lines = addressing.lines;
  lines = simplify(lines, Side::out);
  const auto by_input = std::ranges::min_element(lines, {}, [&](const Axis& axis) {
    return in.has(axis) ? axis.distance(Side::in) : INT64_MAX;
  });
  if (by_input != lines.end() && in.has(*by_input)) {
    const bool store_disagrees = by_input != lines.begin() && out.has(lines.front());
    const std::int64_t sector = sector_bytes / addressing.in.bytes();
    if (store_disagrees && by_input->size % sector == 0) {
      // Each side wants a different digit lowest. The load gets one sector's worth of its own, and
      // the store's comes next.
      const Axis inner = by_input->coarsened(sector, 1);
      *by_input = inner.coarsened(by_input->size / sector, sector);
      lines.insert(lines.begin(), inner);
      addressing.load = in.bits({inner});
      addressing.store = out.bits(lines, 1);
      return;
    }
    lines = simplify(lines, Side::in);
    std::ranges::stable_partition(lines, [](const Axis& axis) { return axis.in_stride != 0; });
  }
  addressing.load = in.bits(lines);
  addressing.store = out.bits(lines);
}

/// Gives consecutive numbers to long rows that have the same filter, so that L2 fetches it once.
void share_filters(Addressing& addressing, int filter_index) {
  constexpr int long_row = 256;
  if (addressing.load.count + addressing.store.count > 0) return;
  if (volume(addressing.segments) < long_row) return;
  std::ranges::stable_partition(
      addressing.lines, [&](const Axis& axis) { return axis.index_strides[filter_index] == 0; });
}

/// Makes the frames the lowest digit, so that a tile has consecutive ones. An OverlapAdd stores
/// from shared memory, where the frames lie as rows.
void number_frames(Addressing& addressing, const Digits& lines, const auto& as_axis,
                   int frame_index, const Role& role) {
  std::ranges::transform(lines, std::back_inserter(addressing.lines), as_axis);
  std::ranges::stable_partition(
      addressing.lines, [&](const Axis& axis) { return axis.index_strides[frame_index] == 1; });
  addressing.lines = merge(addressing.lines);
  if (addressing.lines.empty()) addressing.lines.emplace_back();
  if (role.slides()) {
    addressing.store = FastDigits(addressing, Side::out).bits(addressing.lines);
  } else {
    addressing.load = FastDigits(addressing, Side::in).bits(addressing.lines);
  }
}

/// Completes the addressing of a pass that has no mirror lines. `as_axis` converts a digit.
void number_lines(Addressing& addressing, const Digits& lines, const auto& as_axis,
                  std::optional<int> filter_index) {
  std::vector<Axis> groups;
  for (const Digit& each : lines) {
    (each.numbers_groups ? groups : addressing.lines).push_back(as_axis(each));
  }
  order_lines(addressing);
  if (filter_index) share_filters(addressing, *filter_index);
  std::ranges::copy(merge(groups), std::back_inserter(addressing.lines));
  // With odd rows a kernel may rotate the lowest digit, which must therefore stay within a group.
  if (!addressing.in.odd_rows && !addressing.out.odd_rows)
    addressing.lines = merge(addressing.lines);
  if (addressing.lines.empty()) addressing.lines.emplace_back();
}

/// Sorts the digits as they lie in the spectrum. Those of one axis stay together and in rising
/// order, since negating a frequency borrows from one to the next.
void order_as_in_spectrum(Digits& lines, const GpuProblem& problem) {
  const bool on_load = problem.fix_up == FixUp::on_load;
  std::ranges::stable_sort(lines, {}, [&](const Digit& each) {
    const std::int64_t weight = on_load ? each.input_weight : each.frequency_weight;
    const std::int64_t axis_stride = std::abs(each.stride(on_load ? Array::in : Array::out)) /
                                     (problem.convolves ? each.input_weight : weight);
    return std::tuple(each.numbers_groups, axis_stride, each.axis, weight);
  });
}

/// If the fastest digit in the target is a batch axis that is not the lowest, moves one sector's
/// worth of it to the front, so that stores fill sectors. Says whether it did.
bool give_store_a_sector(Digits& lines, Array target) {
  const auto distance = [&](const Digit& each) {
    return each.numbers_groups ? sector_bytes : std::abs(each.stride(target));
  };
  const auto fastest = std::ranges::min_element(lines, {}, distance);
  const std::int64_t sector = two_to(ceil_log2(ceil_divide(sector_bytes, distance(*fastest))));
  if (fastest == lines.begin() || fastest->is_transformed() || sector == 1 ||
      fastest->size % sector != 0) {
    return false;
  }
  const Digit lower = fastest->split_off(sector);
  lines.insert(lines.begin(), lower);
  return true;
}

/// A line and its mirror line share one number, so one digit needs only size/2 + 1 of its values;
/// see MirrorDigit::picks_first. This chooses that digit. If the next pass
/// goes on with an axis of this one, it must be that pass's digit. Otherwise a long digit wastes
/// the least on the "+ 1", and among those the slowest breaks no runs of neighbours.
void add_mirror_digits(Addressing& addressing, const Digits& lines) {
  const auto merit = [&](const Digit& each) -> std::int64_t {
    if (!each.is_transformed()) return 0;
    if (addressing.later_points == 1) return std::min<std::int64_t>(each.size, 64);
    return each.pass == 1 && each.frequency_weight > 1 ? 1 : 0;
  };
  const Digit* chosen = &*std::ranges::max_element(lines.rbegin(), lines.rend(), {}, merit);
  addressing.lines[chosen - lines.data()].size = (chosen->size / 2) + 1;
  for (int previous_axis = -1; const Digit& each : lines) {
    addressing.mirror_digits.push_back(
        {.size = each.is_transformed() ? each.size : 1,
         .borrows = each.is_transformed() && each.axis == previous_axis,
         .picks_first = &each == chosen});
    previous_axis = each.axis;
  }
}

/// Completes the addressing of a pass that has mirror lines.
void number_mirrored_lines(Addressing& addressing, Digits lines, const auto& as_axis,
                           const GpuProblem& problem, Array target) {
  order_as_in_spectrum(lines, problem);
  const bool store_first = problem.fix_up == FixUp::on_load && give_store_a_sector(lines, target);
  std::ranges::transform(lines, std::back_inserter(addressing.lines), as_axis);
  addressing.load = FastDigits(addressing, Side::in).bits(addressing.lines, store_first ? 1 : 0);
  addressing.store = FastDigits(addressing, Side::out).bits(addressing.lines);
  add_mirror_digits(addressing, lines);
}

/// Whether the problem is one transform, which should share the kernels of a batch. A very long one
/// is better off with a register to spare.
bool is_short_and_lone(const GpuProblem& problem) {
  return problem.transform && problem.bytes() == problem.transform_bytes() &&
         problem.bytes() <= cached_workspace;
}

/// Gives the lines of a lone transform the digits that they would have in a dense batch.
void number_as_in_a_batch(Addressing& addressing, const GpuProblem& problem, Array source,
                          Array target) {
  const auto stride_in = [&](Array array) {
    if (array == Array::workspace) return problem.transform_bytes();
    const Side side = array == Array::in ? Side::in : Side::out;
    return problem.transform->dense_batch().stride(side) * problem.transform->element_bytes(side);
  };
  const Axis batch{1, stride_in(source), stride_in(target)};
  std::vector<Axis>& lines = addressing.lines;
  if (!addressing.mirror_digits.empty()) {
    lines.push_back(batch);
    addressing.mirror_digits.emplace_back();
  } else if (volume(lines) == 1) {
    lines = {batch};
  } else if (lines.back().coarsened(1, lines.back().size) != batch) {
    lines.push_back(batch);
  }
}

/// Zeroes the strides of affine indices that the pass does not read, so that more digits can merge.
void drop_unused_indices(Digits& digits, const GpuProblem& problem, bool first, bool last,
                         const Role& role) {
  std::vector<int> used = first ? problem.in.affine_indices() : std::vector<int>{};
  if (last) std::ranges::copy(problem.out.affine_indices(), std::back_inserter(used));
  if (role.convolves) std::ranges::copy(problem.filter.affine_indices(), std::back_inserter(used));
  if (role.frames) {
    used.push_back(problem.frame_index);
    std::ranges::copy(problem.signal.port.affine_indices(), std::back_inserter(used));
  }
  for (Digit& each : digits) {
    IndexStrides kept;
    for (const int index : used) kept.set(index, each.index_strides[index]);
    each.index_strides = kept;
  }
}

}  // namespace

std::int64_t Addressing::run_without(std::int64_t begin, std::int64_t end, Side side,
                                     Side order) const {
  // In the usual layouts the segments' strides rise or fall in order.
  const bool backwards = segments.back().distance(side) < segments.front().distance(side);
  const std::int64_t length = volume(segments);
  std::int64_t points = 1;
  for (std::size_t each = 0; each < segments.size(); ++each) {
    const std::int64_t size = segments[backwards ? segments.size() - 1 - each : each].size;
    const std::int64_t first = backwards ? length / points / size : points;
    const std::int64_t from = std::max(begin, first);
    const std::int64_t to = std::min(end, first * size);
    // A segment's last stages have the low digits of the input index, and its first those of the
    // frequency.
    if (from < to) return points * (order == Side::in ? first * size / to : from / first);
    points *= size;
  }
  return points;
}

std::vector<int> Addressing::segment_starts() const {
  std::vector<int> starts = {0};
  for (const Axis& segment : segments) starts.push_back(starts.back() + stage_count(segment.size));
  return starts;
}

Addressing make_addressing(const GpuProblem& problem, Digits digits, int pass, bool last,
                           const Role& role, Array source, Array target) {
  drop_unused_indices(digits, problem, pass == 0, last, role);
  const auto strides_of = [&](const Digit& each) {
    return Axis{each.size, each.stride(source), each.stride(target), 0, each.index_strides};
  };

  Addressing addressing{.in = problem.format(source), .out = problem.format(target)};
  Digits own;
  Digits lines;
  for (const Digit& each : digits) {
    if (each.pass == pass) {
      own.push_back(each);
    } else if (each.summed && last) {
      addressing.terms = strides_of(each);
    } else if (each.size > 1) {
      lines.push_back(each);
    }
  }
  std::ranges::sort(own, {}, &Digit::axis);
  std::ranges::transform(own, std::back_inserter(addressing.segments), strides_of);
  const bool on_load = role.fix_up == FixUp::on_load;
  addressing.earlier_points = own.front().frequency_weight;
  addressing.later_points = on_load ? own.back().input_weight : 1;

  // Other passes' digits of an axis that this pass shares give each line its part of the frequency.
  // Before a fix-up on load, the input is the spectrum, so its index is that frequency.
  const auto as_axis = [&](const Digit& each) {
    Axis axis = strides_of(each);
    if (each.is_transformed() && on_load && each.axis == own.back().axis) {
      axis.frequency_stride = each.input_weight;
    } else if (each.is_transformed() && each.axis == own.front().axis && each.pass < pass) {
      axis.frequency_stride = each.frequency_weight;
    }
    return axis;
  };
  if (role.mirror_lines) {
    number_mirrored_lines(addressing, lines, as_axis, problem, target);
  } else if (role.frames) {
    number_frames(addressing, lines, as_axis, problem.frame_index, role);
  } else {
    number_lines(addressing, lines, as_axis,
                 role.convolves ? std::optional(problem.filter.index()) : std::nullopt);
  }
  if (!role.frames && is_short_and_lone(problem))
    number_as_in_a_batch(addressing, problem, source, target);
  return addressing;
}

}  // namespace stagefft::plans

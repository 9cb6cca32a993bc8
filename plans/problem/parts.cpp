#include "plans/problem/parts.hpp"

#include <algorithm>

#include "plans/base/factors.hpp"
#include "plans/problem/factoring.hpp"
#include "plans/problem/overlap_add.hpp"
#include "plans/problem/second_parts.hpp"

namespace stagefft::plans {
namespace {

/// Positions in Transform::axes.
using Axes = std::vector<std::size_t>;

/// The sets of axes to transform in turn: all the direct ones together, and each other by itself.
/// The halved axis is in the set that is next to the real data. The direct set is never between two
/// others. There are fewer than two if the transform is best left whole.
std::vector<Axes> sets_of_axes(const Transform& transform, int largest_prime) {
  // Up to this size, a transform with only small primes takes one trip even as a complex one.
  constexpr std::int64_t small_bytes = 128 << 10;
  const auto has_large_prime = [&](const Axis& axis) {
    return largest_prime_factor(axis.size) > largest_prime;
  };
  const bool small = volume(transform.axes) <= small_bytes / complex_bytes(transform.precision) &&
                     std::ranges::none_of(transform.axes, has_large_prime);
  // Between parts, a sum would have to keep all of its terms.
  if ((small && !transform.trigonometric) || transform.filter || transform.summed) return {};

  std::vector<Axes> sets;
  Axes direct;
  for (std::size_t axis = transform.axes.size(); axis-- > 0;) {
    if (!transform.trigonometric && is_direct(transform, axis, largest_prime)) {
      direct.insert(direct.begin(), axis);
    } else {
      sets.push_back({axis});
    }
  }
  if (!direct.empty()) {
    sets.insert(direct.back() + 1 == transform.axes.size() ? sets.begin() : sets.end(), direct);
  }
  if (transform.kind == Kind::complex_to_real) std::ranges::reverse(sets);
  return sets;
}

/// The number of the set that has an axis.
std::size_t set_of(const std::vector<Axes>& sets, std::size_t axis) {
  const auto has = [&](const Axes& set) { return std::ranges::count(set, axis) > 0; };
  return static_cast<std::size_t>(std::ranges::find_if(sets, has) - sets.begin());
}

ElementType type_between(const Transform& transform) {
  return {scalar_of(transform.precision), !transform.trigonometric};
}

bool output_can_hold(const Transform& transform) {
  return transform.out.type == type_between(transform) && transform.is_whole(Side::in) &&
         transform.is_whole(Side::out);
}

/// The array that holds a transform's data between its parts. Its strides are `out_stride`.
struct Between {
  std::vector<Axis> axes;
  std::vector<Axis> batch;
};

/// A dense array, whose axes are in the same order as the output's.
Between dense_array(const Transform& transform, const std::vector<Axes>& sets) {
  Between array{transform.axes, transform.batch};
  std::vector<Axis*> all;
  for (std::size_t axis = 0; axis < array.axes.size(); ++axis) {
    const std::size_t set = set_of(sets, axis);
    array.axes[axis].size = std::max(set > 0 ? transform.in.spans[axis].count : 1,
                                     set + 1 < sets.size() ? transform.out.spans[axis].count : 1);
    all.push_back(&array.axes[axis]);
  }
  for (Axis& axis : array.batch) all.push_back(&axis);
  set_dense_out_strides(all);
  return array;
}

/// The part along one set of axes. The others count as batch axes. Unless it is the last, it does
/// `work` as it stores.
Transform make_part(const Transform& whole, const std::vector<Axes>& sets, std::size_t number,
                    const Between& between, const std::vector<Pointwise>& work = {}) {
  const bool first = number == 0;
  const bool last = number + 1 == sets.size();
  const ElementType held = type_between(whole);
  Transform part{.precision = whole.precision,
                 .kind = whole.halves(sets[number].back()) ? whole.kind : Kind::complex,
                 .direction = whole.direction,
                 .scale = last ? whole.scale : 1,
                 .in = first ? Port{whole.in.type, {}, whole.in.work} : Port{held},
                 .out = last ? Port{whole.out.type, {}, whole.out.work} : Port{held, {}, work},
                 .input_terms = first ? whole.input_terms : std::nullopt,
                 .trigonometric = whole.trigonometric,
                 .affine_index_count = whole.affine_index_count,
                 .parameter_bytes = whole.parameter_bytes};
  const auto with_strides = [&](Axis axis, const Axis& between_parts) {
    if (!first) axis.in_stride = between_parts.out_stride;
    if (!last) axis.out_stride = between_parts.out_stride;
    if (part.in.work.empty() && part.out.work.empty()) axis.index_strides = {};
    return axis;
  };
  for (std::size_t each = 0; each < whole.batch.size(); ++each) {
    part.batch.push_back(with_strides(whole.batch[each], between.batch[each]));
  }
  for (std::size_t each = 0; each < whole.axes.size(); ++each) {
    const Axis axis = with_strides(whole.axes[each], between.axes[each]);
    if (const std::size_t set = set_of(sets, each); set != number) {
      part.batch.push_back(
          axis.coarsened((set < number ? whole.out : whole.in).spans[each].count, 1));
      continue;
    }
    part.axes.push_back(axis);
    if (axis.size == 1)
      part.axes.back() = whole.axes[each];  // it keeps the strides that keys expect
    part.in.spans.push_back(whole.in.spans[each]);
    part.out.spans.push_back(whole.out.spans[each]);
  }
  part.batch = simplify(part.batch, Side::out);
  return part;
}

PartLoop through_the_output(const Transform& whole, const std::vector<Axes>& sets) {
  PartLoop loop;
  for (std::size_t number = 0; number < sets.size(); ++number) {
    loop.parts.push_back(make_part(whole, sets, number, {whole.axes, whole.batch}));
  }
  loop.parts.front().why_not_in_place = whole.why_not_in_place;
  return loop;
}

std::vector<PartLoop> through_the_workspace(const Transform& whole, const std::vector<Axes>& sets,
                                            const std::vector<Pointwise>& work = {}) {
  const int point_bytes = bytes_of(type_between(whole));
  const std::int64_t points = volume(dense_array(whole, sets).axes);
  const std::int64_t narrowest = narrowest_chunk(whole.axes, whole.batch, point_bytes);
  const std::int64_t room = std::max(workspace_budget / point_bytes / points, narrowest);

  std::vector<PartLoop> loops;
  for (const ChunkShape& shape : cut_batch(whole.batch, room, narrowest == 1)) {
    Transform chunk = whole;
    chunk.batch = shape.batch;
    PartLoop loop{{}, points * volume(shape.batch) * point_bytes, shape.starts};
    for (std::size_t number = 0; number < sets.size(); ++number) {
      loop.parts.push_back(make_part(chunk, sets, number, dense_array(chunk, sets), work));
    }
    loops.push_back(loop);
  }
  return loops;
}

}  // namespace

void complete(PartLoop& loop) {
  if (loop.between_bytes > 0) {
    loop.parts.front().why_not_in_place = loop.parts.back().why_not_in_place =
        "one side is the workspace";
  }
  for (Transform& part : loop.parts) mark_odd_offsets(part, loop.chunks);
}

void mark_odd_offsets(Transform& transform, const ChunkStarts& chunks) {
  const auto mark = [&](auto& reader) {
    const auto is_odd = [&](const Axis& axis) {
      return axis.index_strides[reader.affine_index] % 2 != 0;
    };
    reader.has_odd_offsets |= is_odd(chunks.offset) || std::ranges::any_of(chunks.loops, is_odd);
  };
  for (Port* port : {&transform.in, &transform.out}) {
    std::ranges::for_each(port->work, mark);
    std::ranges::for_each(port->boundaries, mark);
  }
  std::ranges::for_each(transform.last_work, mark);
}

std::vector<PartLoop> split_into_parts(const Transform& transform,
                                       const LargestPrime& largest_prime, Processor processor) {
  const std::vector<Axes> sets = sets_of_axes(transform, largest_prime(transform));
  std::vector<PartLoop> loops = {{{transform}}};
  // One of two factors convolves columns, which is slow on a CPU.
  const std::optional<Factored> two =
      processor == Processor::gpu ? factored(transform, largest_prime(transform)) : std::nullopt;
  if (transform.overlap) {
    loops = overlap_add_parts(transform, *transform.overlap);
  } else if (!transform.last_work.empty()) {
    loops = sum_parts(transform);
  } else if (two) {
    // The first part reorders the data, and so could not do so in place.
    loops = through_the_workspace(two->transform, {{1}, {0}}, two->twiddles);
  } else if (sets.size() > 1) {
    loops = output_can_hold(transform) ? std::vector{through_the_output(transform, sets)}
                                       : through_the_workspace(transform, sets);
  }
  for (PartLoop& loop : loops) {
    for (Transform& part : loop.parts) part = lower(part, largest_prime, processor);
    complete(loop);
  }
  return loops;
}

}  // namespace stagefft::plans

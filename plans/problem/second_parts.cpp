#include "plans/problem/second_parts.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

std::int64_t bytes_of_result(const Transform& transform) {
  std::int64_t bytes = bytes_of(transform.out.type);
  for (const Span& span : transform.out.spans) bytes *= span.count;
  return bytes;
}

/// The input's boundary that an axis of the batch moves along, or null.
const Boundary* boundary_along(const Transform& transform, const Axis& axis) {
  const auto found = std::ranges::find_if(transform.in.boundaries, [&](const Boundary& each) {
    return axis.index_strides[each.affine_index] != 0;
  });
  return found == transform.in.boundaries.end() ? nullptr : &*found;
}

/// How many blocks away from its own outputs a block may read.
std::int64_t reach_in_blocks(const Transform& transform, const Axis& blocks,
                             const Boundary& boundary) {
  std::int64_t distance = std::abs(boundary.origin);
  if (boundary.fold == Fold::wrap)
    distance = std::min(distance, std::abs(boundary.period - distance));
  for (const Axis& axis : transform.axes)
    distance += axis.size * axis.index_strides[boundary.affine_index];
  return ceil_divide(distance, blocks.index_strides[boundary.affine_index]);
}

}  // namespace

ElementType type_of_terms(const Transform& whole) {
  const bool real =
      whole.last_work.empty() ? !whole.out.type.complex : whole.last_work.front().real;
  return {scalar_of(whole.precision), !real};
}

Transform before_last_work(Transform whole) {
  whole.out.type = type_of_terms(whole);
  whole.last_work.clear();
  return whole;
}

std::int64_t store_densely(Transform& part) {
  std::vector<Axis> axes = part.axes;
  std::vector<Axis*> all;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    all.emplace_back(&axes[axis])->size = part.out.spans[axis].count;
  }
  for (Axis& axis : part.batch) all.push_back(&axis);
  const std::int64_t elements = set_dense_out_strides(all);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    part.axes[axis].out_stride = axes[axis].out_stride;
  }
  for (Boundary& boundary : part.out.boundaries) boundary.step.out_stride = 0;
  return elements * bytes_of(part.out.type);
}

Transform point_transform(const Transform& whole, ElementType in) {
  return {.precision = whole.precision,
          .axes = {{1, 1, 1}},
          .in = {in, {{0, 1}}},
          .out = {whole.out.type, {{0, 1}}},
          .affine_index_count = whole.affine_index_count,
          .parameter_bytes = whole.parameter_bytes};
}

PartLoop with_second_part(const Transform& whole, Transform first, const ChunkShape& shape) {
  first.batch = shape.batch;
  const std::int64_t bytes = store_densely(first);
  Transform second = point_transform(whole, first.out.type);
  second.out.work = whole.last_work;
  second.out.boundaries = whole.out.boundaries;
  for (std::size_t axis = 0; axis < whole.axes.size(); ++axis) {
    second.batch.emplace_back(whole.axes[axis].coarsened(whole.out.spans[axis].count, 1))
        .in_stride = first.axes[axis].out_stride;
  }
  for (std::size_t each = 0; each < shape.batch.size(); ++each) {
    second.batch.emplace_back(shape.batch[each]).in_stride = first.batch[each].out_stride;
  }
  for (Transform* part : {&first, &second}) part->batch = simplify(part->batch, Side::out);
  PartLoop loop{{first, second}, bytes, shape.starts};
  complete(loop);
  return loop;
}

std::vector<PartLoop> sum_parts(const Transform& whole) {
  const Transform first = before_last_work(whole);
  const std::int64_t narrowest = narrowest_chunk(whole.axes, whole.batch, bytes_of(first.out.type));
  std::vector<PartLoop> loops;
  for (const ChunkShape& shape :
       cut_batch(whole.batch, std::max(cached_workspace / bytes_of_result(first), narrowest))) {
    loops.push_back(with_second_part(whole, first, shape));
  }
  return loops;
}

// A chunk has whole signals if they fit. Otherwise it has some of one signal's blocks along the
// slowest axis, and so many that they read only from the chunks next to it.
std::vector<PartLoop> in_place_parts(const Transform& convolution) {
  if (!convolution.filter || !convolution.why_not_in_place.empty()) return {};
  std::vector<Axis> blocks;
  std::vector<Axis> signals;
  for (const Axis& axis : convolution.batch) {
    (boundary_along(convolution, axis) != nullptr ? blocks : signals).push_back(axis);
  }
  if (blocks.empty()) return {};

  const std::int64_t room = cached_workspace / 2 / bytes_of_result(convolution);
  std::vector<PartLoop> loops;
  if (volume(blocks) <= room) {
    for (ChunkShape& shape : cut_batch(signals, room / volume(blocks), true)) {
      std::ranges::copy(blocks, std::back_inserter(shape.batch));
      loops.push_back(with_second_part(convolution, convolution, shape));
    }
    return loops;
  }
  const Axis slowest = blocks.back();
  const std::int64_t reach =
      reach_in_blocks(convolution, slowest, *boundary_along(convolution, slowest));
  blocks.back().size =
      std::min(std::max(room * slowest.size / volume(blocks), reach), slowest.size);
  const std::int64_t chunks = ceil_divide(slowest.size, blocks.back().size);
  signals.insert(signals.begin(), slowest.coarsened(chunks, blocks.back().size));
  loops.push_back(with_second_part(convolution, convolution, {blocks, {signals}}));
  loops.back().overlapping_chunks = chunks;
  return loops;
}

}  // namespace stagefft::plans

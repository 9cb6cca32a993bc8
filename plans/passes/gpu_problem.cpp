#include "plans/passes/gpu_problem.hpp"

#include <algorithm>
#include <utility>

namespace stagefft::plans {
namespace {

Format format_of(ElementType type) {
  return {type.complex ? Storage::complex : Storage::real, type.scalar};
}

template <class Visit>
void for_each_axis(GpuProblem& problem, Visit visit) {
  std::ranges::for_each(problem.axes, visit);
  std::ranges::for_each(problem.batch, visit);
  if (problem.summed) visit(*problem.summed);
}

void scale_strides(GpuProblem& problem, int index, std::int64_t factor) {
  for_each_axis(problem, [&](Axis& axis) {
    axis.index_strides.set(index, axis.index_strides[index] * factor);
  });
}

/// Turns one side's strides into bytes, and its operations, padding and cropping into a GpuPort.
void add_port(GpuProblem& problem, Side side) {
  const Port& given = problem.transform->port(side);
  GpuPort& port = problem.port(side);
  port.format = format_of(given.type);
  for_each_axis(problem, [&](Axis& axis) { axis.stride(side) *= bytes_of(given.type); });

  for (const Pointwise& each : given.work) {
    const UserArray& operand = each.operand;
    port.work.push_back(
        {each, each.real ? Values::real : Values::complex, format_of(operand.type)});
    if (each.action == Action::half_spectrum) {
      problem.affine_indices[each.affine_index] = {.origin = each.half.first,
                                                   .limit = each.half.nyquist};
    }
    if (!each.has_array()) continue;
    // The offset into the operand, in elements, becomes its address.
    scale_strides(problem, each.affine_index, bytes_of(operand.type));
    problem.affine_indices[each.affine_index].origin =
        reinterpret_cast<std::intptr_t>(operand.data);
  }
  for (std::size_t axis = 0; axis < given.spans.size(); ++axis) {
    if (given.spans[axis].count == problem.transform->points(side, axis)) continue;
    port.format.share *= static_cast<double>(given.spans[axis].count) /
                         static_cast<double>(problem.transform->points(side, axis));
    port.bounds.push_back(problem.add({.limit = given.spans[axis].count}));
    problem.axes[axis].index_strides.set(port.bounds.back(), 1);
  }

  // A cropped array may begin past index 0. So move every origin back to where index 0 would be.
  for (const int index : port.affine_indices()) problem.affine_indices[index].side = side;
  for (std::size_t axis = 0; axis < given.spans.size(); ++axis) {
    const Axis back = problem.axes[axis].coarsened(1, -given.spans[axis].first);
    port.offset += back.stride(side);
    for (const int index : port.affine_indices()) {
      problem.affine_indices[index].origin += back.index_strides[index];
    }
  }
}

/// Multiplying x[n] by (-1)^n shifts its spectrum by half its length.
void add_alternation(GpuProblem& problem) {
  const int index = problem.add({});
  problem.in.alternation = index;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    problem.axes[axis].index_strides.set(index, problem.transform->shifts(axis) ? 1 : 0);
  }
}

/// Makes a real side's points pairs of samples, by doubling its strides along the halved axis.
void pair_samples(GpuProblem& problem, Side side) {
  Axis& halved = problem.axes.back();
  GpuPort& port = problem.port(side);
  for (const int index : port.affine_indices()) {
    problem.affine_indices[index].part = halved.index_strides[index];
    halved.index_strides.set(index, 2 * halved.index_strides[index]);
  }
  port.format.part_stride = halved.stride(side);
  halved.stride(side) *= 2;

  // A pair moves in one access if its samples are neighbours, it is aligned, and no padding or
  // cropping cuts it in two.
  const Span span = problem.transform->port(side).spans.back();
  const auto choose_storage = [&](Format& format, std::int64_t origin, auto stride) {
    const int bytes = bytes_of({format.scalar, true});
    bool whole =
        stride(halved) == bytes && (span.first | span.count) % 2 == 0 && origin % bytes == 0;
    for_each_axis(problem, [&](const Axis& axis) { whole = whole && stride(axis) % bytes == 0; });
    format.storage = whole ? Storage::complex : Storage::split;
  };
  choose_storage(port.format, port.offset, [&](const Axis& axis) { return axis.stride(side); });
  for (GpuPointwise& each : port.work) {
    each.values = Values::pair;
    const int index = each.work.affine_index;
    if (!each.work.has_array() || problem.affine_indices[index].part == 0) continue;
    choose_storage(each.operand, problem.affine_indices[index].origin,
                   [&](const Axis& axis) { return axis.index_strides[index]; });
    if (each.work.has_odd_offsets) each.operand.storage = Storage::split;
  }
}

/// Turns the number of a channel into the offset of a point's factor in the prepared filter. That
/// has a dense array for each channel, or for real data two.
void add_filter(GpuProblem& problem, int index) {
  std::int64_t stride = problem.transform_bytes();
  problem.filter_index = index;
  problem.affine_indices[index].part = stride;
  scale_strides(problem, index, stride * (problem.fix_up == FixUp::none ? 1 : 2));
  for (Axis& axis : problem.axes) axis.index_strides.set(index, stride /= axis.size);
}

}  // namespace

GpuProblem make_gpu_problem(const Transform& transform) {
  GpuProblem problem{outline_of(transform.precision, transform.kind, transform.axes,
                                transform.filter.has_value(), transform.summed.has_value()),
                     std::make_shared<const Transform>(transform),
                     transform.direction == Direction::inverse,
                     transform.axes,
                     transform.batch,
                     transform.summed};
  problem.affine_indices.resize(transform.affine_index_count);
  problem.scale = transform.scale;
  for (const Side side : {Side::in, Side::out}) add_port(problem, side);
  if (transform.shifts()) add_alternation(problem);

  std::vector<Axis>& axes = problem.axes;
  const bool has_pairs = problem.fix_up != FixUp::none;
  if (has_pairs) {
    axes.back().size /= 2;
    for (const Side side : {Side::in, Side::out}) {
      problem.port(side).format.odd_rows = !transform.is_real(side);
      if (transform.is_real(side)) pair_samples(problem, side);
    }
  }
  if (transform.filter) add_filter(problem, transform.filter->affine_index);
  axes.resize(problem.lengths.size());
  if (problem.last_axis_first) std::ranges::rotate(axes, axes.end() - 1);
  return problem;
}

std::optional<GpuProblem> misaligned(GpuProblem problem) {
  bool changed = false;
  for (const Side side : {Side::in, Side::out}) {
    if (problem.fix_up == FixUp::none || !problem.transform->is_real(side)) continue;
    changed |= std::exchange(problem.port(side).format.storage, Storage::split) != Storage::split;
  }
  return changed ? std::optional(problem) : std::nullopt;
}

GpuProblem as_large_batch(GpuProblem problem, const DeviceLimits& device) {
  problem.assumed_bytes = ((device.l2_bytes / problem.bytes()) + 1) * problem.bytes();
  return problem;
}

}  // namespace stagefft::plans

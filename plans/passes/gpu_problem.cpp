#include "plans/passes/gpu_problem.hpp"

#include <algorithm>
#include <utility>

#include "plans/base/powers.hpp"
#include "plans/passes/gpu_filter.hpp"
#include "plans/passes/shared_frames.hpp"

namespace stagefft::plans {
namespace {

Format format_of(ElementType type) {
  return {type.complex ? Storage::complex : Storage::real, type.scalar};
}

/// Turns the strides of a port's operands from elements into bytes.
void operands_to_bytes(Axis& axis, const Port& port) {
  for (const Pointwise& each : port.work) {
    if (!each.has_array()) continue;
    axis.index_strides.set(each.affine_index,
                           axis.index_strides[each.affine_index] * bytes_of(each.operand.type));
  }
}

/// Likewise, and those of the side's own array.
void to_bytes(Axis& axis, const Port& port, Side side) {
  axis.stride(side) *= bytes_of(port.type);
  operands_to_bytes(axis, port);
}

/// Adds these strides to where the port's address and affine indices start.
void move_origin(GpuProblem& problem, Side side, const Axis& by) {
  problem.port(side).offset += by.stride(side);
  for (const int index : problem.port(side).affine_indices()) {
    problem.affine_indices[index].origin += by.index_strides[index];
  }
}

void add_work(GpuProblem& problem, GpuPort& port, const Pointwise& work) {
  Values values = work.real ? Values::real : Values::complex;
  if (work.per_part) values = Values::pair;
  port.work.push_back({work, values, format_of(work.operand.type)});
  if (work.affine_index_count == 0) return;
  // The offset into an operand becomes its address.
  problem.affine_indices[work.affine_index] = {
      .origin = work.origin + reinterpret_cast<std::intptr_t>(work.operand.data),
      .limit = work.action == Action::half_spectrum ? work.half.nyquist : 0};
}

void add_boundaries(GpuProblem& problem, Side side) {
  const Port& given = problem.transform->port(side);
  GpuPort& port = problem.port(side);
  for (const Boundary& boundary : given.boundaries) {
    port.bounds.push_back(boundary.affine_index);
    problem.affine_indices[boundary.affine_index] = {
        .origin = boundary.origin, .limit = boundary.count, .is_fixed = boundary.is_fixed};
  }
  for (const Boundary& boundary : given.boundaries) {
    Axis step = boundary.step;
    to_bytes(step, given, side);
    move_origin(problem, side, step.coarsened(1, boundary.origin));
    if (boundary.fold == Fold::none) continue;
    port.folds.push_back(
        {boundary.fold, boundary.affine_index, static_cast<int>(problem.moves.size())});
    problem.moves.push_back({step.coarsened(boundary.period, 1), side, boundary.is_fixed});
    port.has_fixed_folds |= boundary.is_fixed && boundary.step.distance(side) == 1;
  }
  for (const Boundary& boundary : given.boundaries) {
    // A chunk may start anywhere within the count.
    std::int64_t reach = std::abs(problem.affine_indices[boundary.affine_index].origin) +
                         boundary.count + boundary.period;
    problem.for_each_axis([&](const Axis& axis) {
      reach += axis.size * std::abs(axis.index_strides[boundary.affine_index]);
    });
    port.has_long_positions = port.has_long_positions || reach >= two_to(30);
  }
}

/// Turns one side's strides into bytes, and its operations, padding and cropping into a GpuPort.
void add_port(GpuProblem& problem, Side side) {
  const Port& given = problem.transform->port(side);
  GpuPort& port = problem.port(side);
  port.format = format_of(given.type);
  problem.for_each_axis([&](Axis& axis) { to_bytes(axis, given, side); });
  for (const Pointwise& each : given.work) add_work(problem, port, each);
  add_boundaries(problem, side);
  for (std::size_t axis = 0; axis < given.spans.size(); ++axis) {
    const auto& span = given.spans[axis];
    const std::int64_t points = problem.transform->points(side, axis);
    if (span.count == points) continue;
    port.format.share *= static_cast<double>(span.count) / static_cast<double>(points);
    // Padding to twice the length is common enough for a kernel that skips the other half.
    const bool is_first_half = span.first == 0 && 2 * span.count == points;
    port.bounds.push_back(problem.add({.limit = span.count, .is_fixed = is_first_half}));
    problem.axes[axis].index_strides.set(port.bounds.back(), 1);
  }

  // An array may begin past index 0. So move every origin back to where index 0 would be.
  for (const int index : port.affine_indices())
    problem.affine_indices[index].side = problem.convolves ? Side::in : side;
  for (std::size_t axis = 0; axis < given.spans.size(); ++axis) {
    move_origin(problem, side, problem.axes[axis].coarsened(1, -given.spans[axis].first));
  }
}

/// The work that follows an OverlapAdd has its strides along the transformed axis.
void add_signal(GpuProblem& problem, const Overlap& overlap) {
  const Port given{problem.transform->out.type, {}, problem.transform->last_work};
  GpuPort& signal = problem.signal.port;
  signal.format = format_of(given.type);
  problem.signal.hop = overlap.hop;
  signal.has_long_positions = overlap.length >= two_to(28);
  problem.for_each_axis([&](Axis& axis) { operands_to_bytes(axis, given); });
  for (const Pointwise& each : given.work) add_work(problem, signal, each);
  signal.bounds = {problem.add({.limit = overlap.length})};

  Axis sample{.out_stride = problem.axes.front().out_stride};
  for (const int index : signal.affine_indices())
    sample.index_strides.set(index, problem.axes.front().index_strides[index]);
  sample.index_strides.set(signal.bounds.front(), 1);
  problem.signal.move = static_cast<int>(problem.moves.size());
  problem.moves.push_back({sample, Side::out});
  problem.batch.back() += sample.coarsened(1, overlap.hop);
  problem.move_origins(sample.coarsened(1, overlap.first));
  problem.out.format.share =
      static_cast<double>(overlap.hop) / static_cast<double>(problem.axes.front().size);
}

/// Makes each point two real elements, with these strides in bytes between them.
void take_pairs(GpuProblem& problem, Side side, const Axis& second) {
  GpuPort& port = problem.port(side);
  port.has_pairs = true;
  port.format.storage = Storage::split;
  port.format.part_stride = second.stride(side);
  for (const int index : port.affine_indices()) {
    problem.affine_indices[index].part = second.index_strides[index];
  }
  for (GpuPointwise& each : port.work) {
    // An operand that is the same for both is loaded once.
    if (each.values == Values::pair && each.work.has_array() &&
        second.index_strides[each.work.affine_index] != 0)
      each.operand.storage = Storage::split;
  }
}

/// Whether a boundary neither folds nor cuts a pair of samples in two.
bool keeps_pairs(GpuProblem& problem, const Boundary& boundary) {
  const AffineIndex& position = problem.affine_indices[boundary.affine_index];
  std::int64_t bits = position.origin | position.limit | int{boundary.has_odd_offsets};
  problem.for_each_axis(
      [&](const Axis& axis) { bits |= axis.index_strides[boundary.affine_index]; });
  return boundary.fold == Fold::none &&
         (position.part == 0 || (position.part == 1 && bits % 2 == 0));
}

/// Frames and blocks move along a boundary, and so only a few of them meet its ends.
void find_edges(GpuProblem& problem) {
  const Transform& transform = *problem.transform;
  const auto moves_with_batch = [&](const Boundary& boundary) {
    const auto moves = [&](const Axis& axis) {
      return axis.index_strides[boundary.affine_index] != 0;
    };
    return std::ranges::any_of(transform.batch, moves) || moves(transform.summed.value_or(Axis{}));
  };
  const auto is_cheap = [&](const Boundary& boundary) { return keeps_pairs(problem, boundary); };
  const std::vector<Boundary>& boundaries = transform.in.boundaries;
  if (problem.fix_up == FixUp::on_load || std::ranges::none_of(boundaries, moves_with_batch) ||
      std::ranges::all_of(boundaries, is_cheap))
    return;
  for (const Boundary& boundary : boundaries) problem.in.edges.push_back(boundary.affine_index);
}

/// Makes a real side's points pairs of samples, by doubling its strides along the halved axis.
void pair_samples(GpuProblem& problem, Side side) {
  Axis& halved = problem.axes.back();
  GpuPort& port = problem.port(side);
  for (GpuPointwise& each : port.work) each.values = Values::pair;
  take_pairs(problem, side, halved);
  halved.stride(side) *= 2;
  for (const int index : port.affine_indices()) {
    halved.index_strides.set(index, 2 * halved.index_strides[index]);
  }
}

/// A pair moves in one access if its samples are neighbours, it is aligned, and nothing cuts it in
/// two.
void move_pairs_whole(GpuProblem& problem, Side side) {
  GpuPort& port = problem.port(side);
  const Port& given = problem.transform->port(side);
  const auto keeps = [&](const Boundary& boundary) { return keeps_pairs(problem, boundary); };
  if ((given.spans.back().first | given.spans.back().count) % 2 != 0) return;
  if (port.edges.empty() && !std::ranges::all_of(given.boundaries, keeps)) return;

  const auto choose_storage = [&](Format& format, std::int64_t origin, auto stride) {
    const int bytes = bytes_of({format.scalar, true});
    bool whole = stride(problem.axes.back()) == bytes && origin % bytes == 0;
    problem.for_each_axis([&](const Axis& axis) { whole = whole && stride(axis) % bytes == 0; });
    if (whole) format.storage = Storage::complex;
  };
  choose_storage(port.format, port.offset, [&](const Axis& axis) { return axis.stride(side); });
  for (GpuPointwise& each : port.work) {
    const int index = each.work.affine_index;
    if (each.operand.storage != Storage::split || each.work.has_odd_offsets) continue;
    choose_storage(each.operand, problem.affine_indices[index].origin,
                   [&](const Axis& axis) { return axis.index_strides[index]; });
  }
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
  if (transform.input_terms) {
    problem.input_terms = transform.input_terms->size;
    problem.input_move = 0;
    problem.moves = {{*transform.input_terms}};
    if (problem.affine_indices.empty()) problem.add({});  // only fused arguments have moves
  }
  find_shared_frames(problem);
  for (const Side side : {Side::in, Side::out}) add_port(problem, side);
  if (transform.overlap) add_signal(problem, *transform.overlap);

  std::vector<Axis>& axes = problem.axes;
  const bool halves = problem.fix_up != FixUp::none;
  if (halves) axes.back().size /= 2;
  for (const Side side : {Side::in, Side::out}) {
    const bool has_samples = halves && transform.is_real(side);
    if (std::optional<Axis> second = transform.port(side).second_part) {
      to_bytes(*second, transform.port(side), side);
      take_pairs(problem, side, *second);
    } else {
      problem.port(side).format.odd_rows = halves && !has_samples;
    }
    if (has_samples) pair_samples(problem, side);
    if (side == Side::in) find_edges(problem);
    if (has_samples) move_pairs_whole(problem, side);
  }
  // The frames are never stored, so their alignment must not call for another kernel.
  if (transform.overlap && problem.out.has_pairs) problem.out.format.storage = Storage::split;
  if (transform.filter) add_filter(problem, *transform.filter);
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

#include "plans/passes/gpu_filter.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

/// If passes cut an axis, the innermost one has frequencies that lie far apart.
bool may_be_cut(const GpuProblem& problem) {
  return problem.transform_bytes() > 128 << 10 && std::ranges::max(problem.lengths) > 1024;
}

/// Turns the transform's affine index, which counts elements or channels, into an address.
void add_factors(GpuProblem& problem, const Filtering& filtering) {
  GpuFilter& filter = problem.filter;
  const int index = filtering.affine_index();
  const ElementType type =
      filtering.taps ? ElementType{scalar_of(problem.precision)} : filtering.product.operand.type;
  filter.format = {type.complex ? Storage::complex : Storage::real, type.scalar};
  filter.in_pass_order = filtering.taps && filtering.taps->may_reorder && may_be_cut(problem);
  filter.work = {{{.affine_index = index,
                   .affine_index_count = 1,
                   .conjugated = filtering.product.conjugated}}};
  problem.affine_indices[index] = {.side = filter.in_pass_order ? Side::in : Side::out};

  const std::vector<Axis> spectrum = problem.transform->spectrum_axes();
  filter.unit = bytes_of(type) * (filtering.taps ? volume(spectrum) : 1);
  if (filter.in_pass_order)
    filter.unit = problem.transform_bytes() * (problem.fix_up == FixUp::none ? 1 : 2);
  problem.for_each_axis(
      [&](Axis& axis) { axis.index_strides.set(index, axis.index_strides[index] * filter.unit); });
  std::int64_t stride = problem.transform_bytes();
  for (std::size_t axis = 0; filtering.taps && axis < problem.axes.size(); ++axis) {
    stride /= problem.axes[axis].size;
    problem.axes[axis].index_strides.set(
        index, filter.in_pass_order ? stride : spectrum[axis].out_stride * problem.point_bytes);
  }
}

/// In a spectrum's own order the mirror point lies backwards along each axis, and wraps round on
/// all but the halved one.
void add_mirror_factors(GpuProblem& problem) {
  GpuFilter& filter = problem.filter;
  const int index = filter.index();
  const int mirror = problem.add(problem.affine_indices[index]);
  filter.work.emplace_back(filter.work.front()).work.affine_index = mirror;
  problem.for_each_axis(
      [&](Axis& axis) { axis.index_strides.set(mirror, axis.index_strides[index]); });
  if (filter.in_pass_order) {
    problem.affine_indices[mirror].origin = problem.transform_bytes();
    return;
  }
  for (Axis& axis : problem.axes) {
    const std::int64_t stride = axis.index_strides[index];
    axis.index_strides.set(mirror, -stride);
    if (&axis == &problem.axes.back()) {
      problem.affine_indices[mirror].origin = problem.affine_indices[index].part =
          axis.size * stride;
      problem.affine_indices[mirror].part = -axis.size * stride;
    } else if (stride != 0) {
      const int position = problem.add({.side = Side::out, .limit = axis.size});
      axis.index_strides.set(position, -1);
      filter.bounds.push_back(position);
      filter.folds.push_back({Fold::wrap, position, static_cast<int>(problem.moves.size()), false});
      problem.moves.emplace_back(Move{{axis.size}}).step.index_strides.set(mirror, stride);
    }
  }
}

}  // namespace

void add_filter(GpuProblem& problem, const Filtering& filtering) {
  add_factors(problem, filtering);
  if (problem.fix_up == FixUp::none) return;
  add_mirror_factors(problem);
  problem.filter.symmetrizes = !filtering.taps;
}

std::int64_t spectra_bytes(const GpuProblem& problem) {
  const std::optional<Filtering>& filtering = problem.transform->filter;
  return filtering && filtering->taps ? volume(filtering->taps->channels) * problem.filter.unit : 0;
}

}  // namespace stagefft::plans

// The forward passes of a convolution leave each digit of the frequency where that digit of the
// input index was. The innermost pass reads its filter fastest if that is in the same order.

#include <algorithm>

#include "plans/passes/gpu_filter.hpp"
#include "plans/schedule/schedule.hpp"

namespace stagefft::plans {
namespace {

/// Copies the value at each frequency, or else at its `mirror` point into the second array. Affine
/// index a is the frequency along axis a, and one more picks the array.
Transform copy_of(const Schedule& schedule, bool mirror) {
  const GpuProblem& problem = schedule.problem;
  const std::vector<Axis> spectrum = schedule.transform().spectrum_axes();
  const int axes = static_cast<int>(problem.axes.size());
  const ElementType type{scalar_of(problem.precision)};
  Transform copy{.precision = problem.precision,
                 .axes = {{1, 1, 1}},
                 .batch = {{spectra_bytes(problem) / problem.filter.unit, volume(spectrum),
                            problem.filter.unit / problem.point_bytes}},
                 .in = {type, {{0, 1}}},
                 .out = {type, {{0, 1}}},
                 .affine_index_count = mirror ? axes + 1 : 0,
                 .why_not_in_place = "it has arrays of its own"};
  for (const Digit& digit : split_into_digits(problem, pass_lengths(schedule.recipe))) {
    if (!digit.is_transformed()) continue;
    const std::int64_t step = mirror ? -digit.frequency_weight : digit.frequency_weight;
    const std::int64_t below = volume({problem.axes.begin() + digit.axis + 1, problem.axes.end()});
    copy.batch.push_back(
        {digit.size, step * spectrum[digit.axis].out_stride, digit.input_weight * below});
    if (mirror) copy.batch.back().index_strides.set(digit.axis, step);
  }
  copy.batch = simplify(copy.batch, Side::out);
  if (!mirror) return copy;

  for (int axis = 0; axis < axes; ++axis) {
    const bool halved = axis + 1 == axes;
    const std::int64_t size = spectrum[axis].size;
    copy.in.boundaries.push_back({halved ? size - 1 : 0,
                                  size,
                                  halved ? Fold::none : Fold::wrap,
                                  size,
                                  axis,
                                  {.in_stride = spectrum[axis].out_stride}});
  }
  copy.out.boundaries = {{.origin = 1,
                          .count = 2,
                          .affine_index = axes,
                          .step = {.out_stride = volume(problem.axes)}}};
  return copy;
}

}  // namespace

std::vector<Transform> filter_copies(const Schedule& schedule) {
  if (!schedule.problem.filter.in_pass_order) return {};
  const Transform copy = copy_of(schedule, false);
  if (schedule.problem.fix_up != FixUp::none) return {copy, copy_of(schedule, true)};
  const auto stays = [](const Axis& axis) { return axis.in_stride == axis.out_stride; };
  return std::ranges::all_of(copy.batch, stays) ? std::vector<Transform>{} : std::vector{copy};
}

}  // namespace stagefft::plans

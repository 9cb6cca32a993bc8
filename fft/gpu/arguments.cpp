#include "fft/gpu/arguments.hpp"

#include <algorithm>

#include "plans/powers.hpp"

namespace stagefft::gpu {
namespace {

kernels::LineAxis line_axis(const plans::Axis& axis) {
  // Granlund and Montgomery's division. Kernels with larger axes divide in 64 bits instead.
  const std::int64_t divisor = std::min(axis.size, plans::two_to(31));
  const int shift = plans::ceil_log2(divisor);
  const std::int64_t multiplier = (((plans::two_to(shift) - divisor) << 32) / divisor) + 1;
  return {.size = static_cast<unsigned long long>(axis.size),
          .in_stride = axis.in_stride,
          .out_stride = axis.out_stride,
          .frequency_stride = static_cast<unsigned>(axis.frequency_stride),
          .multiplier = static_cast<unsigned>(multiplier),
          .shift = static_cast<unsigned>(shift)};
}

}  // namespace

Arguments make_arguments(const plans::Pass& pass, const plans::Transform& transform,
                         const Runtime& runtime) {
  const plans::Traversal& traversal = pass.traversal;
  const bool last = traversal.earlier_stages + pass.tiling.stages == transform.stages();
  Arguments arguments{};
  arguments.in_stride = traversal.points.in_stride;
  arguments.out_stride = traversal.points.out_stride;
  arguments.lines = static_cast<unsigned long long>(plans::volume(traversal.lines));
  arguments.scale = last ? transform.scale : 1.0;
  arguments.earlier_stages = traversal.earlier_stages;
  std::ranges::transform(
      pass.layout.steps, std::begin(arguments.roots), [&](const plans::Step& step) {
        const std::optional<RootTable> table = root_table(transform.precision, traversal, step);
        return table ? runtime.load_table(*table) : nullptr;
      });
  std::ranges::transform(traversal.lines, std::begin(arguments.axes), line_axis);
  return arguments;
}

}  // namespace stagefft::gpu

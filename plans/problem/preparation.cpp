#include "plans/problem/preparation.hpp"

namespace stagefft::plans {
namespace {

/// A transform of each channel into a dense array. `axes` have its lengths and the input's strides.
Transform into_dense_array(Precision precision, Kind kind, const std::vector<Axis>& axes,
                           const std::vector<Axis>& channels, ElementType in) {
  Transform made{.precision = precision,
                 .kind = kind,
                 .scale = 1 / static_cast<double>(volume(axes)),
                 .axes = axes,
                 .batch = channels,
                 .why_not_in_place = "it has arrays of its own"};
  made.make_whole(Side::in, in);
  made.make_whole(Side::out, {scalar_of(precision), kind != Kind::complex_to_real});
  std::int64_t stride = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; stride *= made.out.spans[axis].count) {
    made.axes[axis].out_stride = stride;
  }
  for (Axis& channel : made.batch) {
    channel.out_stride = stride;
    stride *= channel.size;
  }
  return made;
}

/// The taps that a transform has written.
void read_output(const Transform& transform, std::vector<Axis>& axes, std::vector<Axis>& channels) {
  for (std::size_t each = 0; each < axes.size(); ++each)
    axes[each].in_stride = transform.axes[each].out_stride;
  for (std::size_t each = 0; each < channels.size(); ++each)
    channels[each].in_stride = transform.batch[each].out_stride;
}

}  // namespace

std::vector<Transform> preparation(const Transform& convolution, const Taps& taps) {
  std::vector<Transform> stages;
  std::vector<Axis> axes = taps.axes;
  std::vector<Axis> channels = taps.channels;
  ElementType type = taps.array.type;
  if (taps.from_spectrum) {
    Transform& inverse = stages.emplace_back(
        into_dense_array(convolution.precision, *taps.from_spectrum, axes, channels, type));
    inverse.direction = Direction::inverse;
    type = inverse.out.type;
    read_output(inverse, axes, channels);
  }
  // A chirp is worked out in fp64. So is its spectrum, which then adds only one rounding.
  const Precision precision = taps.phases.empty() ? convolution.precision : Precision::fp64;
  if (!taps.phases.empty()) type = {Scalar::fp64, true};
  for (std::size_t axis = axes.size(), stride = 1; axis-- > 0; stride *= taps.axes[axis].size) {
    if (!taps.phases.empty()) axes[axis].in_stride = static_cast<std::int64_t>(stride);
    axes[axis].size = convolution.axes[axis].size;
  }
  Transform& forward =
      stages.emplace_back(into_dense_array(precision, convolution.kind, axes, channels, type));
  forward.out.type.scalar = scalar_of(convolution.precision);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    forward.in.spans[axis] = {taps.first[axis], taps.axes[axis].size};
  }
  for (Transform& stage : stages) {
    stage.batch = simplify(stage.batch, Side::out);
    // Only the last axis may have a single point, and only if it is halved or alone.
    for (std::size_t axis = stage.axes.size(); axis-- > 0 && stage.axes.size() > 1;) {
      if (stage.axes[axis].size > 1 || stage.halves(axis)) continue;
      const auto erase = [&](auto& list) { list.erase(list.begin() + static_cast<int>(axis)); };
      erase(stage.axes);
      erase(stage.in.spans);
      erase(stage.out.spans);
    }
  }
  return stages;
}

}  // namespace stagefft::plans

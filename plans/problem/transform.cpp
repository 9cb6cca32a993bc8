#include "plans/problem/transform.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/base/text.hpp"

namespace stagefft::plans {

detail::Signature signature_of(Precision precision, Kind kind) {
  return {.in = {scalar_of(precision), kind != Kind::real_to_complex},
          .out = {scalar_of(precision), kind != Kind::complex_to_real}};
}

Arrangement arrangement_of(const std::vector<Axis>& axes, const std::vector<Axis>& batch,
                           Precision precision) {
  const auto is_unit = [](const Axis& axis) { return axis.in_stride == 1 && axis.out_stride == 1; };
  const auto is_strided = [](const Axis& axis) { return std::abs(axis.in_stride) > 1; };
  if (is_unit(axes.back())) return Arrangement::rows;
  const bool wide =
      !batch.empty() && is_unit(batch[0]) && batch[0].size * complex_bytes(precision) >= 256;
  return wide && std::ranges::all_of(axes, is_strided) ? Arrangement::columns : Arrangement::other;
}

std::vector<int> Port::affine_indices() const {
  std::vector<int> numbers;
  for (const Pointwise& each : work) {
    for (int count = 0; count < each.affine_index_count; ++count)
      numbers.push_back(each.affine_index + count);
  }
  for (const Boundary& boundary : boundaries) numbers.push_back(boundary.affine_index);
  return numbers;
}

bool Transform::is_fused() const {
  const auto plain = [&](Side side) {
    return has_plain_type(side) && port(side).work.empty() && is_in_order(side);
  };
  return !plain(Side::in) || !plain(Side::out) || filter || summed || input_terms || overlap;
}

std::int64_t Transform::points(Side side, std::size_t axis) const {
  return halves(axis) && !is_real(side) ? (axes[axis].size / 2) + 1 : axes[axis].size;
}

std::vector<Axis> Transform::spectrum_axes() const {
  std::vector<Axis> spectrum(axes.size());
  std::int64_t stride = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; stride *= spectrum[axis].size) {
    spectrum[axis] = {.size = halves(axis) ? (axes[axis].size / 2) + 1 : axes[axis].size,
                      .out_stride = stride};
  }
  return spectrum;
}

bool Transform::is_whole(Side side) const {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (port(side).spans[axis].count != points(side, axis)) return false;
  }
  return true;
}

bool Transform::is_in_order(Side side) const {
  return is_whole(side) && port(side).boundaries.empty() &&
         std::ranges::all_of(port(side).spans, [](Span span) { return span.first == 0; });
}

void Transform::make_whole(Side side, ElementType type) {
  Port& made = port(side) = {type};
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    made.spans.push_back({0, points(side, axis)});
}

Axis Transform::dense_batch() const {
  Axis next;
  for (const Side side : {Side::in, Side::out}) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      next.stride(side) =
          std::max(next.stride(side), port(side).spans[axis].count * axes[axis].distance(side));
    }
  }
  return next;
}

Extent Transform::extent(Side side) const {
  if (empty()) return {};
  std::vector<Axis> all = axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    all[axis].size = port(side).spans[axis].count;
  all.insert(all.end(), batch.begin(), batch.end());
  if (overlap && side == Side::out) all.front().size = overlap->length;
  for (const std::optional<Axis>& more : {summed, input_terms, port(side).second_part}) {
    if (more) all.push_back(*more);
  }
  if (overlap) all.push_back(overlap->frames);
  // A boundary's own axis takes the place of all that moves along it.
  for (const Boundary& boundary : port(side).boundaries) {
    for (Axis& axis : all)
      axis += boundary.step.coarsened(1, -axis.index_strides[boundary.affine_index]);
    all.push_back(boundary.step.coarsened(boundary.count, 1));
  }
  return extent_of(all, side, element_bytes(side));
}

Extent extent_of(const std::vector<Axis>& axes, Side side, int element_bytes) {
  Extent extent{.begin = 0, .end = element_bytes};
  for (const Axis& axis : axes) {
    (axis.stride(side) < 0 ? extent.begin : extent.end) +=
        axis.stride(side) * (axis.size - 1) * element_bytes;
  }
  return extent;
}

std::string describe(const Transform& transform) {
  const char* action = transform.direction == Direction::forward ? "forward" : "inverse";
  if (transform.kind == Kind::real_to_complex) action = "real-to-complex";
  if (transform.kind == Kind::complex_to_real) action = "complex-to-real";
  const char* noun = " transform";
  if (transform.filter) {
    action = transform.kind == Kind::complex ? "complex" : "real";
    noun = transform.filter->product.conjugated ? " correlation" : " convolution";
  }
  if (transform.trigonometric) action = transform.trigonometric->sine ? "sine" : "cosine";
  std::string sizes;
  for (const Axis& axis : transform.axes) sizes += text(sizes.empty() ? "" : " x ", axis.size);
  const std::int64_t count = volume(transform.batch) * transform.summed.value_or(Axis{}).size *
                             transform.overlap.value_or(Overlap{}).frames.size;
  return text(count, " ", action, " ", name(transform.precision), noun, count == 1 ? "" : "s",
              " of ", sizes, volume(transform.axes) == 1 ? " point" : " points",
              transform.is_fused()
                  ? text(", fused from ", name(transform.in.type), " to ", name(transform.out.type))
                  : "");
}

}  // namespace stagefft::plans

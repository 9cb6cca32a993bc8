#include "plans/transform.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <numeric>

#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

using Sizes = std::vector<std::int64_t>;

/// Bounds element counts and offsets, so that twice a byte offset still fits in 63 bits.
constexpr int max_element_bits = 56;
constexpr std::int64_t max_elements = std::int64_t{1} << max_element_bits;

std::size_t transformed_axis(const Problem& problem) {
  const std::size_t rank = problem.shape.size();
  if (rank == 0) fail("shape is empty; it needs at least the axis to transform");
  if (problem.axes.empty()) return rank - 1;
  for (const int axis : problem.axes) {
    if (axis < 0 || static_cast<std::size_t>(axis) >= rank) {
      fail("axes holds ", axis, "; the axes of shape ", braced(problem.shape), " are 0 to ",
           rank - 1);
    }
  }
  if (problem.axes.size() > 1) {
    fail("axes is ", braced(problem.axes), "; a plan transforms exactly one axis");
  }
  return static_cast<std::size_t>(problem.axes.front());
}

void check_length(std::int64_t length, std::size_t axis) {
  const auto bits = static_cast<std::uint64_t>(length);
  if (length < 1 || length > std::int64_t{1} << max_stages) {
    fail("shape[", axis, "] is ", length,
         "; a transform length must be a power of two from 1 to 2^", max_stages);
  }
  if (!std::has_single_bit(bits)) {
    fail("shape[", axis, "] is ", length, "; a transform length must be a power of two, such as ",
         std::bit_floor(bits), " or ", std::bit_ceil(bits));
  }
}

void check_sizes(const Sizes& shape) {
  std::int64_t elements = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0) fail("shape[", axis, "] is ", shape[axis], "; a size cannot be negative");
    if (shape[axis] > max_elements / elements) {
      fail("shape ", braced(shape), " overflows; its sizes may multiply to at most 2^",
           max_element_bits);
    }
    elements *= std::max<std::int64_t>(shape[axis], 1);
  }
}

/// The given strides, checked, or else dense row-major ones.
Sizes strides_of(const char* field, const Sizes& given, const Sizes& shape) {
  if (given.empty()) {
    Sizes dense(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), dense.rbegin(), std::int64_t{1},
                        std::multiplies{});
    return dense;
  }
  if (given.size() != shape.size()) {
    fail(field, " is ", braced(given), "; it needs one stride for each axis of shape ",
         braced(shape));
  }
  std::int64_t reach = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] <= 1) continue;
    const std::int64_t room = (max_elements - reach) / (shape[axis] - 1);
    if (given[axis] > room || given[axis] < -room) {
      fail(field, " ", braced(given), " overflows with shape ", braced(shape),
           "; an array may span at most 2^", max_element_bits, " elements");
    }
    reach += std::abs(given[axis]) * (shape[axis] - 1);
  }
  return given;
}

/// Outputs cannot collide when each stride steps over everything that the smaller ones reach.
void check_nesting(const Sizes& strides, const Sizes& shape) {
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) order.push_back(axis);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return std::abs(strides[axis]); });
  std::int64_t reach = 0;
  for (const std::size_t axis : order) {
    if (std::abs(strides[axis]) <= reach) {
      fail("out_strides ", braced(strides), " do not nest for shape ", braced(shape),
           ", so outputs may collide; out_strides[", axis, "] needs a magnitude of at least ",
           reach + 1);
    }
    reach += std::abs(strides[axis]) * (shape[axis] - 1);
  }
}

void check_scale(double scale, Precision precision) {
  const bool fits =
      precision == Precision::fp64 || scale == 0.0 || std::isnormal(static_cast<float>(scale));
  if (!std::isfinite(scale) || !fits) {
    fail("scale is ", scale, "; it must be finite and within the range of ", name(precision));
  }
}

}  // namespace

int Transform::stages() const { return std::countr_zero(static_cast<std::uint64_t>(points.size)); }

Arrangement Transform::arrangement() const {
  const auto is_unit = [](const Axis& axis) { return axis.in_stride == 1 && axis.out_stride == 1; };
  if (is_unit(points)) return Arrangement::rows;
  const bool wide =
      !batch.empty() && is_unit(batch[0]) && batch[0].size * complex_bytes(precision) >= 256;
  return wide && std::abs(points.in_stride) > 1 ? Arrangement::columns : Arrangement::other;
}

bool Transform::same_layout() const {
  const auto same = [](const Axis& axis) { return axis.in_stride == axis.out_stride; };
  return same(points) && std::ranges::all_of(batch, same);
}

Extent Transform::extent(Side side) const {
  if (empty()) return {};
  Extent extent{.begin = 0, .end = 1};
  const auto widen = [&](const Axis& axis) {
    (axis.*side < 0 ? extent.begin : extent.end) += axis.*side * (axis.size - 1);
  };
  widen(points);
  std::ranges::for_each(batch, widen);
  return extent;
}

Transform validate(const Problem& problem, Precision precision) {
  const Sizes& shape = problem.shape;
  const std::size_t axis = transformed_axis(problem);
  check_length(shape[axis], axis);
  check_sizes(shape);
  const Sizes in_strides = strides_of("in_strides", problem.in_strides, shape);
  const Sizes out_strides = strides_of("out_strides", problem.out_strides, shape);
  check_scale(problem.scale, precision);
  if (problem.direction != Direction::forward && problem.direction != Direction::inverse) {
    fail("direction is ", static_cast<int>(problem.direction),
         "; it must be Direction::forward or Direction::inverse");
  }

  Transform transform{.precision = precision,
                      .direction = problem.direction,
                      .scale = problem.scale,
                      .points = {.size = shape[axis], .in_stride = 1, .out_stride = 1},
                      .batch = {}};
  if (std::ranges::count(shape, 0) > 0) {
    transform.batch = {{.size = 0}};
    return transform;
  }
  check_nesting(out_strides, shape);
  for (std::size_t each = 0; each < shape.size(); ++each) {
    const Axis loop{shape[each], in_strides[each], out_strides[each]};
    if (each != axis) {
      transform.batch.push_back(loop);
    } else if (loop.size > 1) {  // the strides of a single point mean nothing
      transform.points = loop;
    }
  }
  transform.batch = simplify(transform.batch, &Axis::out_stride);
  return transform;
}

void validate(const PlanOptions& options) {
  const auto check = [](const char* field, int cap) {
    if (cap < 1) fail(field, " is ", cap, "; a pass needs at least 1 stage");
  };
  check("max_pass_stages", options.max_pass_stages);
  check("max_high_stages", options.max_high_stages);
  if (options.effort != Effort::estimate && options.effort != Effort::measure) {
    fail("effort is ", static_cast<int>(options.effort),
         "; it must be Effort::estimate or Effort::measure");
  }
}

std::string describe(const Transform& transform) {
  const std::int64_t count = volume(transform.batch);
  return text(count, transform.direction == Direction::forward ? " forward " : " inverse ",
              name(transform.precision), count == 1 ? " transform of " : " transforms of ",
              transform.points.size, transform.points.size == 1 ? " point" : " points");
}

}  // namespace stagefft::plans

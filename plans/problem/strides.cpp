#include "plans/problem/strides.hpp"

#include <algorithm>

#include <cstdlib>
#include <numeric>

#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

void check_length(std::int64_t length, std::size_t axis) {
  if (length >= 1 && length <= std::int64_t{1} << max_stages) return;
  fail("shape[", axis, "] is ", length, "; a transform length must be from 1 to 2^", max_stages);
}

std::vector<std::size_t> listed_axes(const Problem& problem) {
  const std::size_t rank = problem.shape.size();
  if (rank == 0) fail("shape is empty; it needs at least the axis to transform");
  if (problem.axes.empty()) return {rank - 1};
  std::vector<std::size_t> axes;
  for (const int given : problem.axes) {
    const std::size_t axis = from_either_end(given, rank);
    if (axis >= rank) {
      fail("axes holds ", given, "; the axes of shape ", braced(problem.shape), " are 0 to ",
           rank - 1, ", or -", rank, " to -1");
    }
    if (std::ranges::count(axes, axis) > 0) {
      fail("axes is ", braced(problem.axes), "; it may name axis ", axis, " only once");
    }
    axes.push_back(axis);
  }
  return axes;
}

/// Such as "in_strides {512, 1}", or "the default out_strides {1024, 1}".
std::string described(const Strided& array) {
  return text(array.given ? "" : "the default ", array.field, " ", braced(array.strides));
}

}  // namespace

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

std::vector<std::size_t> transformed_axes(const Problem& problem) {
  const std::vector<std::size_t> axes = listed_axes(problem);
  for (const std::size_t axis : axes) check_length(problem.shape[axis], axis);
  check_sizes(problem.shape);
  return axes;
}

Strided strided(const std::string& field, const Sizes& shape, const Sizes& given) {
  if (given.empty()) {
    Sizes dense(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), dense.rbegin(), std::int64_t{1},
                        std::multiplies{});
    return {field, shape, dense, false};
  }
  if (given.size() != shape.size()) {
    fail(field, " is ", braced(given), "; it needs one stride for each axis of shape ",
         braced(shape));
  }
  Sizes strides = given;
  std::int64_t reach = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] <= 1) {
      strides[axis] = std::clamp(given[axis], -max_elements, max_elements);  // it leads nowhere
      continue;
    }
    const std::int64_t room = (max_elements - reach) / (shape[axis] - 1);
    if (given[axis] > room || given[axis] < -room) {
      fail(field, " ", braced(given), " overflows with shape ", braced(shape),
           "; an array may span at most 2^", max_element_bits, " elements");
    }
    reach += std::abs(given[axis]) * (shape[axis] - 1);
  }
  return {field, shape, strides};
}

std::string why_not_nested(const Strided& array) {
  const Sizes& shape = array.shape;
  const Sizes& strides = array.strides;
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) order.push_back(axis);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return std::abs(strides[axis]); });
  std::int64_t reach = 0;
  for (const std::size_t axis : order) {
    if (std::abs(strides[axis]) <= reach) {
      return text(array.field, " ", braced(strides), " do not nest for shape ", braced(shape),
                  ", so elements may collide; ", array.field, "[", axis,
                  "] needs a magnitude of at least ", reach + 1);
    }
    reach += std::abs(strides[axis]) * (shape[axis] - 1);
  }
  return {};
}

std::string why_not_equal_strides(const Strided& in, const Strided& out) {
  Strided both = out;
  for (std::size_t axis = 0; axis < in.shape.size(); ++axis) {
    if (in.shape[axis] > 1 && out.shape[axis] > 1 && in.strides[axis] != out.strides[axis]) {
      return text(described(in), " and ", described(out), " differ; in place they must be equal");
    }
    if (in.shape[axis] <= out.shape[axis]) continue;
    both.shape[axis] = in.shape[axis];
    both.strides[axis] = in.strides[axis];
  }
  if (why_not_nested(both).empty()) return {};
  return text(described(in), " and ", described(out), " do not leave room for the input, of shape ",
              braced(in.shape), ", and the output, of shape ", braced(out.shape), ", in one array");
}

std::string why_not_padded_rows(const Strided& real, const Strided& spectrum, std::size_t halved) {
  for (const Strided* array : {&real, &spectrum}) {
    if (array->shape[halved] > 1 && array->strides[halved] != 1) {
      return text(array->given ? "" : "by default ", array->field, "[", halved, "] is ",
                  array->strides[halved], "; in place, the halved axis needs a stride of 1");
    }
  }
  std::string reason = why_not_nested(spectrum);
  for (std::size_t axis = real.shape.size(); axis-- > 0 && reason.empty();) {
    if (axis == halved || real.shape[axis] == 1) continue;
    if (real.strides[axis] != 2 * spectrum.strides[axis]) {
      reason =
          text(real.given ? "" : "by default ", real.field, "[", axis, "] is ", real.strides[axis],
               "; in place it must be ", 2 * spectrum.strides[axis], ", twice ", spectrum.field,
               "[", axis, "], so that each real row has room for its spectrum");
    }
  }
  return reason;
}

}  // namespace stagefft::plans

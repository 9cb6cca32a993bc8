#include "plans/operands.hpp"

#include <algorithm>

#include "plans/text.hpp"

namespace stagefft::plans {

namespace {

using Axes = std::vector<std::size_t>;

/// The shape with sizes of 1 in front, up to this rank.
Sizes with_rank(Sizes shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - std::min(rank, shape.size()), 1);
  return shape;
}

/// Whether the operand has an axis for each transformed one, when their last axes are lined up.
bool reaches_all(const Operand& operand, const Sizes& data, const Axes& axes) {
  return operand.shape.size() + std::ranges::min(axes) >= data.size();
}

/// The shapes that would lay the operand's axes along consecutive transformed ones.
std::vector<Sizes> along_transformed_axes(const Operand& operand, const Sizes& data, Axes axes) {
  std::ranges::sort(axes);
  std::vector<Sizes> shapes;
  for (std::size_t first = 0; first + operand.shape.size() <= axes.size(); ++first) {
    Sizes& shape = shapes.emplace_back(data.size() - axes.front(), 1);
    for (std::size_t each = 0; each < operand.shape.size(); ++each) {
      shape[axes[first + each] - axes.front()] = operand.shape[each];
    }
  }
  return shapes;
}

Strided broadcast(const std::string& name, const Operand& operand, const Sizes& data,
                  const Axes& tap_axes) {
  const auto missing = std::ssize(data) - std::ssize(operand.shape);
  const Sizes shape = with_rank(operand.shape, data.size());
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    const bool shorter =
        std::ranges::count(tap_axes, axis) > 0 && 0 < shape[axis] && shape[axis] < data[axis];
    if (missing >= 0 && (shape[axis] == data[axis] || shape[axis] == 1 || shorter)) continue;
    fail(name, " has an array of shape ", braced(operand.shape), ", which does not broadcast to ",
         braced(data), "; counted from the last, each size must be equal or 1",
         tap_axes.empty() ? "" : ", or along a transformed axis anything between");
  }
  Strided array = strided(name + " strides", operand.shape, operand.strides);
  array.shape = shape;
  array.strides.insert(array.strides.begin(), static_cast<std::size_t>(missing), 0);
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    if (shape[axis] == 1) array.strides[axis] = 0;
  }
  return array;
}

/// Whether each size is the data's or 1.
bool repeats_over(const Sizes& shape, const Sizes& data) {
  return std::ranges::equal(with_rank(shape, data.size()), data,
                            [](auto size, auto whole) { return size == whole || size == 1; });
}

}  // namespace

// A window that fits the transformed axes may line up with batch axes of the same sizes instead.
Strided broadcast_factors(const std::string& name, const Operand& factors, const Sizes& data,
                          const Axes& axes) {
  const Sizes lined_up = with_rank(factors.shape, data.size());
  bool runs_along_batch = false;
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    runs_along_batch |= lined_up[axis] != 1 && std::ranges::count(axes, axis) == 0;
  }
  if (runs_along_batch && !reaches_all(factors, data, axes)) {
    for (const Sizes& window : along_transformed_axes(factors, data, axes)) {
      if (!repeats_over(window, data)) continue;
      fail(name, " has an array of shape ", braced(factors.shape), ", which lines up with a batch ",
           "axis of ", braced(data), ". Give it the shape ", braced(window),
           " to run along the transform",
           repeats_over(lined_up, data) ? text(", or ", braced(lined_up), " to run along the batch")
                                        : "");
    }
  }
  return broadcast(name, factors, data, {});
}

Strided broadcast_taps(const std::string& name, const Operand& taps, const Sizes& data,
                       const Axes& axes) {
  if (!reaches_all(taps, data, axes) && !taps.shape.empty()) {
    const std::vector<Sizes> filters = along_transformed_axes(taps, data, axes);
    const Sizes lined_up = with_rank(taps.shape, data.size() - std::ranges::min(axes));
    const bool differs = !filters.empty() && filters.front() != lined_up;
    fail(name, " has taps of shape ", braced(taps.shape), ", which line up with the last axes of ",
         braced(data), " and miss transformed axis ", std::ranges::min(axes),
         ". Give them the shape ",
         differs ? text(braced(filters.front()), " to filter along it, or ") : "", braced(lined_up),
         " for a single tap along it");
  }
  return broadcast(name, taps, data, axes);
}

Borrowed borrowed(const std::string& name, const Operand& operand, const Strided& array) {
  std::vector<Axis> loops(array.shape.size());
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    loops[axis] = {array.shape[axis], array.strides[axis]};
  }
  if (operand.size && *operand.size != volume(loops)) {
    fail(name, " has an array of ", *operand.size, " elements; its shape ", braced(operand.shape),
         " needs ", volume(loops));
  }
  return {name, operand.data, operand.type,
          extent_of(loops, &Axis::in_stride, bytes_of(operand.type))};
}

}  // namespace stagefft::plans

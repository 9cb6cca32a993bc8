#include "plans/problem/operands.hpp"

#include <algorithm>
#include <optional>

#include "plans/base/text.hpp"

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

/// Whether the shape broadcasts to the data's. Along `tap_axes` it may also be shorter.
bool fits(const Sizes& shape, const Sizes& data, const Axes& tap_axes = {}) {
  const Sizes sizes = with_rank(shape, data.size());
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    const bool shorter =
        std::ranges::count(tap_axes, axis) > 0 && 0 < sizes[axis] && sizes[axis] < data[axis];
    if (sizes[axis] != data[axis] && sizes[axis] != 1 && !shorter) return false;
  }
  return sizes.size() == data.size();
}

/// The first shape that fits, and that lays the operand's axes along consecutive transformed ones.
/// Its last axes are left out if they have size 1, since those only position the others.
std::optional<Sizes> along_transformed_axes(Sizes sizes, const Sizes& data, Axes axes,
                                            const Axes& tap_axes = {}) {
  while (sizes.size() > 1 && sizes.back() == 1) sizes.pop_back();
  std::ranges::sort(axes);
  for (std::size_t first = 0; first + sizes.size() <= axes.size(); ++first) {
    Sizes shape(data.size() - axes.front(), 1);
    for (std::size_t each = 0; each < sizes.size(); ++each) {
      shape[axes[first + each] - axes.front()] = sizes[each];
    }
    if (fits(shape, data, tap_axes)) return shape;
  }
  return std::nullopt;
}

Strided broadcast(const std::string& name, const Operand& operand, const Sizes& data,
                  const Axes& tap_axes) {
  const auto missing = std::ssize(data) - std::ssize(operand.shape);
  const Sizes shape = with_rank(operand.shape, data.size());
  if (!fits(operand.shape, data, tap_axes)) {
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

}  // namespace

// A window that fits the transformed axes may line up with batch axes of the same sizes instead.
Strided broadcast_factors(const std::string& name, const Operand& factors, const Sizes& data,
                          const Axes& axes) {
  const Sizes lined_up = with_rank(factors.shape, data.size());
  bool runs_along_batch = false;
  for (std::size_t axis = 0; axis < data.size(); ++axis) {
    runs_along_batch |= lined_up[axis] != 1 && std::ranges::count(axes, axis) == 0;
  }
  const std::optional<Sizes> window = along_transformed_axes(factors.shape, data, axes);
  if (runs_along_batch && !reaches_all(factors, data, axes) && window) {
    fail(name, " has an array of shape ", braced(factors.shape), ", which lines up with a batch ",
         "axis of ", braced(data), ". Give it the shape ", braced(*window),
         " to run along the transform",
         fits(lined_up, data) ? text(", or ", braced(lined_up), " to run along the batch") : "");
  }
  return broadcast(name, factors, data, {});
}

Strided broadcast_taps(const std::string& name, const Operand& taps, const Sizes& data,
                       const Axes& axes) {
  if (reaches_all(taps, data, axes) || taps.shape.empty()) return broadcast(name, taps, data, axes);
  const std::optional<Sizes> filter = along_transformed_axes(taps.shape, data, axes, axes);
  const Sizes lined_up = with_rank(taps.shape, data.size() - std::ranges::min(axes));
  std::string advice;
  if (filter && filter != lined_up) advice = text(braced(*filter), " to filter along it");
  if (fits(lined_up, data, axes)) {
    advice += text(advice.empty() ? "" : ", or ", braced(lined_up), " for a single tap along it");
  }
  fail(name, " has taps of shape ", braced(taps.shape), ", which line up with the last axes of ",
       braced(data), " and miss transformed axis ", std::ranges::min(axes), ". Give them ",
       advice.empty() ? text("at least ", lined_up.size(), " axes") : "the shape ", advice);
}

UserArray user_array(const std::string& name, const Operand& operand, const Strided& array) {
  std::vector<Axis> loops(array.shape.size());
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    loops[axis] = {array.shape[axis], array.strides[axis]};
  }
  if (operand.size && *operand.size != volume(loops)) {
    fail(name, " has an array of ", *operand.size, " elements; its shape ", braced(operand.shape),
         " needs ", volume(loops));
  }
  return {name, operand.data, operand.type, extent_of(loops, Side::in, bytes_of(operand.type))};
}

}  // namespace stagefft::plans

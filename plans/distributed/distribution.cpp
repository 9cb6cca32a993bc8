#include "plans/distributed/distribution.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace stagefft::plans {

View View::dense(Box box, const std::vector<std::size_t>& order) {
  View view{std::move(box), Sizes(order.size())};
  std::int64_t stride = 1;
  for (const std::size_t axis : order | std::views::reverse) {
    view.strides[axis] = stride;
    stride *= view.box.sizes[axis];
  }
  return view;
}

View View::within(const Box& other) const {
  View part = *this;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const std::int64_t first = std::max(box.first[axis], other.first[axis]);
    const std::int64_t end =
        std::min(box.first[axis] + box.sizes[axis], other.first[axis] + other.sizes[axis]);
    part.box.first[axis] = first;
    part.box.sizes[axis] = std::max<std::int64_t>(end - first, 0);
    part.offset += (first - box.first[axis]) * strides[axis];
  }
  return part;
}

bool View::lies_like(const View& other) const {
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (box.sizes[axis] > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return true;
}

Box even_share(std::int64_t size, std::int64_t parts, std::int64_t part) {
  const std::int64_t larger = size % parts;
  return {{(size / parts * part) + std::min(part, larger)}, {(size / parts) + int{part < larger}}};
}

Box Distribution::box(int rank) const {
  Box made{Sizes(shape.size()), shape};
  for (const auto [axis, parts, rank_stride] : cuts) {
    const Box share = even_share(shape[axis], parts, rank / rank_stride % parts);
    made.first[axis] = share.first.front();
    made.sizes[axis] = share.sizes.front();
  }
  return made;
}

std::vector<View> Distribution::views(int rank) const {
  if (!slow_axis) return {View::dense(box(rank), order())};
  // A share is the end of one line of the matrix, some whole lines, and the start of another.
  const std::size_t slow = *slow_axis;
  const std::size_t fast = 1 - slow;
  const Box share = even_share(shape[0] * shape[1], ranks, rank);
  std::vector<View> views;
  for (std::int64_t done = 0; done < share.count(); done += views.back().box.count()) {
    const std::int64_t first = share.first.front() + done;
    const std::int64_t left = share.count() - done;
    Box part{Sizes(2), Sizes(2)};
    part.first[slow] = first / shape[fast];
    part.first[fast] = first % shape[fast];
    part.sizes[fast] = std::min(shape[fast] - part.first[fast], left);
    part.sizes[slow] = part.sizes[fast] == shape[fast] ? left / shape[fast] : 1;
    views.emplace_back(View::dense(part, order())).offset = done;
  }
  return views;
}

std::vector<std::size_t> Distribution::order() const {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes.front(), axes[slow_axis.value_or(0)]);
  return axes;
}

bool Distribution::cuts_axis(std::size_t axis) const {
  return std::ranges::any_of(cuts,
                             [&](const Cut& cut) { return cut.axis == axis && cut.parts > 1; });
}

bool Distribution::matches(const Distribution& other) const {
  return std::ranges::all_of(std::views::iota(0, ranks), [&](int rank) {
    return std::ranges::equal(views(rank), other.views(rank), [](const View& one, const View& two) {
      return one.box == two.box && one.lies_like(two);
    });
  });
}

}  // namespace stagefft::plans

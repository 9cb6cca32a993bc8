#include "plans/problem/port_edits.hpp"

#include <utility>

namespace stagefft::plans {

void add_work(Transform& transform, Side side, Pointwise work) {
  Port& port = transform.port(side);
  if (side == Side::out) {
    work.real = transform.is_real(side);
    port.work.insert(port.work.begin(), std::move(work));
    return;
  }
  const bool has_reals = port.work.empty() ? !port.type.complex : port.work.back().gives_real();
  work.real = has_reals && !port.second_part;
  port.work.push_back(std::move(work));
}

Pointwise product_with(Transform& transform, const std::vector<Phases>& phases) {
  std::int64_t bytes = complex_bytes(transform.precision);
  for (const Phases& each : phases) bytes *= each.count;
  return {.action = Action::multiply,
          .affine_index = transform.affine_index_count++,
          .affine_index_count = 1,
          .operand = {.type = {scalar_of(transform.precision), true}, .extent = {.end = bytes}},
          .phases = phases};
}

void multiply(Transform& transform, Side side, const std::vector<Phases>& phases) {
  const Pointwise product = product_with(transform, phases);
  std::int64_t stride = 1;
  for (std::size_t axis = phases.size(); axis-- > 0; stride *= phases[axis].count) {
    transform.axes[axis].index_strides.set(product.affine_index,
                                           phases[axis].count > 1 ? stride : 0);
  }
  add_work(transform, side, product);
}

void alternate(Transform& transform, Side side, const std::vector<std::size_t>& axes) {
  Pointwise work{.action = Action::alternate,
                 .affine_index = transform.affine_index_count++,
                 .affine_index_count = 1};
  for (const std::size_t axis : axes) {
    transform.axes[axis].index_strides.set(work.affine_index, 1);
    work.origin += transform.port(side).spans[axis].first;
  }
  add_work(transform, side, work);
}

Axis reindex(Transform& transform, Side side, std::size_t axis, Boundary boundary,
             std::int64_t factor) {
  Port& port = transform.port(side);
  Axis& along = transform.axes[axis];
  boundary.affine_index = transform.affine_index_count++;
  boundary.step.stride(side) = along.stride(side);
  for (const int number : port.affine_indices()) {
    boundary.step.index_strides.set(number, along.index_strides[number]);
  }
  port.boundaries.insert(port.boundaries.begin(), boundary);

  along += boundary.step.coarsened(1, factor - 1);
  along.index_strides.set(boundary.affine_index, factor);
  boundary.step.index_strides.set(boundary.affine_index, 1);
  return boundary.step;
}

void span_to_boundary(Transform& transform, Side side, std::size_t axis) {
  const std::int64_t points = transform.points(side, axis);
  const auto [first, count] = std::exchange(transform.port(side).spans[axis], {0, points});
  if (first == 0 && count == points) return;
  reindex(transform, side, axis,
          {-first, count, first + count > points ? Fold::wrap : Fold::none, points});
}

}  // namespace stagefft::plans

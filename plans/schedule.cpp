#include "plans/schedule.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "plans/device_limits.hpp"
#include "plans/powers.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

/// Large enough that launches cost little, and small enough to stay partly in L2.
constexpr std::int64_t chunk_bytes = 32 << 20;

/// An axis in the input, in the array that holds the data between passes, and in the output.
struct Route {
  Axis axis;
  std::int64_t middle_stride = 0;

  [[nodiscard]] Axis in_pass(bool first, bool last) const {
    return {.size = axis.size,
            .in_stride = first ? axis.in_stride : middle_stride,
            .out_stride = last ? axis.out_stride : middle_stride};
  }
};

/// The transformed axis, and then the batch axes.
using Routes = std::vector<Route>;

Routes through_output(const Axis& points, const std::vector<Axis>& batch) {
  Routes routes = {{points, points.out_stride}};
  for (const Axis& axis : batch) routes.push_back({axis, axis.out_stride});
  return routes;
}

/// The workspace is dense, with its axes in the output's order.
Routes through_workspace(const Axis& points, const std::vector<Axis>& batch) {
  Routes routes = through_output(points, batch);
  for (Route& route : routes) {
    route.middle_stride = 1;
    for (const Route& other : routes) {
      if (std::abs(other.axis.out_stride) < std::abs(route.axis.out_stride)) {
        route.middle_stride *= other.axis.size;
      }
    }
  }
  return routes;
}

std::vector<Traversal> traverse_routes(const Routes& routes, const std::vector<int>& pass_stages,
                                       int element_bytes) {
  std::vector<Traversal> traversals;
  for (std::size_t pass = 0; pass < pass_stages.size(); ++pass) {
    const bool first = pass == 0;
    const bool last = pass + 1 == pass_stages.size();
    std::vector<Axis> batch;
    for (std::size_t each = 1; each < routes.size(); ++each) {
      batch.push_back(routes[each].in_pass(first, last));
    }
    traversals.push_back(
        traverse(routes[0].in_pass(first, last), batch, pass_stages, pass, element_bytes));
  }
  return traversals;
}

std::vector<Pass> make_passes(const Routes& routes, Array middle, const Recipe& recipe,
                              int element_bytes) {
  std::vector<int> pass_stages;
  for (const Tiling& tiling : recipe) pass_stages.push_back(tiling.stages);

  std::vector<Pass> passes;
  for (const Traversal& traversal : traverse_routes(routes, pass_stages, element_bytes)) {
    const Tiling& tiling = recipe[passes.size()];
    passes.push_back({.source = passes.empty() ? Array::in : middle,
                      .target = passes.size() + 1 == recipe.size() ? Array::out : middle,
                      .tiling = tiling,
                      .traversal = traversal,
                      .layout = lay_out(tiling, traversal.load, traversal.store, element_bytes)});
    if (passes.back().tiles() > std::numeric_limits<std::int32_t>::max()) {
      fail("shape is too large for a GPU: a pass needs ", passes.back().tiles(),
           " blocks, and a launch has fewer than 2^31");
    }
  }
  return passes;
}

/// How many transforms share the workspace. Columns come a cache line wide at least, however tall.
std::int64_t transforms_per_chunk(const Transform& transform) {
  const int element_bytes = complex_bytes(transform.precision);
  std::int64_t width = 1;
  for (const Axis& axis : transform.batch) {
    if (std::abs(axis.out_stride) < std::abs(transform.points.out_stride)) width *= axis.size;
  }
  return std::max(chunk_bytes / (transform.points.size * element_bytes),
                  std::min<std::int64_t>(width, bank_row_bytes / element_bytes));
}

/// A chunk takes the fastest batch axes whole and a piece of the next. What that leaves of the
/// divided axis is a second, narrower sweep.
void add_in_place_sweeps(Schedule& schedule) {
  const Transform& transform = schedule.transform;
  const int element_bytes = complex_bytes(transform.precision);
  const auto add_sweep = [&](const std::vector<Axis>& chunk, const std::vector<Axis>& chunks,
                             std::int64_t offset) {
    const Routes routes = through_workspace(transform.points, chunk);
    schedule.in_place.push_back(
        {make_passes(routes, Array::workspace, schedule.recipe, element_bytes), chunks, offset});
    schedule.workspace_bytes =
        std::max(schedule.workspace_bytes, transform.points.size * volume(chunk) * element_bytes);
  };

  std::int64_t room = transforms_per_chunk(transform);
  auto divided = transform.batch.begin();
  for (; divided != transform.batch.end() && divided->size <= room; ++divided)
    room /= divided->size;
  if (divided == transform.batch.end()) {
    add_sweep(transform.batch, {}, 0);
    return;
  }

  const std::int64_t piece = two_to(floor_log2(room));
  const std::int64_t stride = divided->out_stride;
  std::vector<Axis> chunk(transform.batch.begin(), divided + 1);
  std::vector<Axis> chunks(divided, transform.batch.end());
  chunk.back().size = piece;
  chunks.front() = {divided->size / piece, piece * stride, piece * stride};
  add_sweep(chunk, chunks, 0);
  if (const std::int64_t left = divided->size % piece; left > 0) {
    chunk.back().size = left;
    chunks.front().size = 1;
    add_sweep(chunk, chunks, (divided->size - left) * stride);
  }
}

}  // namespace

std::int64_t Pass::tiles() const {
  return ceil_divide(volume(traversal.lines), two_to(tiling.line_bits));
}

std::vector<Traversal> traverse_all(const Transform& transform,
                                    const std::vector<int>& pass_stages) {
  return traverse_routes(through_output(transform.points, transform.batch), pass_stages,
                         complex_bytes(transform.precision));
}

Schedule make_schedule(const Transform& transform, const Recipe& recipe) {
  Schedule schedule{.transform = transform, .recipe = recipe};
  schedule.out_of_place = {
      {.passes = make_passes(through_output(transform.points, transform.batch), Array::out, recipe,
                             complex_bytes(transform.precision))}};
  if (!transform.same_layout()) return schedule;
  if (recipe.size() == 1) {
    schedule.in_place = schedule.out_of_place;
  } else {
    add_in_place_sweeps(schedule);
  }
  return schedule;
}

}  // namespace stagefft::plans

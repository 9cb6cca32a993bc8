#include "plans/distributed/decomposition.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/validate.hpp"

namespace stagefft::plans {
namespace {

/// Up to here, the search for a row's factors is prompt.
constexpr int max_row_bits = 48;

/// As near to a square as the factors allow, with no more rows than columns.
Sizes matrix_for(std::int64_t length) {
  if (length < 1 || length > two_to(max_row_bits)) {
    fail("shape[0] is ", length, "; a distributed row must have from 1 to 2^", max_row_bits,
         " points");
  }
  auto rows = static_cast<std::int64_t>(std::sqrt(static_cast<double>(length)));
  while (length % rows != 0) --rows;
  if (length / rows > two_to(max_stages)) {
    fail("shape[0] is ", length,
         "; a distributed row must be the product of two lengths of at most 2^", max_stages);
  }
  return {rows, length / rows};
}

void check_grid(const std::vector<int>& grid, std::size_t axes, int ranks) {
  if (grid.empty()) return;
  const std::size_t most = axes < 3 ? 1 : 2;
  if (grid.size() > most) {
    fail("grid is ", braced(grid), "; a transform over ", axes, axes == 1 ? " axis" : " axes",
         " can be cut along at most ", most);
  }
  const std::int64_t product = std::int64_t{grid.front()} * (grid.size() > 1 ? grid.back() : 1);
  if (grid.front() < 1 || product != ranks) {
    fail("grid is ", braced(grid), "; its sizes must be positive, and multiply to the ", ranks,
         " ranks");
  }
}

/// The forward local transforms. `shape` is the input's, and `spectrum` the output's.
std::vector<LocalTransform> locals_for(const Sizes& shape, const Sizes& spectrum,
                                       const std::vector<std::size_t>& axes,
                                       const std::vector<int>& grid, int ranks) {
  Distribution now{spectrum, ranks};
  for (std::size_t each = 0; each < grid.size(); ++each)
    now.cuts.push_back({axes[each], grid[each], each + 1 < grid.size() ? grid.back() : 1});
  std::vector<LocalTransform> locals{{now, now, {axes.begin() + std::ssize(grid), axes.end()}}};
  locals.front().in.shape = shape;
  // Each cut in turn moves on to an axis that is done.
  for (std::size_t each = grid.size(); each-- > 0;) {
    now.cuts[each].axis = axes[each + 1];
    locals.push_back({now, now, {static_cast<int>(axes[each])}});
  }
  return locals;
}

/// Slabs if every rank gets a plane in both local transforms. Otherwise the pencils whose busiest
/// ranks have least to do, and of those the squarest.
std::vector<int> default_grid(const Sizes& spectrum, const std::vector<std::size_t>& axes,
                              int ranks) {
  if (axes.size() < 3 || ranks <= std::min(spectrum[axes[0]], spectrum[axes[1]])) return {ranks};
  const auto grid_with = [&](std::int64_t rows) {
    return std::vector{static_cast<int>(rows), static_cast<int>(ranks / rows)};
  };
  return grid_with(std::ranges::min(divisors(ranks), {}, [&](std::int64_t rows) {
    std::int64_t work = 0;
    for (const LocalTransform& local : locals_for(spectrum, spectrum, axes, grid_with(rows), ranks))
      work += local.out.box(0).count();
    return std::pair(work, rows + (ranks / rows));
  }));
}

void reverse(Decomposition& forward) {
  std::swap(forward.input, forward.output);
  std::ranges::reverse(forward.locals);
  for (LocalTransform& local : forward.locals) {
    std::swap(local.in, local.out);
    if (local.twiddling == Twiddling::after) local.twiddling = Twiddling::before;
  }
}

void decompose_row(Decomposition& made, const Problem& problem, Precision precision, Kind kind,
                   const DistributedOptions& options, int ranks) {
  if (kind != Kind::complex) fail("a distributed transform along one axis must be complex");
  const std::int64_t length = problem.shape.front();
  const Sizes matrix = matrix_for(length);
  Problem row = problem;
  row.shape = {matrix.back()};
  validate(row, precision, kind);
  check_grid(options.grid, 1, ranks);
  if (ranks == 1 && !options.transposed && length <= two_to(max_stages)) {
    made.input = made.output = {{length}, 1};
    made.locals = {{made.input, made.output, {0}}};
    return;
  }
  const Distribution columns{matrix, ranks, {{1, ranks, 1}}};
  const Distribution rows{matrix, ranks, {{0, ranks, 1}}};
  made.locals = {{columns, columns, {0}, kind, Twiddling::after}, {rows, rows, {1}}};
  made.input = {matrix, ranks, {}, 0};
  made.output = options.transposed ? rows : Distribution{matrix, ranks, {}, 1};
}

void decompose_array(Decomposition& made, const Problem& problem, Precision precision, Kind kind,
                     const DistributedOptions& options, int ranks) {
  validate(problem, precision, kind);
  const std::vector<std::size_t> axes = transformed_axes(problem);
  if (axes.size() < 2) {
    fail("axes has one of the ", problem.shape.size(), " axes of the shape; list two or more, or ",
         "else give each rank a part of the batch and an ordinary Plan");
  }
  check_grid(options.grid, axes.size(), ranks);
  Sizes spectrum = problem.shape;
  if (kind != Kind::complex) spectrum[axes.back()] = (spectrum[axes.back()] / 2) + 1;
  std::vector<int> grid = options.grid.empty() ? default_grid(spectrum, axes, ranks) : options.grid;
  if (ranks == 1) grid.clear();
  made.locals = locals_for(problem.shape, spectrum, axes, grid, ranks);
  made.locals.front().kind = kind;
  made.input = made.locals.front().in;
  made.output = (options.transposed ? made.locals.back() : made.locals.front()).out;
}

}  // namespace

Decomposition::Decomposition(const Problem& problem, Precision precision, Kind kind,
                             const DistributedOptions& options, int ranks) {
  if (!problem.in_strides.empty() || !problem.out_strides.empty())
    fail("in_strides and out_strides must be empty; each rank's part is dense and row-major");
  (problem.shape.size() == 1 ? decompose_row : decompose_array)(*this, problem, precision, kind,
                                                                options, ranks);
  if (kind == Kind::complex_to_real ||
      (options.transposed && problem.direction == Direction::inverse))
    reverse(*this);
}

Box box_for_user(const Distribution& distribution, int rank) {
  if (!distribution.slow_axis) return distribution.box(rank);
  return even_share(distribution.shape[0] * distribution.shape[1], distribution.ranks, rank);
}

}  // namespace stagefft::plans

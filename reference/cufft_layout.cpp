#include "reference/cufft_layout.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "reference/layout.hpp"

namespace stagefft::reference {
namespace {

void require(bool holds, const std::string& need) {
  if (!holds) throw std::invalid_argument("cuFFT cannot express this problem: it needs " + need);
}

/// An axis on one side.
struct Run {
  std::int64_t size = 1;
  std::int64_t stride = 1;

  [[nodiscard]] std::int64_t span() const { return size * stride; }
};

struct Axis {
  Run in{};
  Run out{};

  /// Only a halved axis differs between the sides, and its real side is never the shorter.
  [[nodiscard]] std::int64_t length() const { return std::max(in.size, out.size); }
};

/// Both lists are slowest first. Axes of one point are left out, unless cuFFT needs one as its
/// last.
struct Axes {
  std::vector<Axis> transformed;
  std::vector<Axis> batch;
};

Axes sort_axes(const Problem& problem, Kind kind) {
  const std::size_t last = transformed_axis(problem);
  const Layout input = Layout::input(problem, kind);
  const Layout output = Layout::output(problem, kind);

  Axes axes;
  Axis halved_axis;
  for (std::size_t index = 0; index < problem.shape.size(); ++index) {
    if (problem.shape[index] == 1) continue;
    const Axis axis{{input.shape()[index], input.stride(index)},
                    {output.shape()[index], output.stride(index)}};
    require(axis.length() > 0, "a batch that is not empty");
    require(axis.in.stride > 0 && axis.out.stride > 0, "positive strides");
    if (index == last && kind != Kind::complex) {
      halved_axis = axis;
    } else if (index == last || std::ranges::count(problem.axes, static_cast<int>(index)) > 0) {
      axes.transformed.push_back(axis);
    } else {
      axes.batch.push_back(axis);
    }
  }
  const auto out_stride = [](const Axis& axis) { return axis.out.stride; };
  std::ranges::sort(axes.transformed, std::greater{}, out_stride);
  std::ranges::sort(axes.batch, std::greater{}, out_stride);
  if (kind != Kind::complex || axes.transformed.empty()) axes.transformed.push_back(halved_axis);
  return axes;
}

CufftLayout::Side embed(const Axes& axes, Run Axis::* side) {
  const Run slowest = axes.transformed.front().*side;
  CufftLayout::Side embedded{
      .embed = {slowest.size},
      .stride = (axes.transformed.back().*side).stride,
      .distance = axes.batch.empty() ? slowest.span() : (axes.batch.back().*side).stride};
  for (std::size_t index = 1; index < axes.transformed.size(); ++index) {
    const Run outer = axes.transformed[index - 1].*side;
    const Run inner = axes.transformed[index].*side;
    require(outer.stride % inner.stride == 0 && outer.stride >= inner.span(),
            "each transformed axis's stride to be a multiple of the next one's, and to step over "
            "that axis, in one order for both sides and with a halved axis last");
    embedded.embed.push_back(outer.stride / inner.stride);
  }
  return embedded;
}

CufftLayout::Side dense(const Axes& axes, Run Axis::* side) {
  CufftLayout::Side packed;
  for (const Axis& axis : axes.transformed) {
    packed.embed.push_back((axis.*side).size);
    packed.distance *= (axis.*side).size;
  }
  return packed;
}

}  // namespace

CufftLayout cufft_layout(const Problem& problem, Kind kind) {
  require(problem.scale == 1.0, "a scale of 1");
  const Axes axes = sort_axes(problem, kind);
  require(axes.transformed.size() <= 3, "at most three transformed axes");
  for (std::size_t index = 1; index < axes.batch.size(); ++index) {
    const Axis& outer = axes.batch[index - 1];
    const Axis& inner = axes.batch[index];
    require(outer.in.stride == inner.in.span() && outer.out.stride == inner.out.span(),
            "batch axes that merge into one");
  }

  CufftLayout layout{.in = embed(axes, &Axis::in), .out = embed(axes, &Axis::out)};
  for (const Axis& axis : axes.transformed) layout.lengths.push_back(axis.length());
  for (const Axis& axis : axes.batch) layout.count *= axis.length();
  layout.basic = layout.in == dense(axes, &Axis::in) && layout.out == dense(axes, &Axis::out);
  return layout;
}

}  // namespace stagefft::reference

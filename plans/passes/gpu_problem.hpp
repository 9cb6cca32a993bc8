#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "plans/passes/gpu_port.hpp"
#include "plans/recipe/device_limits.hpp"
#include "plans/recipe/outline.hpp"

namespace stagefft::plans {

/// What a convolution multiplies by. Its first work loads the spectrum H at a point's frequency k.
/// For real data its second loads H at the mirror point, where the halved axis has n/2 - k. Outside
/// its bounds H is zero. Without a convolution it has no work.
struct GpuFilter : GpuPort {
  /// The bytes for each unit of the transform's own affine index.
  std::int64_t unit = 0;
  /// The library makes H, and stores it in the order that the passes leave the data's spectrum in.
  /// For real data, a second array has the values at the mirror points.
  bool in_pass_order = false;
  /// The user's H for real data may lack the symmetry that a real filter has.
  bool symmetrizes = false;

  [[nodiscard]] int index() const { return work.front().work.affine_index; }
};

/// The output of an OverlapAdd, and the work on its samples. The problem's own output port then
/// only works on the frames.
struct GpuSignal {
  GpuPort port{};
  std::int64_t hop = 0;
  /// The number of the Move from one sample to the next.
  int move = 0;
};

/// A transform as a GPU's passes see it: complex points, and strides in bytes. Real data is taken
/// in pairs, each even sample with the odd one after it, which halves the last axis.
struct GpuProblem : Outline {
  /// What it was made from. Null if it only adds up partial sums.
  std::shared_ptr<const Transform> transform{};
  bool inverse = false;
  /// The transformed axes, in the order in which their stages run. The halved axis is at the end
  /// that has the fix-up. Among several axes, only it may have a single point.
  std::vector<Axis> axes{};
  std::vector<Axis> batch{};
  /// The terms that each thread of the last pass adds up, or the tiles that each block of an
  /// OverlapAdd takes. Its `out_stride` serves only to sort it among the other axes.
  std::optional<Axis> summed{};
  GpuPort in{.array = Array::in};
  GpuPort out{.array = Array::out};
  std::vector<AffineIndex> affine_indices{};
  std::vector<Move> moves{};
  /// If the first pass adds up terms as it loads, the number of their Move.
  std::optional<int> input_move{};
  /// With shared frames, the affine index that is a frame's number.
  int frame_index = 0;
  GpuSignal signal{};
  GpuFilter filter{};
  /// For the last pass to apply.
  double scale = 1;

  /// The input and the output are one array.
  bool in_place = false;
  /// If set, a chain decides whether passes join as if the data had this many bytes.
  std::optional<std::int64_t> assumed_bytes{};

  [[nodiscard]] GpuPort& port(Side side) { return side == Side::in ? in : out; }
  /// The workspace holds points as registers do.
  [[nodiscard]] Format format(Array array) const {
    if (array == Array::workspace) return {.scalar = scalar_of(precision)};
    return (array == Array::in ? in : out).format;
  }
  /// Of the points of one transform, and of all, as registers hold them.
  [[nodiscard]] std::int64_t transform_bytes() const { return volume(axes) * point_bytes; }
  [[nodiscard]] std::int64_t bytes() const {
    return transform_bytes() * volume(batch) * summed.value_or(Axis{}).size;
  }

  /// Whether the shared frames are the terms of its sum, in a recipe of so many passes.
  [[nodiscard]] bool sums_frames(int count) const {
    return role(0, count).slides() && summed && summed->index_strides[frame_index] != 0;
  }

  /// Of every loop over the data.
  template <class Visit>
  void for_each_axis(Visit visit) {
    for (Axis& axis : axes) visit(axis);
    for (Axis& axis : batch) visit(axis);
    if (summed) visit(*summed);
    if (input_move) visit(moves[*input_move].step);
  }

  /// Adds these strides to where both arrays and all the affine indices start.
  void move_origins(const Axis& by) {
    in.offset += by.in_stride;
    out.offset += by.out_stride;
    for (int index = 0; index < by.index_strides.count(); ++index)
      affine_indices[index].origin += by.index_strides[index];
  }

  /// Returns its number.
  int add(AffineIndex index) {
    affine_indices.push_back(index);
    return static_cast<int>(affine_indices.size()) - 1;
  }
};

/// Out of place, and for real arrays that are aligned like complex ones.
GpuProblem make_gpu_problem(const Transform& transform);

/// The same problem for real arrays that are not so aligned, whose samples must move one at a time.
/// Empty if the problem moves none in pairs anyway.
std::optional<GpuProblem> misaligned(GpuProblem problem);

/// The same problem, with `assumed_bytes` that do not fit in L2. Recipes are chosen for this,
/// so that a row gets the same steps, and so the same rounding, at any batch count.
GpuProblem as_large_batch(GpuProblem problem, const DeviceLimits& device);

}  // namespace stagefft::plans

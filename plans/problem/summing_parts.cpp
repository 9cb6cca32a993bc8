#include "plans/problem/summing_parts.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

/// A chunk of this size is still in L2 when the second part reads it.
constexpr std::int64_t chunk_bytes = 32 << 20;

/// Of the results that the first part leaves.
ElementType type_between(const Transform& whole) {
  const bool real =
      whole.last_work.empty() ? !whole.out.type.complex : whole.last_work.front().real;
  return {scalar_of(whole.precision), !real};
}

/// It still has the output's strides.
Transform first_part(const Transform& whole, const std::vector<Axis>& batch) {
  Transform part = whole;
  part.batch = batch;
  part.out.type = type_between(whole);
  part.overlap.reset();
  part.last_work.clear();
  return part;
}

/// Gives the first part a dense output, and returns its size in bytes.
std::int64_t store_densely(Transform& part) {
  std::vector<Axis> axes = part.axes;
  std::vector<Axis*> all;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    all.emplace_back(&axes[axis])->size = part.out.spans[axis].count;
  }
  for (Axis& axis : part.batch) all.push_back(&axis);
  const std::int64_t elements = set_dense_out_strides(all);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    part.axes[axis].out_stride = axes[axis].out_stride;
  }
  return elements * bytes_of(part.out.type);
}

/// An axis of the whole as the second part has it. `stored` is the same axis of the first part.
Axis reloaded(Axis axis, const Axis& stored) {
  axis.in_stride = stored.out_stride;
  return axis;
}

Transform second_part(const Transform& whole, int affine_index_count) {
  return {.precision = whole.precision,
          .axes = {{1, 1, 1}},
          .in = {type_between(whole), {{0, 1}}},
          .out = {whole.out.type, {{0, 1}}, whole.last_work},
          .affine_index_count = affine_index_count,
          .parameter_bytes = whole.parameter_bytes};
}

/// The second part gathers, so that nothing is added to memory. It takes the output as *hops*: hop
/// q has the `hop` samples from where frame q starts. Sample r of it is the sum, over the frames f
/// that reach it, of their index (q - f)·hop + r.
class OverlapAdder {
 public:
  OverlapAdder(const Transform& whole, const Overlap& overlap)
      : whole_(whole),
        overlap_(overlap),
        points_(whole.out.spans.front().count),
        reach_(ceil_divide(points_, overlap.hop)),
        first_hop_((-overlap.first - modulo(-overlap.first, overlap.hop)) / overlap.hop),
        hops_(
            ceil_divide(overlap.length - overlap.first - (first_hop_ * overlap.hop), overlap.hop)) {
    // The strides of `last_work` along the transformed axis are those along the output.
    sample_.out_stride = whole.axes.front().out_stride;
    for (const int number : Port{.work = whole.last_work}.affine_indices()) {
      sample_.index_strides.set(number, whole.axes.front().index_strides[number]);
    }
  }

  [[nodiscard]] std::vector<PartLoop> loops() const {
    const std::int64_t room = chunk_bytes / bytes_of(type_between(whole_)) / points_;  // in frames
    // Chunks of one signal transform some frames twice, and so should not be too short.
    const std::int64_t most_hops = std::max(room + 1 - reach_, reach_);
    std::vector<PartLoop> loops;
    if (overlap_.frames.size < most_hops + reach_) {
      const std::int64_t signals = std::max<std::int64_t>(room / overlap_.frames.size, 1);
      for (const ChunkShape& shape : cut_batch(whole_.batch, signals, true)) {
        loops.push_back(loop(shape, hops_, true));
      }
      return loops;
    }
    // One hop on, the frames and the output both move.
    Axis hop = frames().coarsened(hops_, 1);
    hop += output_sample().coarsened(1, overlap_.hop);
    hop.index_strides.set(second_frame_index(), 1);
    for (ChunkShape& shape : cut_batch({hop}, most_hops, true)) {
      std::ranges::copy(whole_.batch, std::back_inserter(shape.starts.loops));
      loops.push_back(loop({{}, shape.starts}, shape.batch.front().size, false));
    }
    return loops;
  }

 private:
  // The numbers of the affine indices that this adds. Each part lowers to further ones of its own.
  [[nodiscard]] int in_frame_index() const { return whole_.affine_index_count; }
  [[nodiscard]] int out_frame_index() const { return whole_.affine_index_count + 1; }
  [[nodiscard]] int second_frame_index() const { return whole_.affine_index_count + 2; }
  [[nodiscard]] int within_frame_index() const { return whole_.affine_index_count + 3; }
  [[nodiscard]] int output_index() const { return whole_.affine_index_count + 4; }
  [[nodiscard]] int index_count() const { return whole_.affine_index_count + 5; }

  [[nodiscard]] Axis frames() const {
    Axis axis = overlap_.frames;
    axis.index_strides.set(in_frame_index(), 1);
    axis.index_strides.set(out_frame_index(), 1);
    return axis;
  }

  [[nodiscard]] Axis output_sample() const {
    Axis axis = sample_;
    axis.index_strides.set(output_index(), 1);
    return axis;
  }

  /// The frame that the first hop's first term would come from. It may be negative.
  [[nodiscard]] std::int64_t first_frame() const { return first_hop_ + 1 - reach_; }

  /// The workspace has `all_frames` of each signal, or else those that reach these hops.
  [[nodiscard]] PartLoop loop(const ChunkShape& shape, std::int64_t hops, bool all_frames) const {
    Transform first = first_part(whole_, shape.batch);
    first.affine_index_count = index_count();
    first.batch.push_back(all_frames ? overlap_.frames : frames().coarsened(hops + reach_ - 1, 1));
    // This sorts the frames right after the samples.
    first.batch.back().out_stride = sample_.out_stride;
    if (!all_frames) leave_out_missing_frames(first);
    const std::int64_t bytes = store_densely(first);

    Transform second =
        gather(hops, first.axes.front().out_stride, first.batch.back().out_stride, all_frames);
    for (std::size_t each = 0; each < shape.batch.size(); ++each) {
      second.batch.push_back(reloaded(shape.batch[each], first.batch[each]));
    }
    for (Transform* part : {&first, &second}) part->batch = simplify(part->batch, Side::out);
    return {{first, second}, bytes, shape.starts};
  }

  void leave_out_missing_frames(Transform& first) const {
    for (const Side side : {Side::in, Side::out}) {
      Port& port = first.port(side);
      Boundary boundary{.origin = first_frame(),
                        .count = overlap_.frames.size,
                        .affine_index = side == Side::in ? in_frame_index() : out_frame_index()};
      if (side == Side::in) boundary.step.in_stride = overlap_.frames.in_stride;
      for (const int number : port.affine_indices()) {
        boundary.step.index_strides.set(number, overlap_.frames.index_strides[number]);
      }
      port.boundaries.insert(port.boundaries.begin(), boundary);
    }
  }

  /// The second part for one signal. The strides are those of the workspace.
  [[nodiscard]] Transform gather(std::int64_t hops, std::int64_t point_stride,
                                 std::int64_t frame_stride, bool all_frames) const {
    const std::int64_t hop = overlap_.hop;
    // Term t of a hop comes from the t-th frame that reaches it. If the signal has fewer frames
    // than that, it comes from frame t instead.
    const bool by_frame = overlap_.frames.size < reach_;
    const auto moving = [&](std::int64_t size, std::int64_t by_frames, std::int64_t by_points) {
      Axis axis{size, (by_frames * frame_stride) + (by_points * point_stride)};
      axis.index_strides.set(second_frame_index(), by_frames);
      axis.index_strides.set(within_frame_index(), by_points);
      return axis;
    };
    Transform part = second_part(whole_, index_count());
    part.batch = {
        moving(hop, 0, 1) += output_sample(),
        moving(hops, by_frame ? 0 : 1, by_frame ? hop : 0) += output_sample().coarsened(1, hop)};
    const std::int64_t terms = std::min(reach_, overlap_.frames.size);
    if (terms > 1) part.input_terms = moving(terms, 1, -hop);
    part.in.boundaries = {{.origin = by_frame ? 0 : first_frame(),
                           .count = overlap_.frames.size,
                           .affine_index = second_frame_index(),
                           .step = {.in_stride = all_frames ? frame_stride : 0}},
                          {.origin = (by_frame ? first_hop_ : reach_ - 1) * hop,
                           .count = points_,
                           .affine_index = within_frame_index(),
                           .step = {.in_stride = point_stride}}};
    part.out.boundaries = {{.origin = overlap_.first + (first_hop_ * hop),
                            .count = overlap_.length,
                            .affine_index = output_index(),
                            .step = sample_}};
    return part;
  }

  const Transform& whole_;
  const Overlap& overlap_;
  /// Of a frame.
  std::int64_t points_;
  /// The most frames that reach one sample.
  std::int64_t reach_;
  /// The hops that cover the output.
  std::int64_t first_hop_;
  std::int64_t hops_;
  /// From one sample of the output to the next.
  Axis sample_{};
};

}  // namespace

std::vector<PartLoop> sum_parts(const Transform& whole) {
  std::int64_t bytes = bytes_of(type_between(whole));
  for (const Span& span : whole.out.spans) bytes *= span.count;
  const std::int64_t narrowest =
      narrowest_chunk(whole.axes, whole.batch, bytes_of(type_between(whole)));

  std::vector<PartLoop> loops;
  for (const ChunkShape& shape : cut_batch(whole.batch, std::max(chunk_bytes / bytes, narrowest))) {
    Transform first = first_part(whole, shape.batch);
    const std::int64_t between_bytes = store_densely(first);
    Transform second = second_part(whole, whole.affine_index_count);
    for (std::size_t axis = 0; axis < whole.axes.size(); ++axis) {
      second.batch.emplace_back(reloaded(whole.axes[axis], first.axes[axis])).size =
          whole.out.spans[axis].count;
    }
    std::ranges::transform(shape.batch, first.batch, std::back_inserter(second.batch), reloaded);
    second.batch = simplify(second.batch, Side::out);
    loops.push_back({{first, second}, between_bytes, shape.starts});
  }
  return loops;
}

std::vector<PartLoop> overlap_add_parts(const Transform& whole, const Overlap& overlap) {
  return OverlapAdder(whole, overlap).loops();
}

}  // namespace stagefft::plans

#include "plans/problem/overlap_add.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"
#include "plans/problem/second_parts.hpp"

namespace stagefft::plans {
namespace {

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
        first_hop_(floor_divide(-overlap.first, overlap.hop)),
        hops_(
            ceil_divide(overlap.length - overlap.first - (first_hop_ * overlap.hop), overlap.hop)) {
    // The strides of `last_work` along the transformed axis are those along the output.
    sample_.out_stride = whole.axes.front().out_stride;
    for (const int number : Port{.work = whole.last_work}.affine_indices()) {
      sample_.index_strides.set(number, whole.axes.front().index_strides[number]);
    }
  }

  [[nodiscard]] std::vector<PartLoop> loops() const {
    const std::int64_t room =
        cached_chunk_bytes / bytes_of(type_of_terms(whole_)) / points_;  // in frames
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
    Transform first = before_last_work(whole_);
    first.overlap.reset();
    first.batch = shape.batch;
    first.affine_index_count = index_count();
    first.batch.push_back(all_frames ? overlap_.frames : frames().coarsened(hops + reach_ - 1, 1));
    // This sorts the frames right after the samples.
    first.batch.back().out_stride = sample_.out_stride;
    if (!all_frames) leave_out_missing_frames(first);
    const std::int64_t bytes = store_densely(first);

    Transform second =
        gather(hops, first.axes.front().out_stride, first.batch.back().out_stride, all_frames);
    for (std::size_t each = 0; each < shape.batch.size(); ++each) {
      second.batch.emplace_back(shape.batch[each]).in_stride = first.batch[each].out_stride;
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
    Transform part = point_transform(whole_, type_of_terms(whole_));
    part.affine_index_count = index_count();
    part.out.work = whole_.last_work;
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

std::vector<PartLoop> overlap_add_parts(const Transform& whole, const Overlap& overlap) {
  return OverlapAdder(whole, overlap).loops();
}

}  // namespace stagefft::plans

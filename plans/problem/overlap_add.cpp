// The second part gathers, so that nothing is added to memory. It takes the output as *hops*: hop q
// has the `hop` samples from where frame q starts. Sample r of it is the sum, over the frames f
// that reach it, of their index (q - f)·hop + r.

#include "plans/problem/overlap_add.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"
#include "plans/problem/second_parts.hpp"

namespace stagefft::plans {
namespace {

/// The numbers [begin, end).
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

class OverlapAdder {
 public:
  OverlapAdder(const Transform& whole, const Overlap& overlap)
      : whole_(whole),
        overlap_(overlap),
        points_(whole.out.spans.front().count),
        reach_(ceil_divide(points_, overlap.hop)),
        hops_{floor_divide(-overlap.first, overlap.hop),
              floor_divide(overlap.length - 1 - overlap.first, overlap.hop) + 1} {}

  [[nodiscard]] std::vector<PartLoop> loops() const {
    const std::int64_t room =
        cached_workspace / bytes_of(type_of_terms(whole_)) / points_;  // in frames
    // Chunks of one signal transform some frames twice, and so should not be too short.
    const std::int64_t step = std::max({room + 1 - reach_, reach_, std::int64_t{2}});
    const Range frames = frames_for(hops_);
    std::vector<PartLoop> loops;
    if (frames.size() < step + reach_) {
      for (const ChunkShape& shape :
           cut_batch(whole_.batch, std::max<std::int64_t>(room / frames.size(), 1), true)) {
        loops.push_back(loop(shape, hops_));
      }
      return loops;
    }
    // The first and the last chunk of a signal also take the hops that lack some frames.
    const std::int64_t second = frames.begin + reach_ - 1 + step;
    const std::int64_t between = (frames.end - 1 - second) / step;
    ChunkShape shape{{}, {whole_.batch}};
    loops = {loop(shape, {hops_.begin, second}),
             loop(shape, {second + (between * step), hops_.end})};
    if (between == 0) return loops;
    Axis hop = overlap_.frames;
    hop += output_sample().coarsened(1, overlap_.hop);
    shape.starts.loops.insert(shape.starts.loops.begin(), hop.coarsened(between, step));
    loops.insert(loops.begin() + 1, loop(shape, {second, second + step}));
    return loops;
  }

 private:
  // The numbers of the second part's own affine indices.
  [[nodiscard]] int frame_index() const { return whole_.affine_index_count; }
  [[nodiscard]] int point_index() const { return whole_.affine_index_count + 1; }
  [[nodiscard]] int output_index() const { return whole_.affine_index_count + 2; }

  [[nodiscard]] Axis output_sample() const {
    Axis axis = sample_;
    axis.index_strides.set(output_index(), 1);
    return axis;
  }

  /// Those that reach these hops, and at least one.
  [[nodiscard]] Range frames_for(Range hops) const {
    const std::int64_t count = overlap_.frames.size;
    const std::int64_t begin = std::clamp<std::int64_t>(hops.begin + 1 - reach_, 0, count - 1);
    return {begin, std::clamp(hops.end, begin + 1, count)};
  }

  [[nodiscard]] PartLoop loop(ChunkShape shape, Range hops) const {
    const Range frames = frames_for(hops);
    shape.starts.offset += overlap_.frames.coarsened(1, frames.begin);
    Transform first = before_last_work(whole_);
    first.overlap.reset();
    first.affine_index_count = output_index() + 1;
    first.batch = shape.batch;
    // This stride sorts the frames right after their points.
    first.batch.emplace_back(overlap_.frames.coarsened(frames.size(), 1)).out_stride =
        sample_.out_stride;
    const std::int64_t bytes = store_densely(first);

    Transform second =
        gather(hops, frames, first.axes.front().out_stride, first.batch.back().out_stride);
    for (std::size_t each = 0; each < shape.batch.size(); ++each) {
      second.batch.emplace_back(shape.batch[each]).in_stride = first.batch[each].out_stride;
    }
    for (Transform* part : {&first, &second}) part->batch = simplify(part->batch, Side::out);
    return {{first, second}, bytes, shape.starts};
  }

  /// The second part for one signal. The strides are those of the workspace, which has these
  /// frames.
  [[nodiscard]] Transform gather(Range hops, Range frames, std::int64_t point_stride,
                                 std::int64_t frame_stride) const {
    const std::int64_t hop = overlap_.hop;
    const auto moving = [&](std::int64_t size, std::int64_t by_frames, std::int64_t by_points) {
      Axis axis{size, (by_frames * frame_stride) + (by_points * point_stride)};
      axis.index_strides.set(frame_index(), by_frames);
      axis.index_strides.set(point_index(), by_points);
      return axis;
    };
    Transform part = point_transform(whole_, type_of_terms(whole_));
    part.affine_index_count = output_index() + 1;
    part.out.work = whole_.last_work;
    part.in.boundaries = {
        {.count = frames.size(),
         .affine_index = frame_index(),
         .step = {.in_stride = frame_stride}},
        {.count = points_, .affine_index = point_index(), .step = {.in_stride = point_stride}}};
    part.out.boundaries = {
        {.count = overlap_.length, .affine_index = output_index(), .step = sample_}};
    std::int64_t terms = frames.size();
    if (terms < reach_ || hop > overlap_.length) {
      // Hops would waste work here. The chunk has the whole output, and term t is its frame t.
      part.batch = {moving(overlap_.length, 0, 1) += output_sample()};
      part.in.boundaries.back().origin = -overlap_.first - (frames.begin * hop);
    } else {
      // Term t of a hop is the t-th frame that would reach it.
      terms = reach_;
      part.batch = {moving(hop, 0, 1) += output_sample(),
                    moving(hops.size(), 1, 0) += output_sample().coarsened(1, hop)};
      part.in.boundaries.front().origin = hops.begin + 1 - reach_ - frames.begin;
      part.in.boundaries.back().origin = (reach_ - 1) * hop;
      part.out.boundaries.front().origin = overlap_.first + (hops.begin * hop);
    }
    if (terms > 1) part.input_terms = moving(terms, 1, -hop);
    return part;
  }

  const Transform& whole_;
  const Overlap& overlap_;
  /// Of a frame.
  std::int64_t points_;
  /// The most frames that reach one sample.
  std::int64_t reach_;
  /// Those that cover the output.
  Range hops_;
  /// From one sample of the output to the next.
  Axis sample_ = sample_step(whole_);
};

}  // namespace

// The strides of `last_work` along the transformed axis are those along the output.
Axis sample_step(const Transform& whole) {
  Axis sample{.out_stride = whole.axes.front().out_stride};
  for (const int number : Port{.work = whole.last_work}.affine_indices())
    sample.index_strides.set(number, whole.axes.front().index_strides[number]);
  return sample;
}

std::vector<PartLoop> overlap_add_parts(const Transform& whole, const Overlap& overlap) {
  return OverlapAdder(whole, overlap).loops();
}

}  // namespace stagefft::plans

#include "fft/cpu/fused/run_walker.hpp"

namespace stagefft::cpu {

RunWalker::RunWalker(const plans::Transform& transform, plans::Side side,
                     const Partition& partition, const plans::Transform& layout)
    : partition_(partition), adds_terms_(partition.across_terms && side == plans::Side::out) {
  // A filter transforms there and back, so its results have the layout of its input.
  const plans::Side buffer_side = transform.filter ? plans::Side::in : side;
  for (std::size_t axis = transform.axes.size(); axis-- > 0;) {
    const auto [first, count] = transform.port(side).spans[axis];
    loops_.push_back(
        {transform.axes[axis].coarsened(count, 1), layout.axes[axis].stride(buffer_side), volume_});
    first_ += first * loops_.back().buffer_stride;
    volume_ *= count;
  }
  const auto distance = [side](const Loop& loop) { return loop.axis.distance(side); };
  std::ranges::sort(loops_, {}, distance);

  // The loop over the transforms is sorted in among the others. If its stride is 0, as for the
  // terms of a sum in the output, it is the outermost.
  plans::Axis across = partition.across();
  across.size = std::min(across.size, partition.capacity);
  const Loop transforms{across, layout.batch[0].stride(buffer_side),
                        across.out_stride == 0 ? 0 : volume_};
  const auto position = distance(transforms) == 0
                            ? loops_.end()
                            : std::ranges::upper_bound(loops_, distance(transforms), {}, distance);
  across_ = position - loops_.begin();
  loops_.insert(position, transforms);

  const auto best = std::ranges::max_element(loops_, {}, [](const Loop& loop) {
    return std::min<std::int64_t>(loop.axis.size, min_run_length);
  });
  along_ = best - loops_.begin();
}

}  // namespace stagefft::cpu

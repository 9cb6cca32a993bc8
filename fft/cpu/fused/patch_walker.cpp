#include "fft/cpu/fused/patch_walker.hpp"

#include <cstdlib>
#include <limits>

#include "fft/cpu/base/loops.hpp"

namespace stagefft::cpu {
namespace {

/// The most elements in a patch. This keeps interleaved data in cache from one channel's patch to
/// the next channel's.
constexpr std::int64_t patch_elements = 4096;

/// The transformed axes, the channels, and a loop across the transforms with a size of 1.
std::vector<plans::Axis> all_axes(const plans::Transform& transform, const Partition& partition) {
  std::vector<plans::Axis> axes = transform.axes;
  axes.push_back(partition.channels);
  axes.push_back(partition.across().coarsened(1, 1));
  return axes;
}

}  // namespace

PatchWalker::PatchWalker(const std::vector<Loop>& loops, std::int64_t capacity) {
  for (const Loop& loop : loops) {
    if (loop.runs_across) across_ = loop.stride;
    if (loop.size_for(capacity) == 1) continue;
    Offsets gap = loop.stride;
    if (!loops_.empty()) gap.advance(loops_.back().stride, -loops_.back().size);
    if (loops_.empty() || loops_.back().runs_across || !gap.is_zero()) {
      loops_.push_back(loop);
    } else {
      loops_.back().size *= loop.size;
      loops_.back().runs_across = loop.runs_across;
    }
  }
  loops_.resize(std::max<std::size_t>(loops_.size(), 2));

  // Rows lie along the fastest loop that fills a vector. Contiguous ones pay at a quarter of that.
  const auto lanes_filled = [&](const Loop& loop) {
    const std::int64_t size = loop.size_for(capacity);
    const bool contiguous =
        loop.stride.buffer == 1 && std::abs(loop.stride.in + loop.stride.out) <= 2;
    return std::min<std::int64_t>(contiguous ? 4 * size : size, most_lanes);
  };
  const auto along = std::ranges::max_element(loops_, {}, lanes_filled);
  along->step = std::min(along->size_for(capacity), patch_elements);
  const std::int64_t rows = patch_elements / along->step;
  const auto down = std::ranges::max_element(loops_, {}, [&](const Loop& loop) {
    return &loop == &*along ? 0 : std::min<std::int64_t>(loop.size_for(capacity), most_lanes);
  });
  down->step = rows;
  along_ = along - loops_.begin();
  down_ = down - loops_.begin();
}

PatchWalker PatchWalker::of_port(const plans::Transform& transform, plans::Side side,
                                 const Partition& partition, const ChunkLayout& layout) {
  const plans::Port& port = transform.port(side);
  const std::vector<plans::Axis> axes = all_axes(transform, partition);
  const std::vector<std::int64_t> in_buffer = layout.strides(transform.is_real(side));
  std::vector<Loop> loops;
  std::int64_t first = 0;
  for (std::size_t each = axes.size(); each-- > 0;) {
    const plans::Axis& axis = axes[each];
    const plans::Span span =
        each < port.spans.size() ? port.spans[each] : plans::Span{0, axis.size};
    // Strides that this side does not use stay zero, so that they do not keep loops from merging.
    Loop& loop = loops.emplace_back(Loop{.size = span.count, .runs_across = loops.empty()});
    (side == plans::Side::in ? loop.stride.in : loop.stride.out) = axis.stride(side);
    loop.stride.buffer = in_buffer[each];
    for (const int number : port.affine_indices())
      loop.stride.add_to_index(number, axis.index_strides[number]);
    first += span.first * in_buffer[each];
  }
  // A loop that stays in one place, as the terms of a sum do in the output, is the outermost.
  std::ranges::stable_sort(loops, {}, [](const Loop& loop) {
    const std::int64_t distance = std::abs(loop.stride.in + loop.stride.out);
    return distance > 0 ? distance : std::numeric_limits<std::int64_t>::max();
  });

  const bool sums = side == plans::Side::out && transform.summed;
  std::int64_t volume = 1;
  for (Loop& loop : loops) {
    if (!sums || (loop.runs_across && partition.across_terms)) continue;
    loop.stride.sum = volume;
    volume *= loop.size_for(partition.capacity);
  }
  PatchWalker walker(loops, partition.capacity);
  walker.adds_terms_ = sums && partition.across_terms;
  walker.first_ = first;
  return walker;
}

PatchWalker PatchWalker::of_filter(const plans::Transform& transform,
                                   const plans::Filtering& filter, std::int64_t unit,
                                   const Partition& partition, const ChunkLayout& layout) {
  const std::vector<plans::Axis> axes = all_axes(transform, partition);
  const std::vector<plans::Axis> spectrum = transform.spectrum_axes();
  const std::vector<std::int64_t> in_buffer = layout.strides(false);
  const int number = filter.affine_index();
  std::vector<Loop> loops;
  for (std::size_t each = 0; each < axes.size(); ++each) {
    const bool transformed = each < spectrum.size();
    Loop& loop = loops.emplace_back(Loop{.size = (transformed ? spectrum : axes)[each].size,
                                         .runs_across = each + 1 == axes.size()});
    loop.stride.buffer = in_buffer[each];
    loop.stride.add_to_index(number, transformed && filter.taps
                                         ? spectrum[each].out_stride
                                         : unit * axes[each].index_strides[number]);
  }
  std::ranges::stable_sort(loops, {}, [](const Loop& loop) { return loop.stride.buffer; });
  return {loops, partition.capacity};
}

}  // namespace stagefft::cpu

#include "plans/streaming/host_chunks.hpp"

#include <algorithm>
#include <ranges>

#include "plans/base/powers.hpp"
#include "plans/problem/overlap_add.hpp"
#include "plans/problem/second_parts.hpp"

namespace stagefft::plans {
namespace {

/// The boundary of a transform's Frames, which before lowering is the only one, or null.
const Boundary* signal_of(const Transform& transform) {
  return transform.in.boundaries.empty() ? nullptr : &transform.in.boundaries.front();
}

/// Each axis of one side's array, with the count of indices that the array has along it.
std::vector<std::pair<Axis*, std::int64_t>> axes_of(Transform& transform, Side side) {
  std::vector<std::pair<Axis*, std::int64_t>> all;
  all.reserve(transform.axes.size());
  for (std::size_t axis = 0; axis < transform.axes.size(); ++axis)
    all.emplace_back(&transform.axes[axis], transform.port(side).spans[axis].count);
  for (Axis& axis : transform.batch) all.emplace_back(&axis, axis.size);
  if (side == Side::out) {
    if (transform.overlap) all.front().second = transform.overlap->length;
    return all;
  }
  for (std::optional<Axis>* more : {&transform.summed, &transform.input_terms}) {
    if (*more) all.emplace_back(&**more, (*more)->size);
  }
  if (transform.overlap)
    all.emplace_back(&transform.overlap->frames, transform.overlap->frames.size);
  return all;
}

/// From the first position that a transform's frames read to the last.
std::int64_t reach_of(Transform transform, const Boundary& signal) {
  std::int64_t reach = 0;
  for (const auto& [axis, count] : axes_of(transform, Side::in))
    reach += (count - 1) * axis->index_strides[signal.affine_index];
  return reach;
}

/// How many positions of the signal a chunk needs. A reflection reads as far into the signal as the
/// frames reach out of it.
std::int64_t window_of(const Transform& chunk, const Transform& whole) {
  const Boundary* signal = signal_of(whole);
  if (signal == nullptr) return 0;
  std::int64_t reach = reach_of(chunk, *signal);
  if (signal->fold == Fold::reflect) {
    const std::int64_t last = signal->origin + reach_of(whole, *signal);
    reach = std::max({reach, -signal->origin, last - (signal->count - 1)});
  }
  return std::min(reach + 1, signal->count);
}

/// Gives one side the device's strides, and returns the loops that copy it. Frames stay
/// overlapping, in a signal of `window` positions.
std::vector<Axis> make_dense(Transform& chunk, Side side, std::int64_t window) {
  std::vector<std::pair<Axis*, std::int64_t>> all = axes_of(chunk, side);
  std::vector<std::pair<Axis*, std::int64_t>> framed;
  if (side == Side::in && signal_of(chunk) != nullptr) {
    Boundary& signal = chunk.in.boundaries.front();
    const auto is_framed = [&](const auto& each) {
      return each.first->index_strides[signal.affine_index] != 0;
    };
    std::ranges::copy_if(all, std::back_inserter(framed), is_framed);
    std::erase_if(all, is_framed);
    all.emplace_back(&signal.step, window);
  }
  std::erase_if(all, [](const auto& each) { return each.second == 1; });
  std::ranges::stable_sort(all, {}, [&](const auto& each) { return each.first->distance(side); });

  std::vector<Axis> loops;
  std::int64_t stride = 1;
  for (const auto& [axis, count] : all) {
    loops.push_back({count, std::exchange(axis->stride(side), stride), stride});
    stride *= count;
  }
  for (const auto& [axis, count] : framed) {
    const Boundary& signal = chunk.in.boundaries.front();
    axis->in_stride = axis->index_strides[signal.affine_index] * signal.step.in_stride;
  }
  return merge(loops);
}

}  // namespace

HostChunks::HostChunks(Transform whole, std::int64_t most_bytes)
    : whole_(std::move(whole)), axes_(whole_.batch) {
  if (whole_.summed) axes_.push_back(*whole_.summed);
  if (const std::optional<Overlap>& overlap = whole_.overlap) {
    // A step along this axis leads to the next frame, and a hop further along the output.
    const Axis sample = sample_step(whole_);
    Axis& hops = axes_.emplace_back(
        sample.coarsened(ceil_divide(overlap->length, overlap->hop), overlap->hop));
    hops += overlap->frames;
    hops.index_strides.set(hop_index(), 1);
  }
  std::ranges::stable_sort(axes_, {}, [](const Axis& axis) { return axis.distance(Side::in); });
  if (whole_.summed) summed_ = std::ranges::find(axes_, *whole_.summed) - axes_.begin();
  if (axes_.empty()) axes_.emplace_back();
  choose_cut(most_bytes);
  add_shapes();
}

void HostChunks::choose_cut(std::int64_t most_bytes) {
  const auto fits = [&](std::int64_t piece) {
    Transform chunk = with_sizes(sizes_for(cut_, piece));
    const std::int64_t window = window_of(chunk, whole_);
    return std::ranges::all_of(std::array{Side::in, Side::out}, [&](Side side) {
      return volume(make_dense(chunk, side, window)) <= most_bytes / chunk.element_bytes(side);
    });
  };
  while (cut_ + 1 < axes_.size() && fits(axes_[cut_].size)) ++cut_;
  const auto pieces = std::views::iota(std::int64_t{1}, axes_[cut_].size + 1);
  const auto most =
      static_cast<std::int64_t>(std::ranges::partition_point(pieces, fits) - pieces.begin());
  // Whole multiples keep each chunk's rows as aligned as the first's.
  piece_ = most > 64 && most < axes_[cut_].size ? most / 32 * 32 : std::max<std::int64_t>(most, 1);
  window_ = window_of(with_sizes(sizes_for(cut_, piece_)), whole_);

  loops_.assign(axes_.begin() + static_cast<std::ptrdiff_t>(cut_), axes_.end());
  loops_.front() = axes_[cut_].coarsened(ceil_divide(axes_[cut_].size, piece_), piece_);
  if (summed_ && *summed_ > cut_) {
    cut_loop_ = *summed_ - cut_;
    std::swap(loops_.front(), loops_[cut_loop_]);
  }
}

// Only the loops along the cut and along a signal lead to other shapes.
void HostChunks::add_shapes() {
  std::vector<std::int64_t> numbers{0};
  for (std::int64_t unit = 1; const Axis& loop : loops_) {
    const Boundary* signal = signal_of(whole_);
    const bool framed = loop.index_strides[hop_index()] != 0 ||
                        (signal != nullptr && loop.index_strides[signal->affine_index] != 0);
    for (const std::int64_t number : std::vector(numbers)) {
      for (std::int64_t index = 1; framed && index < loop.size; ++index)
        numbers.push_back(number + (index * unit));
      if (!framed && &loop == &loops_[cut_loop_])
        numbers.push_back(number + ((loop.size - 1) * unit));
    }
    unit *= loop.size;
  }
  for (const std::int64_t number : numbers) {
    const Key key = locate(number).first;
    if (positions_.emplace(key, shapes_.size()).second) shapes_.push_back(shape_for(key));
  }
}

std::vector<std::int64_t> HostChunks::sizes_for(std::size_t cut, std::int64_t piece) const {
  std::vector<std::int64_t> sizes(axes_.size(), 1);
  for (std::size_t axis = 0; axis < cut; ++axis) sizes[axis] = axes_[axis].size;
  sizes[cut] = piece;
  return sizes;
}

Transform HostChunks::with_sizes(const std::vector<std::int64_t>& sizes) const {
  Transform chunk = whole_;
  chunk.batch.clear();
  chunk.summed.reset();
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (chunk.overlap && axes_[axis].index_strides[hop_index()] != 0) {
      // Earlier frames reach into these hops too.
      Overlap& overlap = *chunk.overlap;
      const std::int64_t earlier = ceil_divide(chunk.out.spans.front().count, overlap.hop);
      overlap.frames.size = std::min(overlap.frames.size, sizes[axis] + earlier);
      overlap.length = std::min(overlap.length, sizes[axis] * overlap.hop);
      continue;
    }
    if (sizes[axis] == 1) continue;
    (axis == summed_ ? chunk.summed.emplace() : chunk.batch.emplace_back()) =
        axes_[axis].coarsened(sizes[axis], 1);
  }
  return chunk;
}

std::pair<HostChunks::Key, HostChunk> HostChunks::locate(std::int64_t number) const {
  const bool cuts_sum = summed_ && *summed_ >= cut_;
  const std::int64_t terms = cuts_sum ? loops_.front().size : 1;
  HostChunk chunk{0, ChunkStarts{loops_}.start(number), number % terms == 0,
                  (number + 1) % terms == 0};
  for (std::size_t loop = 0; loop < cut_loop_; ++loop) number /= loops_[loop].size;
  Key key{std::min(piece_, axes_[cut_].size - (number % loops_[cut_loop_].size * piece_))};

  const Transform part = with_sizes(sizes_for(cut_, key.piece));
  if (whole_.overlap && part.overlap) {
    const auto& [frames, hop, first, length] = *whole_.overlap;
    const std::int64_t points = whole_.out.spans.front().count;
    const std::int64_t hops = chunk.start.index_strides[hop_index()];
    const std::int64_t frame =
        std::clamp<std::int64_t>(floor_divide((hops * hop) - first - points, hop) + 1, 0,
                                 frames.size - part.overlap->frames.size);
    chunk.start += frames.coarsened(1, frame - hops);
    chunk.start.index_strides.set(hop_index(), 0);
    key.overlap_length = std::min(part.overlap->length, length - (hops * hop));
    // All chunks that no frame reaches can share a shape.
    key.overlap_first = std::clamp(first + ((frame - hops) * hop),
                                   -(part.overlap->frames.size * hop) - points, key.overlap_length);
  }
  if (const Boundary* signal = signal_of(whole_)) {
    const std::int64_t moved = chunk.start.index_strides[signal->affine_index];
    const std::int64_t position = signal->origin + moved;
    const std::int64_t first = std::clamp<std::int64_t>(position, 0, signal->count - window_);
    chunk.start.in_stride += (first - moved) * signal->step.in_stride;
    chunk.start.index_strides.set(signal->affine_index, 0);
    key.origin = position - first;
    // All chunks that have nothing but zeros can share a shape.
    if (signal->fold == Fold::none)
      key.origin = std::clamp(key.origin, -reach_of(part, *signal) - 1, window_);
  }
  return {key, chunk};
}

HostChunk HostChunks::at(std::int64_t number) const {
  auto [key, chunk] = locate(number);
  chunk.shape = positions_.at(key);
  return chunk;
}

HostChunkShape HostChunks::shape_for(Key key) const {
  const std::vector<std::int64_t> sizes = sizes_for(cut_, key.piece);
  Transform chunk = with_sizes(sizes);
  chunk.why_not_in_place = "its arrays are staged apart";
  mark_odd_offsets(chunk, {loops_});
  if (std::optional<Overlap>& overlap = chunk.overlap) {
    mark_odd_offsets(chunk, {{overlap->frames}});
    overlap->first = key.overlap_first;
    overlap->length = key.overlap_length;
  }
  for (Boundary& signal : chunk.in.boundaries) {
    signal.origin = key.origin;
    signal.count = window_;
    signal.period = 2 * (window_ - 1);
    signal.has_odd_offsets = false;
  }
  HostChunkShape shape{.transform = {},
                       .in_loops = make_dense(chunk, Side::in, window_),
                       .out_loops = make_dense(chunk, Side::out, window_)};
  chunk.batch = simplify(chunk.batch, Side::out);
  if (!summed_ || sizes[*summed_] == axes_[*summed_].size) {
    shape.transform = chunk;
    return shape;
  }
  const PartLoop parts = with_second_part(chunk, before_last_work(chunk), {chunk.batch});
  shape.transform = parts.parts.front();
  shape.finish = parts.parts.back();
  return shape;
}

std::optional<std::pair<Transform, Transform>> split_off_long_sum(const Transform& whole,
                                                                  std::int64_t most_bytes) {
  // With only a few terms, the array between the two would be about as large as the input.
  constexpr std::int64_t fewest_terms = 64;
  const std::int64_t room = most_bytes / whole.element_bytes(Side::in) / volume(whole.axes);
  if (!whole.input_terms || whole.input_terms->size <= std::max(room, fewest_terms))
    return std::nullopt;

  const bool real =
      whole.in.work.empty() ? !whole.in.type.complex : whole.in.work.back().gives_real();
  const ElementType between{scalar_of(whole.precision), !real};
  Transform sum = point_transform(whole, whole.in.type);
  sum.in.work = whole.in.work;
  sum.in.boundaries = whole.in.boundaries;
  sum.summed = whole.input_terms;
  sum.out.type = between;
  if (real) sum.out.work.push_back({.action = Action::real_part});

  Transform rest = whole;
  rest.in = {between, whole.in.spans};
  rest.input_terms.reset();
  std::vector<std::pair<Axis*, std::int64_t>> all = axes_of(rest, Side::in);
  std::ranges::stable_sort(all, {},
                           [](const auto& each) { return each.first->distance(Side::in); });
  for (std::int64_t stride = 1; const auto& [axis, count] : all) {
    sum.batch.emplace_back(axis->coarsened(count, 1)).out_stride = stride;
    axis->in_stride = stride;
    stride *= count;
  }
  sum.batch = simplify(sum.batch, Side::out);
  return std::pair(sum, rest);
}

}  // namespace stagefft::plans

#include "fft/cpu/fused/chunk_layout.hpp"

#include "fft/cpu/base/alignment.hpp"
#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

using plans::Side;

ChunkLayout::ChunkLayout(const plans::Transform& transform, const Partition& partition)
    : transform_(transform), partition_(partition), strides_(transform.axes.size() + 2) {
  const std::int64_t cache_line = cache_line_bytes / plans::complex_bytes(transform.precision);
  const auto add = [&](std::size_t loop, std::int64_t size) {
    // Long rows start on a cache line. Short ones have no gaps, so that loops can run through them.
    if (elements_ >= 16 * cache_line)
      elements_ = plans::ceil_divide(elements_, cache_line) * cache_line;
    strides_[loop] = elements_;
    elements_ *= size;
  };
  // Many columns stay columns, so that they are gathered in contiguous rows. Real ones cannot,
  // since they would not be in place.
  const bool columns = partition.interleaved && transform.kind == Kind::complex &&
                       partition.capacity >= most_lanes && !partition.across_terms;
  const std::size_t count = transform.axes.size();
  if (columns) add(count + 1, partition.capacity);
  const std::vector<plans::Axis> spectrum = transform.spectrum_axes();
  for (std::size_t axis = count; axis-- > 0;) add(axis, spectrum[axis].size);
  // Interleaved transforms fill their rows side by side. A cache line between the rows keeps them
  // from all falling into one set of the cache.
  if (partition.interleaved && !columns && elements_ > cache_line) elements_ += cache_line;
  add(count, partition.channels.size);
  if (!columns) add(count + 1, partition.capacity);
}

std::vector<std::int64_t> ChunkLayout::strides(bool real) const {
  std::vector<std::int64_t> made = strides_;
  for (std::size_t loop = 0; real && loop < made.size(); ++loop) {
    if (loop + 1 != transform_.axes.size()) made[loop] *= 2;
  }
  return made;
}

bool ChunkLayout::is_direct(Side side) const {
  const plans::Port& port = transform_.port(side);
  const bool sums = (side == Side::in ? transform_.input_terms : transform_.summed).has_value();
  const bool fills_vectors =
      transform_.axes.back().stride(side) == 1 ||
      (partition_.across().stride(side) == 1 && partition_.capacity >= most_lanes);
  return transform_.has_plain_type(side) && transform_.is_in_order(side) && port.work.empty() &&
         !port.second_part && !sums && fills_vectors;
}

std::int64_t ChunkLayout::prefetched_bytes(Side side) const {
  if (!is_uncached(side) || partition_.inner_threads > 1) return 0;
  plans::Transform chunk = transform_;
  chunk.batch = {partition_.channels, partition_.across().coarsened(partition_.capacity, 1)};
  chunk.summed.reset();
  chunk.port(side).boundaries.clear();
  const std::int64_t bytes =
      dense_bytes(chunk.extent(side), elements_ * plans::complex_bytes(transform_.precision));
  return bytes <= max_cached_bytes ? bytes : 0;
}

bool ChunkLayout::reads_uncached_input() const {
  return is_direct(Side::in) && is_uncached(Side::in) && prefetched_bytes(Side::in) == 0;
}

bool ChunkLayout::is_uncached(Side side) const {
  const plans::Extent extent = transform_.extent(side);
  return extent.end - extent.begin > max_cached_bytes;
}

plans::Transform ChunkLayout::first(std::int64_t count) const {
  return plain(transform_.kind, transform_.direction, count, true, !transform_.filter);
}

plans::Transform ChunkLayout::back(std::int64_t count) const {
  const Kind kind = transform_.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
  return plain(kind, Direction::inverse, count, false, true);
}

plans::Transform ChunkLayout::plain(Kind kind, Direction direction, std::int64_t count,
                                    bool is_first, bool is_last) const {
  plans::Transform made{.precision = transform_.precision,
                        .kind = kind,
                        .direction = direction,
                        .scale = is_last ? transform_.scale : 1};
  std::vector<plans::Axis> loops = transform_.axes;
  loops.push_back(partition_.channels);
  loops.emplace_back(partition_.across()).size = count;
  for (const Side side : {Side::in, Side::out}) {
    if ((side == Side::in ? is_first : is_last) && is_direct(side)) continue;
    const std::vector<std::int64_t> in_buffer = strides(made.is_real(side));
    for (std::size_t loop = 0; loop < loops.size(); ++loop)
      loops[loop].stride(side) = in_buffer[loop];
  }
  made.axes.assign(loops.begin(), loops.end() - 2);
  made.batch.assign(loops.end() - 2, loops.end());
  return made;
}

}  // namespace stagefft::cpu

#include "plans/base/batch_chunks.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {

Axis ChunkStarts::start(std::int64_t chunk) const {
  Axis sum = offset;
  for (const Axis& axis : loops) {
    sum += axis.coarsened(1, chunk % axis.size);
    chunk /= axis.size;
  }
  return sum;
}

std::int64_t narrowest_chunk(const std::vector<Axis>& axes, const std::vector<Axis>& batch,
                             int point_bytes) {
  constexpr int longest_cache_line = 128;
  const auto distance = [](const Axis& axis) { return axis.distance(Side::out); };
  const std::int64_t along_transform = distance(std::ranges::min(axes, {}, distance));
  std::int64_t width = 1;
  for (const Axis& axis : batch) {
    if (distance(axis) < along_transform) width *= axis.size;
  }
  return std::min<std::int64_t>(width, longest_cache_line / point_bytes);
}

// A chunk takes the fastest batch axes whole, and a piece of the next. What is left at the end of
// that axis is the second shape.
std::vector<ChunkShape> cut_batch(const std::vector<Axis>& batch, std::int64_t room, bool fill) {
  auto cut = batch.begin();
  for (; cut != batch.end() && cut->size <= room; ++cut) room /= cut->size;
  if (cut == batch.end()) return {{batch}};

  std::vector<ChunkShape> shapes;
  const auto add = [&](std::int64_t first, std::int64_t size, std::int64_t count) {
    ChunkShape shape{{batch.begin(), cut + 1}, {{cut, batch.end()}, cut->coarsened(1, first)}};
    shape.batch.back().size = size;
    shape.starts.loops.front() = cut->coarsened(count, size);
    shapes.push_back(shape);
  };
  const std::int64_t piece = fill ? room : two_to(floor_log2(room));
  add(0, piece, cut->size / piece);
  if (const std::int64_t left = cut->size % piece; left > 0) add(cut->size - left, left, 1);
  return shapes;
}

}  // namespace stagefft::plans

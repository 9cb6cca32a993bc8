#include "fft/cpu/fused/partition.hpp"

#include <algorithm>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/sweep.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {
namespace {

using plans::Side;

/// Shorter transforms fill vectors only several at a time, so for them a long batch axis matters
/// more than a fast one.
constexpr std::int64_t min_points_to_fill_vectors = 1024;
/// The size of a chunk, unless it needs more to fill vectors or cache lines.
constexpr std::int64_t chunk_bytes = 128 << 10;
/// A chunk of interleaved transforms may outgrow the cache in order to use whole cache lines, but
/// only up to this many complex numbers.
constexpr std::int64_t max_interleaved_elements = 1 << 20;
constexpr std::int64_t max_interleaved_width = 256;
// Limits on cutting a sum into slices, since each task then keeps its partial sums until the end.
constexpr std::int64_t max_sliced_tasks = 64;
constexpr std::int64_t max_partial_sums = 1 << 21;

}  // namespace

std::optional<std::size_t> find_channels(const plans::Transform& transform) {
  if (plans::volume(transform.axes) == 1) return std::nullopt;  // every axis would seem interleaved
  const auto found = std::ranges::find_if(transform.batch, [&](const plans::Axis& axis) {
    return axis.size < most_lanes && is_interleaved(axis, transform.axes) &&
           axis.size * packed_elements(transform) <= max_interleaved_elements;
  });
  if (found == transform.batch.end()) return std::nullopt;
  return found - transform.batch.begin();
}

Partition::Partition(const plans::Transform& transform, int most_threads)
    : batch(transform.batch), terms(transform.summed.value_or(plans::Axis{})) {
  const std::int64_t points = plans::volume(transform.axes);
  const std::int64_t results = plans::volume(batch);
  if (const std::optional<std::size_t> position = find_channels(transform)) {
    channels = batch[*position];
    batch.erase(batch.begin() + static_cast<std::ptrdiff_t>(*position));
  }
  if (transform.summed) {
    const bool fastest = batch.empty() || terms.distance(Side::in) < batch[0].distance(Side::in);
    batch.insert(fastest ? batch.begin() : batch.end(), terms);
  }
  if (points < min_points_to_fill_vectors) batch = lanes_first(batch, most_lanes);
  if (transform.summed) {  // only the summed axis has an output stride of 0, so no other equals it
    across_terms = batch.front() == terms;
    std::erase(batch, terms);
  }
  if (batch.empty()) batch.emplace_back();

  const std::int64_t elements = packed_elements(transform) * channels.size;
  interleaved = is_interleaved(across(), transform.axes);
  const std::int64_t width =
      std::clamp<std::int64_t>(max_private_elements / elements, most_lanes, max_interleaved_width);
  const std::int64_t neighbours =
      std::min(interleaved ? in_whole_vectors(width) : 1, max_interleaved_elements / elements);
  const std::int64_t in_cache = chunk_bytes / plans::complex_bytes(transform.precision) / elements;
  const std::int64_t in_vectors = points < min_points_to_fill_vectors ? most_lanes : 1;
  capacity =
      std::min(std::max({in_whole_vectors(in_cache), in_vectors, neighbours}), across().size);
  blocks = plans::volume(batch) / batch.front().size *
           plans::ceil_divide(batch.front().size, block_width());

  const bool shared = elements > max_private_elements;
  const std::int64_t chunks = plans::ceil_divide(terms.size, terms_per_chunk());
  const std::int64_t block_elements = block_width() * elements;
  if (!shared) {
    const std::int64_t most_tasks = std::min(max_sliced_tasks, max_partial_sums / block_elements);
    slices = thread_count(chunks, terms.size * block_elements,
                          static_cast<int>(plans::ceil_divide(most_tasks, blocks)));
  }
  terms_per_slice = plans::ceil_divide(chunks, slices) * terms_per_chunk();
  slices = plans::ceil_divide(terms.size, terms_per_slice);

  if (shared || tasks() == 1) {
    inner_threads = thread_count(most_threads, capacity * elements, most_threads);
  } else {
    threads =
        thread_count(tasks(), results * terms.size * packed_elements(transform), most_threads);
  }
}

Chunk Partition::chunk(std::int64_t block, std::int64_t term) const {
  const std::int64_t per_row = plans::ceil_divide(batch.front().size, block_width());
  const std::int64_t first = block % per_row * block_width();
  Chunk made{.count = std::min(capacity, across().size - (across_terms ? term : first))};
  made.start.advance(terms, term);
  made.start.advance(batch.front(), first);
  block /= per_row;
  for (auto axis = batch.begin() + 1; axis != batch.end(); block /= axis++->size)
    made.start.advance(*axis, block % axis->size);
  return made;
}

}  // namespace stagefft::cpu

#include "fft/cpu/plain/chunks.hpp"

#include <algorithm>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/sweep.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {
namespace {

using plans::Axis;

/// Roughly the size of the last-level cache.
constexpr std::int64_t shared_cache_bytes = 32 << 20;

/// The bytes that a chunk spans in the input or the output, whichever is more. They are 0 unless
/// both are dense.
std::int64_t bytes_to_prefetch(const plans::Transform& chunk, std::int64_t data_bytes) {
  const std::int64_t in = dense_bytes(chunk.extent(plans::Side::in), data_bytes);
  const std::int64_t out = dense_bytes(chunk.extent(plans::Side::out), data_bytes);
  return in > 0 && out > 0 ? std::max(in, out) : 0;
}

}  // namespace

Chunks::Chunks(const plans::Transform& transform, int lanes, int most_threads)
    : full(transform), inner_threads(most_threads) {
  std::int64_t elements = packed_elements(transform);
  const std::int64_t element_bytes = plans::complex_bytes(transform.precision);
  const std::int64_t all_elements = elements * plans::volume(transform.batch);
  is_uncached = all_elements > max_cached_bytes / element_bytes;
  non_temporal = transform.axes.size() == 1 && transform.kind == Kind::complex &&
                 all_elements > shared_cache_bytes / element_bytes;

  // Interleaved transforms share cache lines, so a chunk takes the whole of such a batch axis if it
  // is small. These axes go into `whole`.
  std::vector<Axis> whole;
  std::vector<Axis> batch = transform.batch;
  const auto interleaved = [&](const Axis& axis) { return is_interleaved(axis, transform.axes); };
  auto next = std::ranges::find_if(batch, interleaved);
  while (next != batch.end() && whole.size() < 2 &&
         (next->size < lanes || next->size * elements <= elements_per_thread)) {
    whole.push_back(*next);
    elements *= next->size;
    batch.erase(next);
    next = std::ranges::find_if(batch, interleaved);
  }
  // Of a large interleaved axis, a chunk takes at least a vector's worth. But a transform along one
  // axis is then not cut at all, since its sweep makes better cuts.
  const bool many = next != batch.end();
  if (many && transform.axes.size() == 1) return;
  if (many) std::rotate(batch.begin(), next, next + 1);
  loops = many ? batch : lanes_first(batch, lanes);

  const Axis cut = loops.front();
  const std::int64_t size = std::min(
      cut.size,
      std::max<std::int64_t>(in_whole_vectors(elements_per_thread / elements), many ? lanes : 1));
  full.batch = whole;
  full.batch.push_back(cut.coarsened(size, 1));
  if (cut.size % size != 0) last.emplace(full).batch.back().size = cut.size % size;
  loops.front() = cut.coarsened(plans::ceil_divide(cut.size, size), size);
  for (Axis& loop : loops) loop = in_reals(loop, transform);

  const std::int64_t count = plans::volume(loops);
  if (count == 1 || size * elements > max_private_elements) return;
  threads = thread_count(count, all_elements, most_threads);
  inner_threads = 1;
  // The first two chunks of each thread are not prefetched, so there should be many.
  if (is_uncached && count >= 8 && size * elements * element_bytes <= max_cached_bytes)
    prefetched_bytes = bytes_to_prefetch(full, size * elements * element_bytes);
  if (prefetched_bytes > 0) is_uncached = false;
}

}  // namespace stagefft::cpu

#include "fft/cpu/fused/partition.hpp"

#include <algorithm>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "fft/cpu/plain/sweep.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {
namespace {

using plans::Side;

/// Shorter transforms fill vectors only several at a time, so for them a long batch axis matters
/// more than a fast one.
constexpr std::int64_t min_points_to_fill_vectors = 1024;
/// A chunk of interleaved transforms may outgrow the cache in order to use whole cache lines, but
/// only up to this many complex numbers.
constexpr std::int64_t max_interleaved_elements = 1 << 20;
// Limits on cutting a sum into slices, since each task then keeps its partial sums until the end.
constexpr std::int64_t max_sliced_tasks = 64;
constexpr std::int64_t max_partial_sums = 1 << 21;

}  // namespace

Partition::Partition(const plans::Transform& transform, int most_threads)
    : batch(transform.batch), terms(transform.summed.value_or(plans::Axis{})) {
  const std::int64_t points = plans::volume(transform.axes);
  const std::int64_t results = plans::volume(batch);
  if (transform.summed) {
    const bool fastest = batch.empty() || terms.distance(Side::in) < batch[0].distance(Side::in);
    batch.insert(fastest ? batch.begin() : batch.end(), terms);
  }
  if (points < min_points_to_fill_vectors) batch = lanes_first(batch, min_run_length);
  if (transform.summed) {  // only the summed axis has an output stride of 0, so no other equals it
    across_terms = batch.front() == terms;
    std::erase(batch, terms);
  }
  if (batch.empty()) batch.emplace_back();

  const std::int64_t elements = packed_elements(transform);
  interleaved = is_interleaved(across(), transform.axes);
  const std::int64_t width =
      std::clamp<std::int64_t>(max_private_elements / elements, min_run_length, max_run_length);
  const std::int64_t neighbours =
      std::min({interleaved ? width : 1, across().size, max_interleaved_elements / elements});
  capacity = std::clamp<std::int64_t>(
      std::max(in_whole_vectors(elements_per_thread / elements), neighbours), 1,
      across_terms ? terms.size : results);
  blocks = plans::ceil_divide(results, results_per_block());

  const bool shared = elements > max_private_elements;
  const std::int64_t chunks = plans::ceil_divide(terms.size, terms_per_chunk());
  const std::int64_t block_elements = results_per_block() * elements;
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
    threads = thread_count(tasks(), results * terms.size * elements, most_threads);
  }
}

}  // namespace stagefft::cpu

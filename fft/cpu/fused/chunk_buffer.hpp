#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/chunk_layout.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/plain/sweep_sequence.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Runs the plain transforms of a ChunkLayout. The memory is the caller's. It holds the buffer, and
/// then the scratch memory of the sweeps.
template <class Real>
class ChunkBuffer {
 public:
  ChunkBuffer(const ChunkLayout& layout, const Partition& partition, bool filters)
      : threads_(partition.inner_threads),
        buffer_elements_(aligned_count<Real>(layout.elements())),
        first_in_place_(layout.is_direct(plans::Side::in) ==
                        (!filters && layout.is_direct(plans::Side::out))),
        back_in_place_(!layout.is_direct(plans::Side::out)) {
    for (const std::int64_t count : {partition.capacity, partition.last_count()}) {
      if (!first_.contains(count))
        first_.try_emplace(count, layout.first(count), threads_, layout.reads_uncached_input());
      if (filters && !back_.contains(count))
        back_.try_emplace(count, layout.back(count), threads_, false);
    }
  }

  /// The size of the memory in complex numbers, which fill whole cache lines.
  [[nodiscard]] std::int64_t elements() const {
    std::int64_t scratch = 0;
    for (const Sequences* sequences : {&first_, &back_}) {
      for (const auto& [count, sequence] : *sequences)
        scratch = std::max(scratch, sequence.scratch_elements(
                                        sequences == &first_ ? first_in_place_ : back_in_place_));
    }
    return buffer_elements_ + scratch;
  }

  void clear(Real* memory) const noexcept {
    const std::int64_t reals = 2 * buffer_elements_;
    const std::int64_t per_thread = plans::ceil_divide(reals, std::int64_t{threads_});
    parallel_for(threads_, threads_, [&](std::int64_t piece, int /*thread*/) noexcept {
      std::fill(memory + std::min(piece * per_thread, reals),
                memory + std::min((piece + 1) * per_thread, reals), Real{0});
    });
  }

  /// These run ChunkLayout::first and ChunkLayout::back for a chunk of that count. Each of the
  /// arrays is `memory`, or else the user's.
  void transform(std::int64_t count, Arrays<Real> arrays, Real* memory, Hints hints) const {
    first_.at(count).run(arrays, memory + (2 * buffer_elements_), hints);
  }
  void transform_back(std::int64_t count, Arrays<Real> arrays, Real* memory, Hints hints) const {
    back_.at(count).run(arrays, memory + (2 * buffer_elements_), hints);
  }

  /// As SweepSequence::describe, for a full chunk.
  [[nodiscard]] std::string describe(int copies) const {
    std::string first = first_.rbegin()->second.describe(copies);
    if (back_.empty()) return first;
    return first + "  product with the filter's spectrum, and back:\n" +
           back_.rbegin()->second.describe(copies);
  }

 private:
  /// For each count that a chunk can have.
  using Sequences = std::map<std::int64_t, SweepSequence<Real>>;

  int threads_;
  std::int64_t buffer_elements_;
  bool first_in_place_;
  bool back_in_place_;
  Sequences first_;
  Sequences back_;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/dense_transform.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/plain/sweep_sequence.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// A pipeline's chunk in scratch memory: its layout, and the plain transforms that run on it. The
/// memory is the caller's. It holds a *place* for each transform, and then the scratch memory of
/// the sweeps.
template <class Real>
class ChunkBuffer {
 public:
  ChunkBuffer(const plans::Transform& transform, const Partition& partition)
      : threads_(partition.inner_threads),
        plain_(plain_of(transform, partition, transform.kind, transform.direction)),
        places_per_call_(plain_.batch[0].size),
        pitch_(in_reals(plain_.batch[0], plain_).in_stride),
        places_elements_(
            round_to_cache_lines<Real>(round_to_calls(partition.capacity) * pitch_ / 2)),
        first_(plain_, threads_) {
    if (!transform.filter) return;
    const Kind back = transform.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
    inverse_.emplace(plain_of(transform, partition, back, Direction::inverse), threads_);
  }

  /// The first transform that runs on the places. Its strides give their layout.
  [[nodiscard]] const plans::Transform& layout() const { return plain_; }
  [[nodiscard]] Real* place(Real* memory, std::int64_t number) const {
    return memory + (number * pitch_);
  }
  /// The size of the memory in complex numbers, which fill whole cache lines.
  [[nodiscard]] std::int64_t elements() const {
    return places_elements_ +
           std::max(first_.scratch_elements(true), inverse_ ? inverse_->scratch_elements(true) : 0);
  }

  /// Zeroes the places from `first` up to the last that `transform(memory, count)` reads. That is
  /// `count` rounded up to whole calls.
  void clear(Real* memory, std::int64_t first, std::int64_t count) const noexcept {
    const std::int64_t reals = (round_to_calls(count) - first) * pitch_;
    if (reals == 0) return;
    const std::int64_t per_thread = plans::ceil_divide(reals, std::int64_t{threads_});
    parallel_for(threads_, threads_, [&](std::int64_t piece, int /*thread*/) noexcept {
      std::fill(place(memory, first) + std::min(piece * per_thread, reals),
                place(memory, first) + std::min((piece + 1) * per_thread, reals), Real{0});
    });
  }

  /// Transforms the first `count` places. With a filter, this is the forward transform.
  void transform(Real* memory, std::int64_t count) const noexcept { run(first_, memory, count); }
  /// Runs a filter's inverse transform. Without a filter, it does nothing.
  void transform_back(Real* memory, std::int64_t count) const noexcept {
    if (inverse_) run(*inverse_, memory, count);
  }

  /// As SweepSequence::describe.
  [[nodiscard]] std::string describe(int copies) const {
    if (!inverse_) return first_.describe(copies);
    return first_.describe(copies) + "  product with the filter's spectrum, and back:\n" +
           inverse_->describe(copies);
  }

 private:
  /// The plain transform for one call of a SweepSequence. It has enough places to fill the lanes,
  /// but few enough that a chunk which is not full wastes little work.
  static plans::Transform plain_of(const plans::Transform& transform, const Partition& partition,
                                   Kind kind, Direction direction) {
    constexpr std::int64_t points_per_call = 4096;
    // Interleaved transforms fill their places side by side. A cache line between the places keeps
    // them from all falling into one set of the cache.
    constexpr std::int64_t cache_line = cache_line_bytes / (2 * sizeof(Real));
    const std::int64_t points = plans::volume(transform.axes);
    plans::Transform plain = dense_transform(
        transform, kind, direction,
        std::clamp<std::int64_t>(in_whole_vectors(points_per_call / points), 1, partition.capacity),
        partition.interleaved && points > cache_line ? cache_line : 0);
    if (!transform.filter || direction == Direction::inverse) plain.scale = transform.scale;
    return plain;
  }

  [[nodiscard]] std::int64_t round_to_calls(std::int64_t count) const {
    return plans::ceil_divide(count, places_per_call_) * places_per_call_;
  }

  void run(const SweepSequence<Real>& sequence, Real* memory, std::int64_t count) const noexcept {
    for (std::int64_t first = 0; first < count; first += places_per_call_) {
      sequence.run({place(memory, first), place(memory, first)}, memory + (2 * places_elements_));
    }
  }

  int threads_;
  plans::Transform plain_;
  std::int64_t places_per_call_;
  /// The reals from one place to the next.
  std::int64_t pitch_;
  std::int64_t places_elements_;
  SweepSequence<Real> first_;
  std::optional<SweepSequence<Real>> inverse_;
};

}  // namespace stagefft::cpu

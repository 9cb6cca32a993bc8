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

/// A pipeline's group in scratch memory: its layout, and the plain transforms that run on it. The
/// memory holds a *slot* for each transform, and then the programs' own scratch.
template <class Real>
class HeldGroup {
 public:
  HeldGroup(const plans::Transform& transform, const Division& division)
      : threads_(division.inner_threads),
        plain_(plain_of(transform, division, transform.kind, transform.direction)),
        unit_(plain_.batch[0].size),
        pitch_(in_reals(plain_.batch[0], plain_).in_stride),
        slots_elements_(aligned<Real>(whole_units(division.capacity) * pitch_ / 2)),
        first_(plain_, threads_) {
    if (!transform.filter) return;
    const Kind back = transform.kind == Kind::complex ? Kind::complex : Kind::complex_to_real;
    inverse_.emplace(plain_of(transform, division, back, Direction::inverse), threads_);
  }

  /// The first transform that runs on the slots. Its strides give their layout.
  [[nodiscard]] const plans::Transform& layout() const { return plain_; }
  [[nodiscard]] Real* slot(Real* memory, std::int64_t number) const {
    return memory + (number * pitch_);
  }
  /// In complex numbers, and a multiple of `tile_alignment` bytes.
  [[nodiscard]] std::int64_t elements() const {
    return slots_elements_ +
           std::max(first_.scratch_elements(true), inverse_ ? inverse_->scratch_elements(true) : 0);
  }

  /// Zeroes the slots from `first` on that a transform of `count` slots would read.
  void clear(Real* memory, std::int64_t first, std::int64_t count) const noexcept {
    const std::int64_t reals = (whole_units(count) - first) * pitch_;
    if (reals == 0) return;
    const std::int64_t share = plans::ceil_divide(reals, std::int64_t{threads_});
    parallel_for(threads_, threads_, [&](std::int64_t part, int /*thread*/) noexcept {
      std::fill(slot(memory, first) + std::min(part * share, reals),
                slot(memory, first) + std::min((part + 1) * share, reals), Real{0});
    });
  }

  /// The transform, or a filter's forward one, of the first `count` slots.
  void transform(Real* memory, std::int64_t count) const noexcept { run(first_, memory, count); }
  /// A filter's inverse transform. Without a filter, nothing.
  void transform_back(Real* memory, std::int64_t count) const noexcept {
    if (inverse_) run(*inverse_, memory, count);
  }

  /// As Program::describe.
  [[nodiscard]] std::string describe(int copies) const {
    if (!inverse_) return first_.describe(copies);
    return first_.describe(copies) + "  product with the filter's spectrum, and back:\n" +
           inverse_->describe(copies);
  }

 private:
  /// A program takes a *unit* of slots: enough to fill its lanes, and few enough that a group which
  /// is not full wastes little.
  static plans::Transform plain_of(const plans::Transform& transform, const Division& division,
                                   Kind kind, Direction direction) {
    constexpr std::int64_t unit_points = 4096;
    // Slots that are filled side by side must not all fall into one set of the cache.
    constexpr std::int64_t line = tile_alignment / (2 * sizeof(Real));
    const std::int64_t points = plans::volume(transform.axes);
    plans::Transform plain =
        dense(transform, kind, direction,
              std::clamp<std::int64_t>(unit_points / points, 1, division.capacity),
              division.interleaved && points > line ? line : 0);
    if (!transform.filter || direction == Direction::inverse) plain.scale = transform.scale;
    return plain;
  }

  [[nodiscard]] std::int64_t whole_units(std::int64_t count) const {
    return plans::ceil_divide(count, unit_) * unit_;
  }

  void run(const Program<Real>& program, Real* memory, std::int64_t count) const noexcept {
    for (std::int64_t first = 0; first < count; first += unit_) {
      program.run({slot(memory, first), slot(memory, first)}, memory + (2 * slots_elements_));
    }
  }

  int threads_;
  plans::Transform plain_;
  std::int64_t unit_;
  /// The reals from one slot to the next.
  std::int64_t pitch_;
  std::int64_t slots_elements_;
  Program<Real> first_;
  std::optional<Program<Real>> inverse_;
};

}  // namespace stagefft::cpu

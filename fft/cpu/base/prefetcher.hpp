#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Evenly spaced runs of bytes.
struct Region {
  const void* first = nullptr;
  std::int64_t run_bytes = 0;
  std::int64_t runs = 1;
  std::int64_t stride = 0;
};

/// Prefetches a thread's next task while it works on this one. Kernels report their progress, so
/// memory stays busy during all their trips through a tile, and not only the first.
class Ahead {
 public:
  /// Expects as much work as since the last call.
  void aim(const Region& source, const Region& target) {
    source_ = Cursor(source);
    target_ = Cursor(target);
    lines_ = std::max(source_.lines, target_.lines);
    pace_ = worked_ == 0 ? 0 : ((lines_ << pace_bits) / worked_) + 1;
    worked_ = fetched_ = 0;
  }

  /// In any unit, so long as it is roughly one of time.
  [[gnu::always_inline]] void advance(std::int64_t work) {
    worked_ += work;
    const std::int64_t due = std::min((worked_ * pace_) >> pace_bits, lines_);
    source_.fetch(due - fetched_);
    target_.fetch(due - fetched_);
    fetched_ = due;
  }

 private:
  static constexpr int pace_bits = 10;
  static constexpr std::int64_t line_bytes = tile_alignment;

  struct Cursor {
    explicit Cursor(const Region& region = {})
        : next(reinterpret_cast<std::intptr_t>(region.first)),
          run(next % line_bytes + region.run_bytes),
          stride(region.stride),
          lines(region.runs * plans::ceil_divide(run, line_bytes)) {
      next -= next % line_bytes;
    }

    [[gnu::always_inline]] void fetch(std::int64_t count) {
      if (lines <= 0) return;
      lines -= count;
      std::int64_t at = offset;
      for (; count > 0; --count) {
        __builtin_prefetch(std::bit_cast<const void*>(next + at), 0, 2);
        at += line_bytes;
        if (at < run) continue;
        at = 0;
        next += stride;
      }
      offset = at;
    }

    std::intptr_t next;
    std::int64_t run;
    std::int64_t stride;
    std::int64_t lines;
    std::int64_t offset = 0;
  };

  Cursor source_;
  Cursor target_;
  std::int64_t lines_ = 0;
  /// Lines for each unit of work, in fixed point.
  std::int64_t pace_ = 0;
  std::int64_t worked_ = 0;
  std::int64_t fetched_ = 0;
};

}  // namespace stagefft::cpu

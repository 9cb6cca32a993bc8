#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/powers.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// The bytes to prefetch for a chunk that has `data_bytes` of data within this extent. They are 0
/// if over half of it is gaps, or if a stride is negative.
inline std::int64_t dense_bytes(plans::Extent extent, std::int64_t data_bytes) {
  return extent.begin == 0 && extent.end <= 2 * data_bytes ? extent.end : 0;
}

/// Some memory: `runs` runs of `run_bytes` bytes each, whose starts are `stride` bytes apart.
struct Region {
  const void* first = nullptr;
  std::int64_t run_bytes = 0;
  std::int64_t runs = 1;
  std::int64_t stride = 0;
};

/// What a task reads and what it writes. Either may be empty.
using Regions = std::pair<Region, Region>;

/// Prefetches the data of a thread's next task while the thread works on the current one. Kernels
/// report their progress, and the prefetches are spread evenly over it. So memory stays busy during
/// every step of a pass, and not only during the first.
class Prefetcher {
 public:
  /// Starts on the regions of the next task. The current task is expected to report as much work as
  /// the last one did. Before any work has been reported, nothing is prefetched.
  void start(const Regions& regions) {
    source_ = Cursor(regions.first);
    target_ = Cursor(regions.second);
    cache_lines_ = std::max(source_.cache_lines, target_.cache_lines);
    rate_ = worked_ == 0 ? 0 : ((cache_lines_ << fraction_bits) / worked_) + 1;
    worked_ = fetched_ = 0;
  }

  /// Issues the prefetches that are due after this much more work. Any unit of work will do, so
  /// long as it is roughly proportional to time.
  [[gnu::always_inline]] void advance(std::int64_t work) {
    worked_ += work;
    const std::int64_t due = std::min((worked_ * rate_) >> fraction_bits, cache_lines_);
    source_.fetch(due - fetched_);
    target_.fetch(due - fetched_);
    fetched_ = due;
  }

 private:
  static constexpr int fraction_bits = 10;

  /// Goes through the cache lines of a Region in order.
  struct Cursor {
    explicit Cursor(const Region& region = {})
        : run_start(reinterpret_cast<std::intptr_t>(region.first)),
          run_bytes(run_start % cache_line_bytes + region.run_bytes),
          stride(region.stride),
          cache_lines(region.runs * plans::ceil_divide(run_bytes, cache_line_bytes)) {
      run_start -= run_start % cache_line_bytes;
    }

    [[gnu::always_inline]] void fetch(std::int64_t count) {
      if (cache_lines <= 0) return;
      cache_lines -= count;
      std::int64_t at = offset;
      for (; count > 0; --count) {
        __builtin_prefetch(std::bit_cast<const void*>(run_start + at), 0, 2);
        at += cache_line_bytes;
        if (at < run_bytes) continue;
        at = 0;
        run_start += stride;
      }
      offset = at;
    }

    /// The start of the current run, rounded down to a cache line.
    std::intptr_t run_start;
    std::int64_t run_bytes;
    std::int64_t stride;
    /// How many are left to prefetch.
    std::int64_t cache_lines;
    /// The bytes of the current run that have been prefetched.
    std::int64_t offset = 0;
  };

  Cursor source_;
  Cursor target_;
  /// The cache lines in the larger of the two regions.
  std::int64_t cache_lines_ = 0;
  /// Cache lines for each unit of work, in fixed point with `fraction_bits`.
  std::int64_t rate_ = 0;
  std::int64_t worked_ = 0;
  std::int64_t fetched_ = 0;
};

struct CallLog;

/// What the loops around a kernel tell it, mostly on how to treat data that is not in the caches.
struct Hints {
  /// Null if there is nothing to prefetch.
  Prefetcher* prefetcher = nullptr;
  /// Whether non-temporal stores are allowed. They bypass the caches, which pays if the target
  /// would be evicted before it is read.
  bool non_temporal = false;
  /// If this is set, kernels do not run, and their calls are only entered in it.
  CallLog* log = nullptr;
};

}  // namespace stagefft::cpu

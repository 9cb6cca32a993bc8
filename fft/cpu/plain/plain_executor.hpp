#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <hwy/cache_control.h>

#include "fft/backend.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/base/workspace.hpp"
#include "fft/cpu/plain/call_list.hpp"
#include "fft/cpu/plain/chunks.hpp"
#include "fft/cpu/plain/sweep_sequence.hpp"

namespace stagefft::cpu {

/// Runs a plain transform, one chunk at a time.
template <class Real>
class PlainExecutor final : public Executor {
 public:
  PlainExecutor(const plans::Transform& transform, int most_threads)
      : chunks_(transform, best_kernels<Real>().front().lanes, most_threads),
        full_(chunks_.full, chunks_.inner_threads, chunks_.is_uncached),
        last_(chunks_.last ? std::make_unique<SweepSequence<Real>>(
                                 *chunks_.last, chunks_.inner_threads, chunks_.is_uncached)
                           : nullptr),
        in_place_(chunks_.threads * scratch_elements(true)),
        out_of_place_(chunks_.threads * scratch_elements(false)),
        per_thread_{scratch_elements(false), scratch_elements(true)},
        calls_(plans::volume(chunks_.loops) == 1 ? CallList<Real>::of(transform, full_)
                                                 : std::nullopt) {}

  void execute(const Execution& execution) const override {
    const Arrays<Real> arrays{static_cast<const Real*>(execution.in),
                              static_cast<Real*>(execution.out)};
    calls_ ? calls_->run(arrays) : run_chunks(arrays, execution.options.workspace);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return in_place_.bytes(); }

  [[nodiscard]] std::string describe() const override { return full_.describe(chunks_.threads); }

 private:
  [[gnu::noinline]] void run_chunks(Arrays<Real> arrays, std::span<std::byte> given) const {
    const bool in_place = arrays.in == arrays.out;
    const std::int64_t pitch = 2 * per_thread_[in_place ? 1 : 0];
    // In place, the output is already in cache when it is written, so non-temporal stores would not
    // help.
    const bool non_temporal = chunks_.non_temporal && !in_place &&
                              reinterpret_cast<std::uintptr_t>(arrays.out) % cache_line_bytes == 0;
    const std::int64_t bytes = chunks_.prefetched_bytes;
    const auto regions = [&](std::int64_t chunk) {
      const Arrays<Real> next = arrays.at(chunks_.loops, chunk);
      return Regions{{next.in, bytes},
                     in_place || non_temporal ? Region{} : Region{next.out, bytes}};
    };
    const Workspace<Real>& workspace = in_place ? in_place_ : out_of_place_;
    workspace.with_memory(given, [&](Real* scratch) {
      const auto run = [&](std::int64_t chunk, int thread, Hints hints) {
        sequence(chunk).run(arrays.at(chunks_.loops, chunk), scratch + (thread * pitch), hints);
      };
      parallel_for(plans::volume(chunks_.loops), chunks_.threads, bytes > 0,
                   {nullptr, non_temporal}, regions, run);
    });
    if (non_temporal) hwy::FlushStream();  // for the calling thread; workers fence their own stores
  }

  [[nodiscard]] const SweepSequence<Real>& sequence(std::int64_t chunk) const {
    return last_ && (chunk + 1) % chunks_.loops.front().size == 0 ? *last_ : full_;
  }

  /// The scratch memory of each thread that takes chunks. In place never needs less than out of
  /// place.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const {
    return std::max(full_.scratch_elements(in_place),
                    last_ ? last_->scratch_elements(in_place) : 0);
  }

  Chunks chunks_;
  SweepSequence<Real> full_;
  std::unique_ptr<const SweepSequence<Real>> last_;
  Workspace<Real> in_place_;
  Workspace<Real> out_of_place_;
  /// The values of `scratch_elements` out of place and in place.
  std::array<std::int64_t, 2> per_thread_;
  std::optional<CallList<Real>> calls_;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <hwy/cache_control.h>

#include "fft/backend.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/base/workspace.hpp"
#include "fft/cpu/plain/chunks.hpp"
#include "fft/cpu/plain/sweep_sequence.hpp"

namespace stagefft::cpu {

/// Runs a batch a group at a time.
template <class Real>
class GroupExecutor final : public Executor {
 public:
  GroupExecutor(const plans::Transform& transform, int most_threads)
      : groups_(transform, best_kernels<Real>().front().lanes, most_threads),
        full_(groups_.full, groups_.inner_threads),
        ragged_(groups_.ragged
                    ? std::optional(Program<Real>(*groups_.ragged, groups_.inner_threads))
                    : std::nullopt),
        in_place_(groups_.threads * scratch_elements(true)),
        out_of_place_(groups_.threads * scratch_elements(false)),
        shares_{scratch_elements(false), scratch_elements(true)} {}

  void execute(const Execution& execution) const override {
    const Arrays<Real> arrays{static_cast<const Real*>(execution.in),
                              static_cast<Real*>(execution.out)};
    const bool in_place = arrays.in == arrays.out;
    const std::int64_t share = shares_[in_place ? 1 : 0];
    // In place, the output is in the cache by the time it is written.
    const bool streams = groups_.streams && !in_place &&
                         reinterpret_cast<std::uintptr_t>(arrays.out) % tile_alignment == 0;
    const std::int64_t bytes = groups_.prefetched_bytes;
    const auto aim = [&](Ahead& ahead, std::int64_t group) {
      const Arrays<Real> next = arrays.at(groups_.loops, group);
      ahead.aim({next.in, bytes}, in_place || streams ? Region{} : Region{next.out, bytes});
    };
    (in_place ? in_place_ : out_of_place_).lend(execution.options.workspace, [&](Real* scratch) {
      parallel_for(plans::volume(groups_.loops), groups_.threads, bytes > 0, nullptr, aim,
                   [&](std::int64_t group, int thread, Ahead* ahead) {
                     program(group).run(arrays.at(groups_.loops, group),
                                        scratch + (2 * thread * share), {ahead, streams});
                   });
    });
    if (streams) hwy::FlushStream();  // a team's threads have each done so
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return in_place_.bytes(); }

  [[nodiscard]] std::string describe() const override { return full_.describe(groups_.threads); }

 private:
  [[nodiscard]] const Program<Real>& program(std::int64_t group) const {
    return ragged_ && (group + 1) % groups_.loops.front().size == 0 ? *ragged_ : full_;
  }

  /// For each thread that takes groups. In place never needs fewer.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const {
    return std::max(full_.scratch_elements(in_place),
                    ragged_ ? ragged_->scratch_elements(in_place) : 0);
  }

  Groups groups_;
  Program<Real> full_;
  std::optional<Program<Real>> ragged_;
  Workspace<Real> in_place_;
  Workspace<Real> out_of_place_;
  /// `scratch_elements` out of place, and in place.
  std::array<std::int64_t, 2> shares_;
};

}  // namespace stagefft::cpu

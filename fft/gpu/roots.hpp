// Computes the tables of roots of unity that fft/kernels/twiddles.cuh reads.
#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <vector>

#include <stagefft/precision.hpp>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// The roots for some stages, which follow DFTs of `done` points along the same axis. For each
/// stage, of radix r and with DFTs of n points after it, and for each 0 < j < r, it has a row of
/// W(n)^(j·f) for f < done.
struct RootTable {
  Precision precision = Precision::fp32;
  std::int64_t done = 1;
  std::vector<int> radices{};

  /// Whether each root is the product of a coarse entry and a fine one, because a table of all of
  /// them would not stay in L1.
  [[nodiscard]] bool two_level() const { return done > 512; }
  /// Each entry is computed in long double and rounded once.
  [[nodiscard]] std::vector<std::byte> contents() const;

  auto operator<=>(const RootTable&) const = default;
};

/// The table that a step reads, if any.
std::optional<RootTable> root_table(Precision precision, const plans::ScheduledPass& pass,
                                    const plans::Step& step);

/// The table that a pass's real fix-up reads, if it has one.
std::optional<RootTable> fix_up_table(Precision precision, const plans::Pass& pass);

}  // namespace stagefft::gpu

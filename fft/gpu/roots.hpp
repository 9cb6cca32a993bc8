// Computes the tables of roots of unity that fft/kernels/twiddles.cuh reads.
#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <vector>

#include <stagefft/precision.hpp>

#include "plans/passes/tile_layout.hpp"

namespace stagefft::gpu {

/// The roots for `stages` stages that follow `done` others on the same axis: W(2^(done+s+1))^f for
/// each stage s and each f < 2^done.
struct RootTable {
  Precision precision = Precision::fp32;
  int done = 0;
  int stages = 0;

  /// Whether each root is the product of a coarse entry and a fine one, because a table of all of
  /// them would not stay in L1.
  [[nodiscard]] bool two_level() const { return done > 9; }
  /// Each entry is computed in long double and rounded once.
  [[nodiscard]] std::vector<std::byte> contents() const;

  auto operator<=>(const RootTable&) const = default;
};

/// The table that a step reads, if any.
std::optional<RootTable> root_table(Precision precision, const plans::Addressing& addressing,
                                    const plans::Step& step);

/// The table that a pass's real fix-up reads, if it has one.
std::optional<RootTable> fix_up_table(Precision precision, const plans::Pass& pass);

}  // namespace stagefft::gpu

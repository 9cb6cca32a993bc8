#pragma once

#include <compare>
#include <vector>

namespace stagefft::plans {

/// The free choices for one pass. Everything else about its kernel follows from them and from the
/// strides.
struct Tiling {
  /// Radix-2 stages: each line has 2^stages points.
  int stages = 0;
  /// A tile has 2^line_bits lines.
  int line_bits = 0;
  /// A thread holds 2^register_bits points.
  int register_bits = 0;
  /// The blocks that should fit on a multiprocessor, which caps the registers of a thread.
  int resident_blocks = 1;
  /// Spend exchanges so that warps touch whole cache lines, and not only whole sectors.
  bool whole_cache_lines = false;

  [[nodiscard]] int tile_bits() const { return stages + line_bits; }
  [[nodiscard]] int thread_bits() const { return tile_bits() - register_bits; }
  [[nodiscard]] int threads() const { return 1 << thread_bits(); }
  /// The fewest steps that hold the stages in registers.
  [[nodiscard]] int steps() const {
    return stages == 0 ? 1 : (stages + register_bits - 1) / register_bits;
  }

  auto operator<=>(const Tiling&) const = default;
};

/// A way to run a transform: its passes, low stages first.
using Recipe = std::vector<Tiling>;

}  // namespace stagefft::plans

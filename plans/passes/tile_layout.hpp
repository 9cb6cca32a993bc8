// Decides where each point of a tile is during each step: in which register, thread and block.
//
// A point's position in its tile is a mixed-radix number, whose digits are the *tile digits*. Digit
// s belongs to stage s, and has that stage's prime radix. The digits after those are the bits of
// the line's number within the tile. A step's layout says which tile digits make up the numbers of
// the register, the thread and the block. docs/design.md has a worked example.
#pragma once

#include <vector>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// By their numbers.
using TileDigits = std::vector<int>;

/// Stages that each thread runs in its registers, between two exchanges.
struct Step {
  int first_stage = 0;
  int stages = 0;
  /// The digits of a register's number, lowest first. They start with the step's stages.
  TileDigits registers{};
  /// The digits of a thread's number. If they have more values than there are threads, the block
  /// takes them in several rounds.
  TileDigits threads{};
  /// The digits of a block's rank in its cluster.
  TileDigits blocks{};
  /// A point's *slot* in shared memory is the sum of its tile digits times these. The step receives
  /// its points there. The first step has the second one's.
  std::vector<int> slot_weights{};

  bool operator==(const Step&) const = default;
};

struct TileLayout {
  /// Of each tile digit.
  std::vector<int> radices{};
  /// The first step loads the tile and the last one stores it.
  std::vector<Step> steps{};
  /// Zero for a single step, unless the real fix-up or an OverlapAdd needs some.
  int shared_bytes = 0;

  bool operator==(const TileLayout&) const = default;
};

/// A layout whose global accesses are coalesced. It has no slots yet.
TileLayout arrange(const Pass& pass);
/// The same with slots, which have few bank conflicts.
TileLayout lay_out(const Pass& pass);

/// The same steps in the opposite order, with the stages numbered from the other end. A convolution
/// runs these after its product; see fft/kernels/convolution.cuh.
TileLayout reversed_steps(const TileLayout& layout, int stages, int point_bytes);

/// How many neighbouring points of a line one block has on a side, if the pass has this tiling.
/// Only its radices up to a cluster's trade matter. A pass that convolves reads its filter as if
/// that were the output, and stores as it has loaded.
std::int64_t block_run(const Pass& pass, const Tiling& tiling, Side side);

/// False if a cluster's blocks would divide the tile by a digit that the lanes need to coalesce.
bool can_coalesce(const Pass& pass);

}  // namespace stagefft::plans

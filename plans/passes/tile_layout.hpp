// Decides where each point of a tile is during each step: in which register, thread and block.
//
// A point's position in its tile is a number, whose bits are the *tile bits*. Bit s belongs to
// stage s, and the bits from `stages` up are the line's number within the tile. A step's layout
// says which tile bits make up the numbers of the register, the thread and the block.
// docs/design.md has a worked example.
#pragma once

#include <vector>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Tile bits, by their numbers.
using Bits = std::vector<int>;

/// Stages that each thread runs in its registers, between two exchanges.
struct Step {
  int first_stage = 0;
  int stages = 0;
  /// The tile bits of a register's number, lowest first. They start with the step's stages.
  Bits registers{};
  /// The tile bits of a thread's number. The first five pick the lane.
  Bits threads{};
  /// The tile bits of a block's rank in its cluster.
  Bits blocks{};
};

struct TileLayout {
  /// The first step loads the tile and the last one stores it.
  std::vector<Step> steps{};
  /// A point's *slot* in shared memory is the sum of these over its tile bits that are set.
  std::vector<int> slot_weights{};
  /// Zero for a single step, unless the real fix-up needs an exchange.
  int shared_bytes = 0;
};

/// A layout whose global accesses are coalesced and whose shared ones have no bank conflicts.
TileLayout lay_out(const Pass& pass);

/// The same steps in the opposite order, with the stages numbered from the other end. A convolution
/// runs these after its product; see fft/kernels/convolution.cuh.
TileLayout reversed_steps(const TileLayout& layout, int stages);

/// False if a cluster's blocks would divide the tile by a bit that the lanes need to coalesce.
bool can_coalesce(const Pass& pass);

}  // namespace stagefft::plans

#pragma once

#include <cstdint>
#include <span>

namespace stagefft::emulator {

/// One thread's access to memory.
struct Touch {
  std::uintptr_t address = 0;
  unsigned bytes = 0;
};

/// What the memory system would have to do for the accesses seen so far.
struct Traffic {
  /// Groups of threads that shared memory serves at once, and the extra turns that they need.
  std::int64_t shared_requests = 0;
  std::int64_t bank_conflicts = 0;
  /// Of global memory: the bytes that warps asked for, and those of the sectors they touched.
  std::int64_t requested_bytes = 0;
  std::int64_t sector_bytes = 0;
  /// The global addresses touched lie in [lowest, highest).
  std::uintptr_t lowest = UINTPTR_MAX;
  std::uintptr_t highest = 0;

  // Each takes one instruction of one warp, in the order of its lanes.
  void add_shared(std::span<const Touch> lanes);
  void add_global(std::span<const Touch> lanes);
};

}  // namespace stagefft::emulator

#pragma once

#include <cstdint>
#include <vector>

#include "tests/emulator/headers/hardware.hpp"
#include "tests/emulator/traffic.hpp"

namespace stagefft::emulator {

struct Grid {
  Entry entry = nullptr;
  const void* arguments = nullptr;
  unsigned threads = 0;
  unsigned shared_bytes = 0;
  /// The blocks to run, in the order in which they start.
  std::vector<unsigned> blocks{};
};

/// Runs each thread on a fiber, and adds to `traffic` unless it is null. Throws std::logic_error
/// for what would be undefined on a GPU: a race or a stray access in shared memory, a misaligned
/// address, or a barrier that some thread never reaches.
void run(const Grid& grid, Traffic* traffic);

}  // namespace stagefft::emulator

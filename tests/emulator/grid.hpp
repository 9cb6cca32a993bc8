#pragma once

#include <vector>

#include "fft/gpu/kernel.hpp"
#include "tests/emulator/headers/hardware.hpp"
#include "tests/emulator/traffic.hpp"

namespace stagefft::emulator {

struct Grid {
  Entry entry = nullptr;
  void** parameters = nullptr;
  gpu::BlockShape shape{};
  /// The clusters to run, in the order in which they start. A lone block counts as a cluster.
  std::vector<unsigned> clusters{};
  unsigned resident_clusters = 1;
};

/// Runs each thread on a fiber, and adds to `traffic` unless it is null. Throws std::logic_error
/// for what would go wrong on a GPU: a race or a stray access in shared memory, a misaligned
/// address, or a wait that never ends.
void run(const Grid& grid, Traffic* traffic);

}  // namespace stagefft::emulator

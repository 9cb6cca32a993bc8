#include "plans/cost.hpp"

#include <algorithm>

#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// Bounds the padding that avoids bank conflicts.
constexpr int padding_bytes = 2048;
/// The driver takes this much shared memory for each block.
constexpr int reserved_bytes = 1024;

int registers_needed(const Tiling& tiling, int element_bytes) {
  const int data = (element_bytes / 4) << tiling.register_bits;
  return std::max(data + (data / 2) + 32, 48);
}

/// The bytes that a tile touches in one piece.
double run_bytes(const Tiling& tiling, FastLines fast, int element_bytes) {
  const int lines = std::max(tiling.line_bits - fast.first, 0);
  return static_cast<double>(element_bytes *
                             two_to(fast.count <= lines ? fast.count + tiling.stages : lines));
}

double memory_cost(double run) { return 0.5 * (1 + (4 / run) + (640 / (run * run))); }

}  // namespace

int blocks_that_fit(const Tiling& tiling, const Traversal& /*traversal*/, int element_bytes,
                    const DeviceLimits& device) {
  const int registers = registers_needed(tiling, element_bytes);
  const int shared_bytes = (element_bytes << tiling.tile_bits()) + padding_bytes;
  if (registers > max_registers_per_thread || shared_bytes > device.shared_bytes_per_block)
    return 0;
  return std::min({registers_per_multiprocessor / (registers * tiling.threads()),
                   device.shared_bytes_per_multiprocessor / (shared_bytes + reserved_bytes),
                   device.threads_per_multiprocessor / tiling.threads(),
                   device.blocks_per_multiprocessor});
}

double estimate_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  const double memory = memory_cost(run_bytes(tiling, traversal.load, element_bytes)) +
                        memory_cost(run_bytes(tiling, traversal.store, element_bytes));
  const double work = (0.02 * tiling.stages) + (0.06 * tiling.steps()) +
                      (0.4 / static_cast<double>(two_to(tiling.register_bits)));
  const double blocks = std::min(tiling.resident_blocks, 8);
  return memory + (0.8 * work / (blocks * blocks)) + (tiling.whole_cache_lines ? 0.001 : 0);
}

}  // namespace stagefft::plans

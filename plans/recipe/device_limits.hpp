#pragma once

#include <cstdint>

#include "plans/base/powers.hpp"

namespace stagefft::plans {

/// All that the planner knows about a GPU, so any GPU can be planned for anywhere.
struct DeviceLimits {
  /// Compute capability: 90 for sm_90.
  int architecture = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
  int shared_bytes_per_multiprocessor = 0;
  /// With the opt-in to large blocks.
  int shared_bytes_per_block = 0;
  std::int64_t l2_bytes = 0;
  /// 1 on a GPU without clusters.
  int blocks_per_cluster = 1;

  bool operator==(const DeviceLimits&) const = default;
};

// The same on every supported GPU.
inline constexpr int warp_threads = 32;
inline constexpr int max_block_threads = 1024;
inline constexpr int registers_per_multiprocessor = 65536;

inline constexpr int sector_bytes = 32;
inline constexpr int cache_line_bytes = 128;
/// 32 banks of 4 bytes.
inline constexpr int bank_row_bytes = 128;

/// Rounds a size up.
constexpr std::int64_t round_to_cache_lines(std::int64_t bytes) {
  return ceil_divide(bytes, cache_line_bytes) * cache_line_bytes;
}

}  // namespace stagefft::plans

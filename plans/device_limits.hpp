#pragma once

#include <cstdint>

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
};

// The same on every supported GPU.
inline constexpr int lane_bits = 5;
inline constexpr int max_thread_bits = 10;
inline constexpr int registers_per_multiprocessor = 65536;

inline constexpr int sector_bytes = 32;
/// 32 banks of 4 bytes; also the size of a cache line.
inline constexpr int bank_row_bytes = 128;

inline constexpr DeviceLimits h100{.architecture = 90,
                                   .multiprocessors = 132,
                                   .threads_per_multiprocessor = 2048,
                                   .blocks_per_multiprocessor = 32,
                                   .shared_bytes_per_multiprocessor = 228 * 1024,
                                   .shared_bytes_per_block = 227 * 1024,
                                   .l2_bytes = 50 << 20,
                                   .blocks_per_cluster = 8};

}  // namespace stagefft::plans

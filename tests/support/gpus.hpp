// GPUs to plan for, from CUDA's table of compute capabilities.
#pragma once

#include <array>

#include "plans/recipe/device_limits.hpp"

namespace stagefft::test {

// Architecture; multiprocessors; the threads, blocks and shared bytes of one; the shared bytes of a
// block; L2; and the blocks of a cluster.
inline constexpr plans::DeviceLimits t4{75, 40, 1024, 16, 64 << 10, 64 << 10, 4 << 20, 1};
inline constexpr plans::DeviceLimits a100{80, 108, 2048, 32, 164 << 10, 163 << 10, 40 << 20, 1};
inline constexpr plans::DeviceLimits rtx4090{89, 128, 1536, 24, 100 << 10, 99 << 10, 72 << 20, 1};
inline constexpr plans::DeviceLimits h100{90, 132, 2048, 32, 228 << 10, 227 << 10, 50 << 20, 16};
inline constexpr plans::DeviceLimits b200{100, 148, 2048, 32, 228 << 10, 227 << 10, 126 << 20, 16};
inline constexpr plans::DeviceLimits rtx5090{120, 170, 1536, 24, 100 << 10, 99 << 10, 96 << 20, 16};
inline constexpr std::array every_gpu = {t4, a100, rtx4090, h100, b200, rtx5090};

/// Small enough that short transforms need several passes, and join them.
inline constexpr plans::DeviceLimits toy{75, 2, 1024, 16, 24 << 10, 6 << 10, 256 << 10, 1};

}  // namespace stagefft::test

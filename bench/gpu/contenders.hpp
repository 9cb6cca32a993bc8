// The contenders for a plain transform on a GPU.

#pragma once

#include <cstddef>

#include "bench/common/contender.hpp"
#include "bench/common/task.hpp"
#include "bench/gpu/gpu.hpp"

namespace stagefft::bench {

/// The library's default plan, with its default workspace.
Contender plan_stagefft(const Gpu& gpu, const Task& task);

/// The library with the low stages in shared memory, and then one launch for each high stage.
Contender plan_textbook(const Gpu& gpu, const Task& task);

Contender plan_cufft(const Gpu& gpu, const Task& task);

/// A transpose, cuFFT on rows, and a transpose back. The task must be the columns of a complex fp32
/// matrix whose sides are powers of two, out of place.
Contender plan_transposed(const Gpu& gpu, const Task& task);

/// A plain copy, which shows how long it takes to move the data once.
Contender device_copy(const Gpu& gpu, std::size_t bytes);

}  // namespace stagefft::bench

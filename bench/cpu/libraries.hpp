// The CPU libraries that the benchmark times beside this one, each on one thread.

#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "bench/common/task.hpp"

namespace stagefft::bench {

/// Runs one transform, out of place, on the arrays that it was planned for. A complex-to-real
/// transform may overwrite its input.
using BoundPlan = std::function<void()>;

/// Plans with FFTW_MEASURE, which overwrites both arrays.
BoundPlan plan_fftw(const Task& task, void* in, void* out);
/// Returns FFTW's version, and the vector instructions that it was built for.
std::string fftw_build();
/// Loads and saves FFTW's plans in PREFIX.fp32 and PREFIX.fp64, unless the prefix is empty.
void keep_fftw_wisdom(const std::filesystem::path& prefix);

// These exist only if STAGEFFT_MKL is 1.
BoundPlan plan_mkl(const Task& task, void* in, void* out);
std::string mkl_build();

}  // namespace stagefft::bench

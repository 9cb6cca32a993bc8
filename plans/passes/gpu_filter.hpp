// Says where a convolution's kernel finds each factor of its filter.
#pragma once

#include <cstdint>

#include "plans/passes/gpu_problem.hpp"

namespace stagefft::plans {

/// Fills in GpuProblem::filter. The problem must already take real data in pairs.
void add_filter(GpuProblem& problem, const Filtering& filtering);

/// Of the spectra that the library makes for the problem. Zero if it makes none.
std::int64_t spectra_bytes(const GpuProblem& problem);

}  // namespace stagefft::plans

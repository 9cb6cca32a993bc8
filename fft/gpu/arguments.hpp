#pragma once

#include "fft/gpu/runtime.hpp"
#include "fft/kernels/arguments.cuh"
#include "plans/schedule.hpp"

namespace stagefft::gpu {

using Arguments = kernels::PassArguments<kernels::max_rank>;

/// Everything but `in` and `out`. It loads the pass's tables.
Arguments make_arguments(const plans::Pass& pass, const plans::Transform& transform,
                         const Runtime& runtime);

}  // namespace stagefft::gpu

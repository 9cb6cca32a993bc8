// Finds a recipe by timing candidates on the device, for Effort::measure.
#pragma once

#include "fft/gpu/runtime.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::gpu {

/// The fastest recipe that a search finds on this device. It times a sample of the batch in arrays
/// of its own, and never picks a kernel that spills over one that does not.
plans::Recipe tune(const Runtime& runtime, const plans::GpuProblem& problem,
                   const PlanOptions& options);

}  // namespace stagefft::gpu

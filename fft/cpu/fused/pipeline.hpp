#pragma once

#include <memory>

#include "fft/backend.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// Runs a transform that is not plain, a group at a time: gathers it into scratch memory with the
/// input's work, transforms it there, and scatters it with the output's. There must be no
/// Function.
std::unique_ptr<const Executor> plan_pipeline(const Backend& backend,
                                              const plans::Transform& transform, int most_threads);

}  // namespace stagefft::cpu

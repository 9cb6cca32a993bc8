// A plan made of a back end's plans, for the lengths that it cannot run directly; see
// plans/problem/lowering.hpp and parts.hpp.
#pragma once

#include <memory>

#include "fft/backend.hpp"

namespace stagefft {

/// As Backend::plan, for a transform of any lengths. The back end must outlive the result.
std::unique_ptr<const Executor> plan_any_length(const Backend& backend,
                                                const plans::Transform& transform,
                                                const PlanOptions& options);

}  // namespace stagefft

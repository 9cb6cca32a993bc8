#pragma once

#include <cstdint>
#include <memory>

#include "fft/backend.hpp"

namespace stagefft {

/// As `plan_any_length`, for an input and an output that are on the host. Its executions are
/// complete on return.
std::unique_ptr<const Executor> plan_streaming(const Backend& backend,
                                               const plans::Transform& transform,
                                               const PlanOptions& options,
                                               std::int64_t chunk_bytes);

}  // namespace stagefft

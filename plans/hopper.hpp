#pragma once

#include <optional>

#include "plans/embedded.hpp"
#include "plans/tuning_table.hpp"

namespace stagefft::plans {

/// Just plans/hopper.tuning.
std::span<const EmbeddedFile> hopper_files();

/// The entry of plans/hopper.tuning for this class of transform, if there is one.
std::optional<TuningEntry> hopper_entry(const Transform& transform);

}  // namespace stagefft::plans

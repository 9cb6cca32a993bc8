#pragma once

#include <optional>

#include "plans/base/embedded.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft::plans {

/// Just plans/tuning/hopper.tuning.
std::span<const EmbeddedFile> hopper_files();

/// The entry of plans/tuning/hopper.tuning for this key's family, if there is one.
std::optional<TuningEntry> hopper_entry(const TuningKey& key);

}  // namespace stagefft::plans

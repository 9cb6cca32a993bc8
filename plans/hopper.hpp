#pragma once

#include "plans/embedded.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"

namespace stagefft::plans {

/// Just plans/hopper.tuning.
std::span<const EmbeddedFile> hopper_files();

/// The entry of plans/hopper.tuning with this precision, arrangement and length, whatever its
/// batch. Null if there is none.
const Recipe* hopper_recipe(const Transform& transform);

}  // namespace stagefft::plans

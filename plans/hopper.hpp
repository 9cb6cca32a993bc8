#pragma once

#include "plans/tiling.hpp"
#include "plans/transform.hpp"

namespace stagefft::plans {

/// The entry of plans/hopper.tuning with this precision, arrangement and length, whatever its
/// batch. Null if there is none.
const Recipe* hopper_recipe(const Transform& transform);

}  // namespace stagefft::plans

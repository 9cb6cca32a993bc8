// The launches that take some data from input to output.
#pragma once

#include <cstdint>

#include "plans/packed.hpp"
#include "plans/schedule.hpp"

namespace stagefft::plans {

/// Bounds a ring, and a chunk of transforms that are smaller than this. It is large enough that a
/// chunk's launches cost little.
inline constexpr std::int64_t workspace_budget = 32 << 20;

/// Makes the legs of one route from a recipe.
class Router {
 public:
  Router(Recipe recipe, const DeviceLimits& device, bool in_place)
      : recipe_(std::move(recipe)), device_(device), in_place_(in_place) {}

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const DeviceLimits& device() const { return device_; }

  /// Whether a leg of all this would need a workspace as large as its points.
  [[nodiscard]] bool needs_chunks(const Packed& packed) const;
  /// If the data is one `chunk` among several and fits in L2, it stays there between its passes.
  [[nodiscard]] Leg leg(const Packed& packed, bool chunk) const;

 private:
  Recipe recipe_;
  const DeviceLimits& device_;
  bool in_place_;
};

}  // namespace stagefft::plans

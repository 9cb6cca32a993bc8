#include "tests/support/schedules.hpp"

#include <algorithm>

#include "plans/planner.hpp"

namespace stagefft::test {

Problem gibibyte_of(plans::Arrangement arrangement, Precision precision, int stages) {
  const std::int64_t length = std::int64_t{1} << stages;
  const std::int64_t count =
      std::max<std::int64_t>((1 << 30) / plans::complex_bytes(precision) / length, 1);
  if (arrangement == plans::Arrangement::rows) return {.shape = {count, length}};
  return {.shape = {length, count}, .axes = {0}};
}

plans::Schedule default_schedule(const Problem& problem, Precision precision,
                                 const plans::DeviceLimits& device, const PlanOptions& options) {
  const plans::Transform transform = plans::validate(problem, precision);
  return plans::make_schedule(transform, plans::choose_recipe(transform, device, options), device);
}

}  // namespace stagefft::test

#include "tests/support/schedules.hpp"

#include <algorithm>

#include "plans/problem/lowering.hpp"
#include "plans/search/planner.hpp"

namespace stagefft::test {

Problem gibibyte_of(plans::Arrangement arrangement, Precision precision, int stages) {
  const std::int64_t length = std::int64_t{1} << stages;
  const std::int64_t count =
      std::max<std::int64_t>((1 << 30) / plans::complex_bytes(precision) / length, 1);
  if (arrangement == plans::Arrangement::rows) return {.shape = {count, length}};
  return {.shape = {length, count}, .axes = {0}};
}

Problem gibibyte_of(Kind kind, int rank, Precision precision, int stages) {
  const std::int64_t bytes = plans::complex_bytes(precision) / (kind == Kind::complex ? 1 : 2);
  Problem problem{.shape = {std::max<std::int64_t>(((1 << 30) / bytes) >> (rank * stages), 1)}};
  for (int axis = 1; axis <= rank; ++axis) {
    problem.shape.push_back(std::int64_t{1} << stages);
    problem.axes.push_back(axis);
  }
  return directed(problem, kind);
}

plans::Schedule default_schedule(const Problem& problem, Precision precision,
                                 const plans::DeviceLimits& device, const PlanOptions& options,
                                 Kind kind) {
  return default_schedule(plans::validate(problem, precision, kind), device, options);
}

plans::Schedule default_schedule(const plans::Transform& transform,
                                 const plans::DeviceLimits& device, const PlanOptions& options) {
  const plans::GpuProblem problem =
      plans::make_gpu_problem(plans::lower(transform, plans::largest_radix));
  return plans::make_schedule(problem, plans::choose_recipe(problem, device, options), device);
}

plans::Transform gibibyte_through(ElementType type, int stages, bool convolved) {
  static const std::vector<float> taps(1);
  return plans::validate({.shape = {((1 << 30) / plans::bytes_of(type)) >> stages, 1 << stages}},
                         {type, type}, {convolved ? Operation(Convolve{taps}) : Fft{}});
}

}  // namespace stagefft::test

#include "tests/support/schedules.hpp"

#include <algorithm>

#include "plans/problem/lowering.hpp"
#include "plans/search/planner.hpp"
#include "plans/search/tilings.hpp"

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
  return plans::validate(
      {.shape = {((1 << 30) / plans::bytes_of(type)) >> stages, 1 << stages}}, {type, type},
      {convolved ? Operation(Convolve{{taps.data(), {1 << stages}, {0}}}) : Fft{}});
}

std::pair<Problem, plans::Tiling> random_cluster(
    std::mt19937& random, const std::function<plans::GpuProblem(const Problem&)>& on_gpu,
    const plans::DeviceLimits& device) {
  constexpr std::array<std::int64_t, 8> factors = {2, 2, 4, 4, 3, 3, 5, 7};
  for (;;) {
    const bool binary = random() % 2 == 0;
    Problem problem{.shape = std::vector<std::int64_t>(2 + (random() % 3), 2)};
    problem.shape.front() = 3;
    for (int axis = 1; axis < std::ssize(problem.shape); ++axis) problem.axes.push_back(axis);
    for (std::int64_t points = plans::two_to(static_cast<int>(problem.axes.size()));
         points < 6000;) {
      const std::int64_t factor = factors.at(random() % (binary ? 4 : 8));
      problem.shape.at(1 + (random() % problem.axes.size())) *= factor;
      points *= factor;
    }
    const plans::GpuProblem drawn = on_gpu(problem);
    const plans::Recipe whole{{{.radices = {static_cast<int>(drawn.points())}}}};
    std::vector<plans::Tiling> tilings =
        plans::list_tilings(plans::make_chain(drawn, whole, device).passes.front(), device);
    std::erase_if(
        tilings, [](const plans::Tiling& each) { return each.cluster == 1 || each.line_bits > 2; });
    if (!tilings.empty()) return {problem, tilings.at(random() % tilings.size())};
  }
}

}  // namespace stagefft::test

// For tests that pick a recipe themselves.
#pragma once

#include <functional>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "fft/gpu/runtime.hpp"
#include "plans/problem/validate.hpp"
#include "plans/schedule/schedule.hpp"
#include "plans/tuning/entry_text.hpp"
#include "tests/support/check.hpp"
#include "tests/support/gpus.hpp"

namespace stagefft::test {

/// Rows, or columns of a row-major matrix, with 1 GiB of data where the length allows.
Problem gibibyte_of(plans::Arrangement arrangement, Precision precision, int stages);

/// Dense, with 2^stages points along each of `rank` axes, and 1 GiB of real or complex points where
/// that allows.
Problem gibibyte_of(Kind kind, int rank, Precision precision, int stages);

inline plans::GpuProblem gpu_problem(const Problem& problem, Precision precision,
                                     Kind kind = Kind::complex) {
  return plans::make_gpu_problem(plans::validate(problem, precision, kind));
}

plans::Schedule default_schedule(const Problem& problem, Precision precision,
                                 const plans::DeviceLimits& device, const PlanOptions& options = {},
                                 Kind kind = Kind::complex);

/// Of the first transform that this one is lowered to.
plans::Schedule default_schedule(const plans::Transform& transform,
                                 const plans::DeviceLimits& device,
                                 const PlanOptions& options = {});

/// 1 GiB of rows of this type, computed in fp32: transformed, or convolved with one filter.
plans::Transform gibibyte_through(ElementType type, int stages, bool convolved);

/// Draws three small transforms along up to three axes, and one of the tilings that the planner
/// lists for them as a single pass on a cluster. `on_gpu` says what kind of transform they are.
std::pair<Problem, plans::Tiling> random_cluster(
    std::mt19937& random, const std::function<plans::GpuProblem(const Problem&)>& on_gpu,
    const plans::DeviceLimits& device);

/// Of a GPU, real or emulated.
inline const gpu::Runtime& runtime_of(const Device& device) {
  return dynamic_cast<const gpu::Runtime&>(device.backend());
}

template <class Real>
Solver<Real> solver_for(const Device& device, const plans::Schedule& schedule) {
  return {schedule.transform().kind,
          [executor = std::shared_ptr(runtime_of(device).load({schedule}))](
              const void* in, void* out) { executor->execute({in, out}); }};
}

/// `recipe` is written as in a tuning file.
inline plans::Schedule schedule_for(const plans::GpuProblem& problem, std::string_view recipe,
                                    const plans::DeviceLimits& device) {
  return plans::make_schedule(problem, plans::parse_recipe(recipe, problem), device);
}

template <class Real>
plans::Schedule schedule_for(const Device& device, const Problem& problem, std::string_view recipe,
                             Kind kind = Kind::complex) {
  return schedule_for(gpu_problem(problem, precision_of<Real>, kind), recipe,
                      runtime_of(device).limits());
}

/// Expects a schedule to match FFTW on each of its variants.
template <class Real>
void check_schedule(const Device& device, const Problem& problem, const plans::Schedule& schedule) {
  SCOPED_TRACE(plans::to_text(schedule.recipe));
  const Solver<Real> solver = solver_for<Real>(device, schedule);
  EXPECT_TRUE(matches_fftw(device, problem, Placement::out_of_place, solver));
  if (!schedule.in_place.empty()) {
    EXPECT_TRUE(matches_fftw(device, problem, Placement::in_place, solver));
  }
  if (!schedule.misaligned.empty()) {
    EXPECT_TRUE(matches_fftw(device, problem, Placement::misaligned, solver));
  }
}

}  // namespace stagefft::test

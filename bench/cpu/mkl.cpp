// Linters read this file even where MKL is absent.
#if __has_include(<mkl_dfti.h>)

#include <mkl_dfti.h>
#include <mkl_service.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

#include "bench/cpu/libraries.hpp"
#include "reference/layout.hpp"

namespace stagefft::bench {
namespace {

void check(MKL_LONG status) {
  if (status != 0) throw std::runtime_error(std::string("MKL: ") + DftiErrorMessage(status));
}

}  // namespace

BoundPlan plan_mkl(const Task& task, void* in, void* out) {
  const Problem& problem = task.problem;
  const auto input = reference::Layout::input(problem, task.kind);
  const auto output = reference::Layout::output(problem, task.kind);
  std::vector<MKL_LONG> lengths;
  std::vector<MKL_LONG> in_strides{0};  // an offset comes first
  std::vector<MKL_LONG> out_strides{0};
  std::size_t batch = 0;
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (std::ranges::count(problem.axes, axis) == 0) {
      batch = axis;
      continue;
    }
    lengths.push_back(problem.shape[axis]);
    in_strides.push_back(input.stride(axis));
    out_strides.push_back(output.stride(axis));
  }

  DFTI_DESCRIPTOR_HANDLE handle = nullptr;
  const auto create = [&](auto shape) {
    check(DftiCreateDescriptor(
        &handle, task.precision == Precision::fp32 ? DFTI_SINGLE : DFTI_DOUBLE,
        task.kind == Kind::complex ? DFTI_COMPLEX : DFTI_REAL, std::ssize(lengths), shape));
  };
  lengths.size() == 1 ? create(lengths.front()) : create(lengths.data());
  const std::shared_ptr<DFTI_DESCRIPTOR> plan(
      handle, [](DFTI_DESCRIPTOR_HANDLE finished) { DftiFreeDescriptor(&finished); });
  check(DftiSetValue(handle, DFTI_PLACEMENT, DFTI_NOT_INPLACE));
  if (task.kind != Kind::complex) {
    check(DftiSetValue(handle, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX));
  }
  check(DftiSetValue(handle, DFTI_INPUT_STRIDES, in_strides.data()));
  check(DftiSetValue(handle, DFTI_OUTPUT_STRIDES, out_strides.data()));
  check(DftiSetValue(handle, DFTI_NUMBER_OF_TRANSFORMS, problem.shape[batch]));
  check(DftiSetValue(handle, DFTI_INPUT_DISTANCE, input.stride(batch)));
  check(DftiSetValue(handle, DFTI_OUTPUT_DISTANCE, output.stride(batch)));
  check(DftiCommitDescriptor(handle));
  const auto compute =
      problem.direction == Direction::forward ? DftiComputeForward : DftiComputeBackward;
  return [=] { check(compute(plan.get(), in, out)); };
}

std::string mkl_build() {
  MKLVersion version{};
  mkl_get_version(&version);
  return std::to_string(version.MajorVersion) + "." + std::to_string(version.UpdateVersion) +
         ", for " + version.Processor;
}

}  // namespace stagefft::bench

#endif

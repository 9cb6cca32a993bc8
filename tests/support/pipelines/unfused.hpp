// A pipeline's steps one after another, in the next wider precision. Nothing here comes from the
// library but the types that describe the steps.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/pipelines/pipeline_case.hpp"
#include "tests/support/pipelines/typed_array.hpp"

namespace stagefft::test {

/// One element of the output, before it is rounded to a narrow type.
struct Expected {
  /// In the output array.
  std::int64_t offset;
  std::complex<long double> value;
  /// What the plan's own arithmetic may add. It bounds the root mean square of the errors, each
  /// divided by its allowance, and not any single one.
  double allowance;
};

/// One for each step, and null where it has no array.
using Operands = std::vector<std::unique_ptr<TypedArray>>;

/// Visits the elements that the case compares.
void run_unfused(const PipelineCase& pipeline, const TypedArray& input, const Operands& operands,
                 const std::function<void(const Expected&)>& visit);

/// The CUDA source that does what `run_unfused` does for the step::Function at this position.
std::string function_source(const PipelineCase& pipeline, std::size_t position);

}  // namespace stagefft::test

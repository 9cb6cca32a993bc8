// Runs a PipelineCase on a device, and compares the result with the unfused steps.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "tests/support/pipelines/pipeline_case.hpp"
#include "tests/support/pipelines/typed_array.hpp"
#include "tests/support/pipelines/unfused.hpp"

namespace stagefft::test {

/// A plan from any source. `execute` may return before the work is done.
struct Runnable {
  std::function<void(const void* in, void* out, const ExecuteOptions& options,
                     const void* parameters)>
      execute;
  /// With 0, `execute` is given no workspace.
  std::size_t workspace_bytes = 0;
};

/// The operations' arrays are already filled, and outlive the result.
using Factory = std::function<Runnable(const detail::Signature& signature, const Problem& problem,
                                       const std::vector<Operation>& operations)>;

/// The library's own choice of plan.
Factory library_factory(const Device& device, const PlanOptions& options = {});

/// A case's arrays on a device, filled and between guard zones.
class Trial {
 public:
  Trial(const Device& device, PipelineCase pipeline);

  /// By the library with the case's options, unless there is a factory.
  [[nodiscard]] Runnable plan(const Factory& factory = {}) const;
  /// Puts NaN in the output and the workspace, executes, waits, and gives the `verdict`.
  [[nodiscard]] testing::AssertionResult run(const Runnable& runnable);
  /// Whether the output is right, and nothing but its elements has been written. In place, the
  /// input's elements may be too.
  [[nodiscard]] testing::AssertionResult verdict() const;

  [[nodiscard]] TypedArray& input() { return input_; }
  [[nodiscard]] TypedArray& output() { return output_ ? *output_ : input_; }
  /// Of the step at this position.
  [[nodiscard]] TypedArray& operand(std::size_t position) { return *operands_.at(position); }
  [[nodiscard]] FunctionParameters& parameters() { return pipeline_.parameters; }

 private:
  [[nodiscard]] Operation operation_at(std::size_t position) const;
  /// Whether it stayed within its workspace, which is freed on return.
  [[nodiscard]] testing::AssertionResult execute_guarded(const Runnable& runnable);
  [[nodiscard]] testing::AssertionResult compare(const Snapshot& output) const;

  Device device_;
  PipelineCase pipeline_;
  TypedArray input_;
  /// Empty in place.
  std::optional<TypedArray> output_;
  Operands operands_;
  /// What the plan is made with instead, if the case replaces its arrays.
  Operands stand_ins_;
};

/// The whole check: one Trial, planned and run. An Error counts as a failure.
testing::AssertionResult matches_unfused(const Device& device, const PipelineCase& pipeline,
                                         const Factory& factory = {});

}  // namespace stagefft::test

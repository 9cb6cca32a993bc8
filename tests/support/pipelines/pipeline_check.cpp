#include "tests/support/pipelines/pipeline_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

namespace stagefft::test {
namespace {

using reference::Layout;
using testing::AssertionFailure;
using testing::AssertionResult;

View output_view(const PipelineCase& pipeline) { return {pipeline.out, pipeline.output_layout()}; }

Operand operand_of(TypedArray& memory, const Array& array) {
  Operand operand(reinterpret_cast<const float*>(memory.data()), array.shape, array.strides);
  operand.type = array.type;
  return operand;
}

/// The part of an error that one rounding to the output's type cannot explain.
double excess(Scalar scalar, double actual, long double expected) {
  if (reference::is_integer(scalar)) {
    const auto [least, most] = reference::limits_of(scalar);
    return std::max(std::abs(actual - std::clamp(static_cast<double>(expected), least, most)) - 0.5,
                    0.0);
  }
  if (!reference::is_narrow(scalar) || std::isnan(actual)) {
    return static_cast<double>(std::abs(actual - expected));
  }
  const reference::NarrowFormat format = reference::format_of(scalar);
  const double limit = format.overflow();
  const double stored = std::clamp(actual, -limit, limit);
  const double error = std::abs(stored - std::clamp(static_cast<double>(expected), -limit, limit));
  return std::max(0.0, error - (format.spacing(stored) / 2));
}

}  // namespace

Factory library_factory(const Device& device, const PlanOptions& options) {
  return [=](const detail::Signature& signature, const Problem& problem,
             const std::vector<Operation>& operations) {
    const detail::UntypedPlan plan(device, signature, problem, operations, options);
    return Runnable{
        [plan](const void* in, void* out, const ExecuteOptions& execution, const void* parameters) {
          plan.execute(in, out, execution, parameters);
        },
        plan.workspace_bytes()};
  };
}

Trial::Trial(const Device& device, PipelineCase pipeline)
    : device_(device),
      pipeline_(std::move(pipeline)),
      input_(device, {pipeline_.in, pipeline_.input_layout()},
             int{pipeline_.placement == Placement::misaligned},
             pipeline_.placement == Placement::in_place ? std::optional(output_view(pipeline_))
                                                        : std::nullopt) {
  const int misalignment = int{pipeline_.placement == Placement::misaligned};
  std::uint64_t seed = pipeline_.seed * (max_operations + 1);
  input_.fill(pipeline_.input, seed);
  if (pipeline_.placement != Placement::in_place) {
    output_.emplace(device, output_view(pipeline_), misalignment);
  }
  for (const Step& each : pipeline_.steps) {
    std::unique_ptr<TypedArray>& memory = operands_.emplace_back();
    std::unique_ptr<TypedArray>& stand_in = stand_ins_.emplace_back();
    const Array* const array = array_of(each);
    if (array == nullptr) continue;
    const auto* const filter = std::get_if<step::Filter>(&each);
    // An operand with no axes is one element.
    const Layout layout = array->shape.empty() ? Layout({1}) : Layout(array->shape, array->strides);
    const Device home = filter != nullptr && filter->on_host ? Device::cpu() : device;
    const View view{array->type, layout};
    if (pipeline_.replaces_arrays)
      stand_in = std::make_unique<TypedArray>(home, view, misalignment);
    memory = std::make_unique<TypedArray>(stand_in ? device : home, view, misalignment);
    memory->fill(array->contents, ++seed);
  }
}

Operation Trial::operation_at(std::size_t position) const {
  TypedArray* const memory = (pipeline_.replaces_arrays ? stand_ins_ : operands_)[position].get();
  return std::visit(
      [&]<class Type>(const Type& held) -> Operation {
        if constexpr (std::same_as<Type, step::Multiply>) {
          return Multiply{operand_of(*memory, held.by), held.conjugated};
        } else if constexpr (std::same_as<Type, step::Add>) {
          return Add{operand_of(*memory, held.array)};
        } else if constexpr (std::same_as<Type, step::Spectrum>) {
          return Filter{operand_of(*memory, held.factors), held.full_spectrum};
        } else if constexpr (std::same_as<Type, step::Filter>) {
          const Operand taps = operand_of(*memory, held.taps);
          if (held.correlates) return Correlate{taps};
          return Convolve{taps};
        } else if constexpr (std::same_as<Type, step::Function>) {
          return Function{function_source(pipeline_, position)};
        } else {
          return held;
        }
      },
      pipeline_.steps[position]);
}

Runnable Trial::plan(const Factory& factory) const {
  detail::Signature signature{pipeline_.in, pipeline_.out};
  std::vector<Operation> operations;
  for (const Step& each : pipeline_.steps) {
    operations.push_back(operation_at(operations.size()));
    const auto* const function = std::get_if<step::Function>(&each);
    if (function != nullptr && function->takes_parameters) {
      signature.parameter_bytes = sizeof(FunctionParameters);
    }
  }
  const Factory chosen = factory ? factory : library_factory(device_, pipeline_.options);
  return chosen(signature, pipeline_.problem, operations);
}

AssertionResult Trial::execute_guarded(const Runnable& runnable) {
  const Scalar scalar = pipeline_.in.scalar == Scalar::fp64 ? Scalar::fp64 : Scalar::fp32;
  const std::int64_t size = reference::size_of(scalar);
  const std::size_t bytes = runnable.workspace_bytes;
  TypedArray workspace(
      device_, {real_of(scalar), Layout({(static_cast<std::int64_t>(bytes) + size - 1) / size})});
  output().restore();
  ExecuteOptions options{.workspace = {bytes == 0 ? nullptr : workspace.data(), bytes}};
  for (std::size_t position = 0; position < operands_.size(); ++position) {
    if (!stand_ins_[position]) continue;
    TypedArray& array = *operands_[position];
    options.arrays.emplace_back(position, reinterpret_cast<const float*>(array.data())).type =
        array.view().type;
  }
  runnable.execute(input_.data(), output().data(), options, &pipeline_.parameters);
  device_.synchronize();
  if (const auto byte = workspace.first_stray_write(workspace.snapshot())) {
    return AssertionFailure() << "a write outside the workspace of " << bytes << " bytes, at byte "
                              << *byte << ", for " << pipeline_;
  }
  return testing::AssertionSuccess();
}

AssertionResult Trial::run(const Runnable& runnable) {
  const AssertionResult contained = execute_guarded(runnable);
  return contained ? verdict() : contained;
}

AssertionResult Trial::verdict() const {
  std::vector<const TypedArray*> read_only{output_ ? &input_ : nullptr};
  for (const auto& operand : operands_) read_only.push_back(operand.get());
  for (const TypedArray* array : read_only) {
    if (array == nullptr) continue;
    if (const auto byte = array->first_change(array->snapshot())) {
      return AssertionFailure() << (array == &input_ ? "the input" : "an operand")
                                << " was written at byte " << *byte << ", for " << pipeline_;
    }
  }
  const TypedArray& written = output_ ? *output_ : input_;
  Snapshot result = written.snapshot();
  if (AssertionResult close = compare(result); !close) return close << ", for " << pipeline_;
  if (const auto byte = written.first_stray_write(std::move(result))) {
    return AssertionFailure() << "a write outside the output, at byte " << *byte << ", for "
                              << pipeline_;
  }
  return testing::AssertionSuccess();
}

AssertionResult Trial::compare(const Snapshot& output) const {
  const ElementType type = pipeline_.out;
  if (pipeline_.compared_every > 1) {
    std::int64_t unset = 0;
    pipeline_.output_layout().for_each_offset([&](std::int64_t offset) {
      unset += std::isfinite(std::norm(output.at(type, offset))) ? 0 : 1;
    });
    if (unset > 0) return AssertionFailure() << unset << " elements are not finite";
  }

  // Each ratio is an element's squared error over its squared allowance.
  double total = 0;
  double largest = 0;
  std::int64_t count = 0;
  std::int64_t far_off = 0;
  Expected worst{};
  run_unfused(pipeline_, input_, operands_, [&](const Expected& expected) {
    const std::complex<double> actual = output.at(type, expected.offset);
    const double error =
        std::norm(std::complex(excess(type.scalar, actual.real(), expected.value.real()),
                               excess(type.scalar, actual.imag(), expected.value.imag())));
    double ratio = error == 0 ? 0 : error / (expected.allowance * expected.allowance);
    if (std::isnan(ratio)) ratio = std::numeric_limits<double>::infinity();
    total += ratio;
    ++count;
    far_off += ratio > 100 ? 1 : 0;
    if (ratio <= largest) return;
    largest = ratio;
    worst = expected;
  });
  if (total <= static_cast<double>(count)) return testing::AssertionSuccess();
  return AssertionFailure() << "the error is " << std::sqrt(total / static_cast<double>(count))
                            << " times the allowance, and over 10 times in " << far_off << " of "
                            << count << " elements; the worst, at offset " << worst.offset
                            << ", is " << output.at(type, worst.offset) << ", not " << worst.value;
}

AssertionResult matches_unfused(const Device& device, const PipelineCase& pipeline,
                                const Factory& factory) {
  try {
    Trial trial(device, pipeline);
    return trial.run(trial.plan(factory));
  } catch (const Error& error) {
    return AssertionFailure() << error.what() << ", for " << pipeline;
  }
}

}  // namespace stagefft::test

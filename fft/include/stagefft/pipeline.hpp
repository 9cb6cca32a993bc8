#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <stagefft/elements.hpp>
#include <stagefft/operations.hpp>
#include <stagefft/plan.hpp>

namespace stagefft {

/// A batch of transforms or convolutions together with the element-wise work around them, which
/// then costs no trips to memory. Like a Plan, it is immutable and cheap to copy.
///
/// It computes in fp32, unless In and Out are both made of doubles. `Parameters` is what each
/// execution passes to the Functions.
template <Element In, Element Out = In, class Parameters = void>
class Pipeline {
  static_assert(detail::can_store(element_type<Out>.scalar),
                "a Pipeline stores floating-point numbers, int8 and int16 only");
  static_assert((element_type<In>.scalar == Scalar::fp64) ==
                    (element_type<Out>.scalar == Scalar::fp64),
                "In and Out must both be made of doubles, or neither");
  static_assert(std::is_void_v<Parameters> || std::is_trivially_copyable_v<Parameters>,
                "Parameters are copied to the GPU as bytes");

  static constexpr bool has_parameters = !std::is_void_v<Parameters>;
  using Passed = std::conditional_t<has_parameters, Parameters, std::byte>;

 public:
  /// `problem.shape` is the transform's, after any Pad and before any Crop. Throws Error.
  Pipeline(const Device& device, const Problem& problem, const std::vector<Operation>& operations,
           const PlanOptions& options = {})
      : Pipeline(device, problem, operations, options, std::nullopt) {}

  /// As Plan::execute.
  void execute(const Pointer<const In>& in, const Pointer<Out>& out,
               const ExecuteOptions& options = {}) const
    requires(!has_parameters)
  {
    plan_.execute(in.untyped(), out.untyped(), options);
  }

  /// The parameters are copied before this returns.
  void execute(const Pointer<const In>& in, const Pointer<Out>& out, const Passed& parameters,
               const ExecuteOptions& options = {}) const
    requires has_parameters
  {
    plan_.execute(in.untyped(), out.untyped(), options, static_cast<const void*>(&parameters));
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return plan_.workspace_bytes(); }
  [[nodiscard]] std::string describe() const { return plan_.describe(); }

 protected:
  Pipeline(const Device& device, const Problem& problem, const std::vector<Operation>& operations,
           const PlanOptions& options, std::optional<std::int64_t> chunk_bytes)
      : plan_(device, {element_type<In>, element_type<Out>, has_parameters ? sizeof(Passed) : 0},
              problem, operations, options, chunk_bytes) {}

 private:
  detail::UntypedPlan plan_;
};

inline constexpr std::int64_t default_chunk_bytes = 32 << 20;

/// A Pipeline whose input and output stay in the host's memory, however large they are. `execute`
/// takes the batch through the GPU in chunks, and is complete on return. The operations' arrays are
/// still in the device's memory. On the CPU, this is an ordinary Pipeline.
template <Element In, Element Out = In, class Parameters = void>
class StreamingPipeline : public Pipeline<In, Out, Parameters> {
 public:
  /// A chunk's input and its output each take up to `chunk_bytes`, unless one transform is larger.
  StreamingPipeline(const Device& device, const Problem& problem,
                    const std::vector<Operation>& operations = {Fft{}},
                    const PlanOptions& options = {}, std::int64_t chunk_bytes = default_chunk_bytes)
      : Pipeline<In, Out, Parameters>(device, problem, operations, options, chunk_bytes) {}
};

}  // namespace stagefft

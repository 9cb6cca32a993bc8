// A Pipeline and its data, described by values that are known only at run time.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <ostream>
#include <variant>
#include <vector>

#include <stagefft/elements.hpp>
#include <stagefft/operations.hpp>
#include <stagefft/problem.hpp>

#include "reference/layout.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {

constexpr ElementType real_of(Scalar scalar) { return {scalar, false}; }
constexpr ElementType complex_of(Scalar scalar) { return {scalar, true}; }

/// An array's values, by their row-major position. Empty means noise: over an integer type's whole
/// range, and otherwise in [-1, 1].
using Contents = std::function<std::complex<double>(std::int64_t position)>;

/// An Operand that has no memory yet.
struct Array {
  ElementType type{};
  Sizes shape{};
  Sizes strides{};
  Contents contents{};
};

namespace step {

struct Multiply {
  Array by;
  bool conjugated = false;
};

struct Add {
  Array array;
};

/// A fixed Function whose result depends on every argument. It commutes with no other step, and
/// turns zero into something else.
struct Function {
  bool takes_parameters = false;
};

/// Convolve or Correlate.
struct Filter {
  Array taps;
  bool correlates = false;
  bool on_host = false;
};

/// The library's Filter.
struct Spectrum {
  Array factors;
  bool full_spectrum = false;
};

}  // namespace step

using Step = std::variant<step::Multiply, step::Function, Pad, Fft, Shift, step::Filter, Crop,
                          Power, Sum, step::Add, Conjugate, RealPart, Magnitude, Log, Frames,
                          OverlapAdd, Dct, Dst, step::Spectrum>;

/// What a step::Function is passed, or has built in.
struct FunctionParameters {
  std::int32_t phase = 7;
  /// Exact in fp32.
  double offset = 0.25;
};

struct PipelineCase {
  ElementType in{};
  ElementType out{};
  Problem problem{};
  std::vector<Step> steps{Fft{}};
  /// Misaligned moves the input, the output and every operand one element off.
  Placement placement = Placement::out_of_place;
  PlanOptions options{};
  Contents input{};
  FunctionParameters parameters{.phase = 11, .offset = -0.375};
  std::uint64_t seed = 1;
  /// For large batches: only every so many of the output's transforms are compared, and the last.
  /// The others need only be finite.
  std::int64_t compared_every = 1;
  /// The plan is made with arrays of NaN, and each execution is given the true ones.
  bool replaces_arrays = false;

  /// The first step of this type, or null.
  template <class Type>
  [[nodiscard]] const Type* find(std::size_t begin = 0, std::size_t end = SIZE_MAX) const {
    for (std::size_t each = begin; each < std::min(end, steps.size()); ++each) {
      if (const auto* found = std::get_if<Type>(&steps[each])) return found;
    }
    return nullptr;
  }
  /// The same on one side of the transform.
  template <class Type>
  [[nodiscard]] const Type* before() const {
    return find<Type>(0, transform_position());
  }
  template <class Type>
  [[nodiscard]] const Type* after() const {
    return find<Type>(transform_position());
  }

  /// Whether the values that reach `steps[position]` are real.
  [[nodiscard]] bool is_real_at(std::size_t position) const;
  /// Of the transform, among the steps.
  [[nodiscard]] std::size_t transform_position() const;
  /// Of an Fft. Other transforms count as complex, since they halve no axis of either array.
  [[nodiscard]] Kind kind() const;

  [[nodiscard]] reference::Layout input_layout() const;
  /// After any Frames, and before any Sum or Pad.
  [[nodiscard]] Sizes padded_shape() const;
  /// After any Crop, and before any further Sum or OverlapAdd.
  [[nodiscard]] Sizes cropped_shape() const;
  [[nodiscard]] reference::Layout output_layout() const;
};

/// The step's operand, or null.
const Array* array_of(const Step& step);

std::ostream& operator<<(std::ostream& stream, const PipelineCase& pipeline);

struct PipelineLimits {
  ProblemLimits problem{
      .max_stages = 12, .max_axes = 3, .max_batch_axes = 3, .max_points = 1 << 14};
  bool fp64 = false;
  bool functions = false;
};

/// A valid case with any of the features, on a problem from `random_case`.
PipelineCase random_pipeline(std::uint64_t seed, const PipelineLimits& limits = {});

}  // namespace stagefft::test

#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "plans/recipe/outline.hpp"

namespace stagefft::plans {

/// Besides its shape, what limits the speed of a transform.
enum class Workload : std::uint8_t {
  wide,    ///< it moves as many bytes as a Plan would
  narrow,  ///< it moves fewer, since its input or its output has a narrower type
  sum,
  convolution,
  summed_convolution,
};

/// The part of a transform that a tuning entry records. Direction, scale and element-wise work are
/// left out, since they seldom change which recipe is fastest.
struct TuningKey {
  static TuningKey of(const Transform& transform);

  Precision precision = Precision::fp32;
  Kind kind = Kind::complex;
  /// As in a Transform, but with no index strides.
  std::vector<Axis> axes{};
  std::vector<Axis> batch{};
  /// Of the input and the output. Only a pipeline that no Plan could replace has them.
  std::optional<std::pair<ElementType, ElementType>> types{};
  bool convolves = false;
  /// Its size is 1 in an entry of version 1, which did not record it.
  std::optional<Axis> summed{};

  [[nodiscard]] Outline outline() const {
    return outline_of(precision, kind, axes, convolves, summed.has_value());
  }

  /// All but the batch and the exact strides: workload, precision, kind, count of axes, arrangement
  /// and lengths. The built-in table has one entry for each family, and files are sorted by it.
  using Family =
      std::tuple<Workload, Precision, Kind, std::size_t, Arrangement, std::vector<std::int64_t>>;
  [[nodiscard]] Family family() const;

  bool operator==(const TuningKey&) const = default;
};

}  // namespace stagefft::plans

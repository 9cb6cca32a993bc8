#pragma once

#include <cstdint>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

#include "plans/base/axes.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

enum class Array : std::uint8_t {
  input,
  output,
  plane,  ///< complex-to-real scratch: the Nyquist plane, or all if one point is halved
};

/// Where a sweep reads or writes.
struct Place {
  Array array = Array::output;
  std::int64_t offset = 0;
  /// As in `Lines`. The real side of a real sweep ignores it.
  std::int64_t part_stride = 1;
};

/// The transforms along one axis. Offsets and strides count reals.
struct Sweep {
  Kind kind = Kind::complex;
  Direction direction = Direction::forward;
  double scale = 1.0;
  Place source{};
  Place target{};
  /// A real sweep's size is the real side's, and at least 2.
  plans::Axis points{};
  /// All other axes, fastest in the target first.
  std::vector<plans::Axis> loops{};
  /// Complex-to-real: from the start of a source line to the real part of its last point.
  std::int64_t nyquist = 0;
  /// Whether it covers only the last frequency of a halved axis.
  bool nyquist_plane = false;
  /// Whether it covers only what another has left of a loop.
  bool is_rest = false;

  /// The length of the complex transform that does the work.
  [[nodiscard]] std::int64_t packed_points() const {
    return kind == Kind::complex ? points.size : points.size / 2;
  }
  [[nodiscard]] std::int64_t elements() const { return packed_points() * plans::volume(loops); }
  /// Whether the first loop's lines lie closer than their points, in the source or the target.
  [[nodiscard]] bool has_columns() const;
  /// With only `count` steps of the first loop.
  [[nodiscard]] Sweep part(std::int64_t first, std::int64_t count) const;
};

/// The sweeps of a transform, in the order in which they run. The same ones serve in place and out
/// of place. Only the last has a scale.
std::vector<Sweep> list_sweeps(const plans::Transform& transform);

/// The complex numbers in one transform, with real points taken in pairs.
std::int64_t packed_elements(const plans::Transform& transform);

/// One of the transform's axes, with strides that count reals.
plans::Axis in_reals(plans::Axis axis, const plans::Transform& transform);

}  // namespace stagefft::cpu

#pragma once

#include <cstdint>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

#include "plans/base/axes.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// The plane holds the Nyquist plane between its sweeps. If the halved axis has only one point,
/// that is all of the data.
enum class Array : std::uint8_t {
  input,
  output,
  plane,  ///< scratch memory for a complex-to-real transform
};

/// Where a sweep reads or writes.
struct Location {
  Array array = Array::output;
  std::int64_t offset = 0;
  /// As Lines::part_stride. The real side of a real sweep ignores it.
  std::int64_t part_stride = 1;
};

/// A *sweep* transforms every line along one axis. Offsets and strides count reals.
struct Sweep {
  Kind kind = Kind::complex;
  Direction direction = Direction::forward;
  double scale = 1.0;
  Location source{};
  Location target{};
  /// The axis that is transformed. In a real sweep, its size counts the reals and is at least 2.
  plans::Axis points{};
  /// All other axes, fastest in the target first.
  std::vector<plans::Axis> loops{};
  /// In a complex-to-real sweep, the distance from the start of a source line to Re(Nyquist).
  std::int64_t nyquist_offset = 0;
  /// Whether it covers only the last frequency of a halved axis.
  bool nyquist_plane = false;
  /// Whether it has only the lines that were left over when the others were cut into strips.
  bool is_leftover = false;
  /// Whether its data is far from the core, so that each next panel is worth prefetching.
  bool is_uncached = false;

  /// The length of the complex transform that does the work.
  [[nodiscard]] std::int64_t packed_points() const {
    return kind == Kind::complex ? points.size : points.size / 2;
  }
  [[nodiscard]] std::int64_t elements() const { return packed_points() * plans::volume(loops); }
  /// Whether the lines along the first loop are columns. That is, in the source or the target,
  /// neighbouring lines lie closer together than neighbouring points.
  [[nodiscard]] bool has_columns() const;
  /// Whether they are even contiguous, in both.
  [[nodiscard]] bool has_neighbouring_lines() const;
  /// The same sweep over only the indices [first, first + count) of the first loop.
  [[nodiscard]] Sweep subrange(std::int64_t first, std::int64_t count) const;
};

/// The sweeps of a transform, in the order in which they run. The same ones serve in place and out
/// of place. Only the last has a scale.
std::vector<Sweep> list_sweeps(const plans::Transform& transform);

/// The complex numbers in one transform, with real points taken in pairs.
std::int64_t packed_elements(const plans::Transform& transform);

/// One of the transform's axes, with strides that count reals.
plans::Axis in_reals(plans::Axis axis, const plans::Transform& transform);

}  // namespace stagefft::cpu

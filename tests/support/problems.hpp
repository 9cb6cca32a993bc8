// Adapts a problem to a kind of transform and a placement.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>

namespace stagefft::test {

using Sizes = std::vector<std::int64_t>;

template <class Real>
inline constexpr Precision precision_of =
    std::is_same_v<Real, float> ? Precision::fp32 : Precision::fp64;

inline constexpr std::array all_kinds = {Kind::complex, Kind::real_to_complex,
                                         Kind::complex_to_real};
inline constexpr std::array real_kinds = {Kind::real_to_complex, Kind::complex_to_real};

enum class Placement : std::uint8_t {
  out_of_place,
  in_place,
  /// Out of place, with real data one element past an address aligned for a complex one.
  misaligned,
};

/// The problem with these strides on its complex side, and on the other the ones that running in
/// place needs. A halved axis must have a stride of 1.
Problem sharing_memory(Problem problem, Kind kind, const std::vector<std::int64_t>& strides);

/// The problem with dense strides that allow it to run in place: if real, FFTW's padded rows. The
/// halved axis is the fastest, wherever it stands in the shape.
Problem padded(Problem problem, Kind kind);

/// In the only direction that a real kind has.
Problem directed(Problem problem, Kind kind);

/// 2 if a transformed axis has a prime factor for which some device may need Bluestein's algorithm,
/// which is allowed twice the error. Otherwise 1.
int error_factor(const Problem& problem);

/// The axes in row-major order, fastest first.
std::vector<std::size_t> row_major(const Sizes& shape);

/// The shape of the complex side, or of both.
Sizes complex_shape(const Problem& problem, Kind kind);

}  // namespace stagefft::test

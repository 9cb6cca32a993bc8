// Checks on the shapes and strides that callers give. Those whose names begin with "why"
// return the broken rule, and the others throw it as an Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <stagefft/problem.hpp>

namespace stagefft::plans {

/// Bounds element counts and offsets, so that twice a byte offset still fits in 63 bits.
inline constexpr int max_element_bits = 56;
inline constexpr std::int64_t max_elements = std::int64_t{1} << max_element_bits;

using Sizes = std::vector<std::int64_t>;

/// The input, the output or an operand.
struct Strided {
  /// What messages call the strides.
  std::string field;
  Sizes shape;
  Sizes strides;
  /// Otherwise they are the default, dense ones.
  bool given = true;
};

/// A negative axis counts from the end. One that does not exist gives `rank` or more.
inline std::size_t from_either_end(int axis, std::size_t rank) {
  return static_cast<std::size_t>(axis) + (axis < 0 ? rank : 0);
}

/// None may be negative, and their product must not overflow.
void check_sizes(const Sizes& shape);

/// In the caller's order, once the shape has been checked.
std::vector<std::size_t> transformed_axes(const Problem& problem);

/// With the given strides, checked, or else dense row-major ones.
Strided strided(const std::string& field, const Sizes& shape, const Sizes& given = {});

/// Elements cannot collide when each stride steps over everything that the smaller ones reach.
/// Says which stride does not; empty if all do.
std::string why_not_nested(const Strided& array);

// Why two arrays cannot share their memory. Empty if they can.

std::string why_not_equal_strides(const Strided& in, const Strided& out);
/// FFTW's layout: each row of real points starts where its row of the spectrum does.
std::string why_not_padded_rows(const Strided& real, const Strided& spectrum, std::size_t halved);

}  // namespace stagefft::plans

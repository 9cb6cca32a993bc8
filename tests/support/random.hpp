#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <stagefft/problem.hpp>

namespace stagefft::test {

template <class Real>
using Values = std::vector<std::complex<Real>>;

/// Both parts uniform in [-1, 1), with every bit of the significand in use.
template <class Real>
Values<Real> noise(std::size_t size, std::uint64_t seed);

enum class Placement : std::uint8_t { out_of_place, in_place };

struct ProblemLimits {
  /// The length is at most 2^max_stages.
  int max_stages = 16;
  int max_batch_axes = 5;
  /// Bounds the product of the sizes. At least 2^max_stages.
  std::int64_t max_points = std::int64_t{1} << 18;
  /// Whether input elements may share an address, through zero or overlapping strides.
  bool shared_inputs = true;
};

struct RandomCase {
  Problem problem;
  Placement placement = Placement::out_of_place;
};

/// A valid problem along any axis, whose strides are permuted, padded and negated at random. A seed
/// gives the same case with every standard library.
RandomCase random_case(std::uint64_t seed, const ProblemLimits& limits = {});

}  // namespace stagefft::test

#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

#include "reference/layout.hpp"
#include "tests/support/problems.hpp"

namespace stagefft::test {

/// The standard fixes an engine's output, but not a distribution's, so this uses none.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  template <class Integer>
  Integer between(Integer low, Integer high) {
    return low + static_cast<Integer>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int chances) { return between(1, chances) == 1; }
  /// In [-1, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(engine_())) * 0x1p-63; }

 private:
  std::mt19937_64 engine_;
};

/// Real data too, with imaginary parts of zero, so that one test serves every Kind.
template <class Real>
using Values = std::vector<std::complex<Real>>;

/// Both parts uniform in [-1, 1), with every bit of the significand in use.
template <class Real>
Values<Real> noise(std::size_t size, std::uint64_t seed);

/// Noise that the layout can hold, dense and row-major: real if the layout is, and equal wherever
/// elements share an address. As a spectrum, it is not Hermitian.
template <class Real>
Values<Real> noise(const reference::Layout& layout, std::uint64_t seed);

/// Above `most` / 2, and at most `most`. Three in four have no prime factor above 13.
std::int64_t random_length(Dice& dice, std::int64_t most);

struct ProblemLimits {
  /// One transform has at most 2^max_stages points, over at most max_axes axes.
  int max_stages = 16;
  int max_axes = 1;
  int max_batch_axes = 5;
  /// Bounds the product of the sizes. At least 2^max_stages.
  std::int64_t max_points = std::int64_t{1} << 18;
  /// Whether input elements may share an address, through zero or overlapping strides.
  bool shared_inputs = true;
  /// Otherwise the transformed axes have powers of two.
  bool any_lengths = false;
};

struct RandomCase {
  Problem problem;
  Placement placement = Placement::out_of_place;
};

/// A valid problem over any axes, whose strides are permuted, padded and negated at random. A seed
/// gives the same case with every standard library.
RandomCase random_case(std::uint64_t seed, const ProblemLimits& limits = {},
                       Kind kind = Kind::complex);

}  // namespace stagefft::test

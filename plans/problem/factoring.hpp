// Keeps Bluestein's algorithm to the factor of a long length that needs it.
//
// With N = P·Q, take the input index as n = P·n1 + n2 and the frequency as k = k1 + Q·k2. The
// transform is then Q-point DFTs along n1, a product with the twiddles W(N)^(k1·n2), and P-point
// DFTs along n2. If P has all the large primes and is short, its convolution fits one block,
// where that of N would take a cluster or three passes, on twice the data.
#pragma once

#include <optional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

struct Factored {
  /// The same arrays, with the axes P and Q in that order. Q must be transformed first.
  Transform transform;
  /// To apply between the two.
  std::vector<Pointwise> twiddles;
};

/// Empty unless the transform is a complex one along a single axis, and gains by it.
std::optional<Factored> factored(const Transform& transform, int largest_prime);

}  // namespace stagefft::plans

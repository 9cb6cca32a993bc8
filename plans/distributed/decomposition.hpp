// Cuts a distributed transform into *local transforms*, in each of which every rank transforms some
// axes that it has whole. For a volume, with the axes that are cut in brackets:
//
//   slabs:    [0] 1 2  along 1 and 2;   0 [1] 2    along 0
//   pencils:  [0][1] 2 along 2;        [0] 1 [2]   along 1;    0 [1][2]  along 0
//
// A long row of A·B points is a matrix of A rows, with x[a·B + b] at (a, b). The columns are
// transformed first, and (j, b) is multiplied by W(A·B)^(j·b). Then come the rows, which leaves
// `X[j + A·k]` at (j, k).
//
// An inverse that ends in real data, or starts from a transposed spectrum, takes the local
// transforms backwards.
#pragma once

#include <cstdint>
#include <vector>

#include <stagefft/distribution.hpp>
#include <stagefft/kind.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>

#include "plans/distributed/distribution.hpp"

namespace stagefft::plans {

/// When a local transform multiplies by the twiddles of a long row.
enum class Twiddling : std::uint8_t { never, before, after };

struct LocalTransform {
  /// These differ only in the length of a halved axis.
  Distribution in;
  Distribution out;
  std::vector<int> axes;
  Kind kind = Kind::complex;
  Twiddling twiddling = Twiddling::never;
};

struct Decomposition {
  /// Throws Error for anything that breaks a rule.
  Decomposition(const Problem& problem, Precision precision, Kind kind,
                const DistributedOptions& options, int ranks);

  /// The user's arrays.
  Distribution input{};
  Distribution output{};
  /// From one to three.
  std::vector<LocalTransform> locals{};
};

/// What the user is told of a rank's part.
Box box_for_user(const Distribution& distribution, int rank);

}  // namespace stagefft::plans

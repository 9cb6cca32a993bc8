// How a DistributedPlan shares an array out among its ranks. This needs no MPI.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include <stagefft/problem.hpp>

namespace stagefft {

/// A part of an array: `sizes[axis]` indices from `first[axis]` on, along each axis. A rank keeps
/// its part dense and row-major.
struct Box {
  std::vector<std::int64_t> first{};
  std::vector<std::int64_t> sizes{};

  /// The elements in it, which may be none.
  [[nodiscard]] std::int64_t count() const {
    return std::reduce(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies{});
  }
  bool operator==(const Box&) const = default;
};

struct DistributedOptions {
  /// How many ranks share the first of Problem::axes and, for pencils, the second. Empty means
  /// slabs, unless the ranks outnumber the planes of a volume.
  std::vector<int> grid{};
  /// Leaves the spectrum where the last local transform has it, which saves an exchange. That is
  /// the output of a forward plan, and the input of an inverse one. That of a row of A·B points is
  /// then a matrix of A rows, with frequency j + A·k at (j, k).
  bool transposed = false;
  /// Whether MPI can take pointers to GPU memory. By default, MPI is asked.
  std::optional<bool> cuda_aware{};
  /// For the plans that each rank runs.
  PlanOptions local{};
};

}  // namespace stagefft

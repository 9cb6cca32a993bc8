// Lists recipes for a problem, and ranks them by the cost model.
#pragma once

#include <vector>

#include "plans/passes/gpu_problem.hpp"
#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

struct Candidate {
  Recipe recipe;
  /// Estimated time over that of a copy, out of place and in a batch too large for L2.
  double cost = 0;
  /// The trips to memory that the cost is for.
  int trips = 0;
};

/// For each split of the stages into passes that might cost at most `within` times the least, its
/// best recipe with no join and its best with one. Cheapest first.
std::vector<Candidate> list_candidates(const GpuProblem& problem, const DeviceLimits& device,
                                       const PlanOptions& options, double within = 2);

/// If not, `list_candidates` throws Error.
bool has_candidates(const GpuProblem& problem, const DeviceLimits& device,
                    const PlanOptions& options);

/// A recipe's tilings are tuned one *choice* at a time. Two joined passes are one choice, since
/// they share a kernel, and any other pass is one.
inline int choice_count(const Recipe& recipe) { return recipe.count() - int{recipe.joined}; }

/// The recipe with one choice made in each way that might be the fastest. Cheapest first.
std::vector<Candidate> list_variations(const GpuProblem& problem, const DeviceLimits& device,
                                       const Recipe& recipe, int choice);

/// Copies that choice into a recipe from one of its variations.
void adopt(Recipe& recipe, const Recipe& variation, const Outline& outline, int choice);

}  // namespace stagefft::plans

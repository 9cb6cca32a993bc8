#pragma once

#include <vector>

#include <stagefft/operations.hpp>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

// These throw Error for anything that breaks a rule, naming the field and its value.

Transform validate(const Problem& problem, const detail::Signature& signature,
                   const std::vector<Operation>& operations);
/// Of a Plan.
Transform validate(const Problem& problem, Precision precision, Kind kind = Kind::complex);
void validate(const PlanOptions& options);

}  // namespace stagefft::plans

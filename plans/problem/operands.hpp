// Checks on the arrays that operations refer to. Each throws Error, naming the operation.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <stagefft/operations.hpp>

#include "plans/problem/strides.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::plans {

// These give the operand as many axes as the data, with a stride of 0 along those that repeat.
// `axes` are the transformed ones.

Strided broadcast_factors(const std::string& name, const Operand& factors, const Sizes& data,
                          const std::vector<std::size_t>& axes);
/// Along the transformed axes, taps may be shorter than the data.
Strided broadcast_taps(const std::string& name, const Operand& taps, const Sizes& data,
                       const std::vector<std::size_t>& axes);

/// `array` is the operand, broadcast.
UserArray user_array(const std::string& name, const Operand& operand, const Strided& array);

}  // namespace stagefft::plans

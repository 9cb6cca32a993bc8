// The rules for executing with one array as both input and output.
#pragma once

#include <cstddef>
#include <string>

#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/strides.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The rule that is broken, or empty. `last_axis` is the one that a real transform halves.
std::string why_not_in_place(const Transform& transform, const ParsedOperations& parsed,
                             const Strided& in_array, const Strided& out_array,
                             std::size_t last_axis);

}  // namespace stagefft::plans

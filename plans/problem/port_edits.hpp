// The changes to a transform's ports that lowerings are made of.
#pragma once

#include <cstddef>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// Adds work right next to the transform itself, and tells it whether its values are real.
void add_work(Transform& transform, Side side, Pointwise work);

/// A product with a table of these phases. It takes the transform's next affine index, whose
/// strides the caller must set.
Pointwise product_with(Transform& transform, const std::vector<Phases>& phases);

/// Adds such a product, with one of the phases for each axis.
void multiply(Transform& transform, Side side, const std::vector<Phases>& phases);

/// Adds work that negates the values whose index along these axes adds up to an odd number.
void alternate(Transform& transform, Side side, const std::vector<std::size_t>& axes);

/// Makes index i of an axis stand for what has been its index fold(origin + factor·i), on one side.
/// The boundary goes in front of any others. Returns the strides of one position.
Axis reindex(Transform& transform, Side side, std::size_t axis, Boundary boundary,
             std::int64_t factor = 1);

/// Makes the side's span of an axis whole. Unless it already was, a boundary takes its place.
void span_to_boundary(Transform& transform, Side side, std::size_t axis);

}  // namespace stagefft::plans

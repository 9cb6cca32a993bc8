// Rewrites a cosine or sine transform as an Fft, whose ports do all the reordering.
#pragma once

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// The transform must be trigonometric, and have one axis.
void make_fft(Transform& transform, Trigonometric chosen);

}  // namespace stagefft::plans

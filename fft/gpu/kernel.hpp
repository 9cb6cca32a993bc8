#pragma once

#include <string>
#include <vector>

#include "plans/schedule.hpp"

namespace stagefft::gpu {

/// One instantiation of the pass template, and what it is launched with.
struct Kernel {
  /// A C++ expression in namespace stagefft::kernels. It determines the other fields.
  std::string name;
  int threads = 0;
  int shared_bytes = 0;
};

Kernel kernel_for(const plans::Pass& pass, const plans::Transform& transform);

/// One for each pass, out of place and then in place.
std::vector<Kernel> kernels_for(const plans::Schedule& schedule);

}  // namespace stagefft::gpu

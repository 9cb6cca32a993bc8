// The words of a pass's kernels::FusedArguments, in their order there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

struct Word {
  std::int64_t value = 0;
  /// It is part of the kernel's name. A constant saves instructions and registers, but each new
  /// value needs another kernel.
  bool is_constant = false;
};

std::vector<Word> fused_words(const plans::ScheduledPass& pass, const plans::Transform& transform);

/// An affine index's first word is its origin.
inline std::size_t words_per_index(const plans::ScheduledPass& pass) {
  return 4 + pass.addressing.segments.size() + pass.addressing.lines.size();
}

}  // namespace stagefft::gpu

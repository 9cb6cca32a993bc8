#pragma once

#include <cstdint>
#include <span>

#include "fft/cpu/fused/offsets.hpp"
#include "fft/cpu/simd/patch.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

enum class Write : std::uint8_t { store, add };

/// Some operations, as one execution applies them.
struct Work {
  /// What they compute in.
  Scalar scalar;
  std::span<const plans::Pointwise> operations{};
  /// For each operation, its array or null.
  std::span<const void* const> arrays{};
};

/// Takes a patch from the source through the work to the target, which may be the source.
void transfer(const Work& work, const Patches& patches, const Patch<const void>& source,
              const Patch<void>& target, Write write) noexcept;

}  // namespace stagefft::cpu

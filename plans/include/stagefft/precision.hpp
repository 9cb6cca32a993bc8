#pragma once

#include <cstdint>

namespace stagefft {

/// The floating-point type that a plan computes in.
enum class Precision : std::uint8_t { fp32, fp64 };

}  // namespace stagefft

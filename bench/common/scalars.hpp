#pragma once

#include <cstddef>
#include <cstdint>

#include <stagefft/elements.hpp>

#include "reference/scalars.hpp"

namespace stagefft::bench {

/// The type and size of an array. A complex number counts as two scalars.
struct Scalars {
  Scalar type = Scalar::fp32;
  std::int64_t count = 0;

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(count * reference::size_of(type));
  }
};

}  // namespace stagefft::bench

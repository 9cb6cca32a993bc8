#pragma once

#include <stdexcept>

namespace stagefft {

/// Every failure of the library. The message names the field, its value and the rule it breaks.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stagefft

// A Pipeline's operations, checked for their order and their types but not yet against a shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/operations.hpp>

namespace stagefft::plans {

/// An operation with what messages call it, such as "operations[2] (Crop)".
struct Listed {
  const Operation* operation = nullptr;
  std::string name{};
  /// The values are real when they reach it.
  bool real = false;

  /// Null if it is something else, or nothing.
  template <class Type>
  [[nodiscard]] const Type* as() const {
    return std::get_if<Type>(operation);
  }
};

struct Sequence {
  Kind kind = Kind::complex;
  std::vector<Listed> before{};
  Listed pad{};
  Listed transform{};
  Listed shift{};
  Listed crop{};
  std::vector<Listed> after{};
  Listed sum{};
};

/// Null if the operation has no array.
const Operand* operand_of(const Operation& operation);
/// Such as "operations[2] (Crop)".
std::string name_of(const std::vector<Operation>& operations, std::size_t position);

/// It points into `operations`. Throws Error.
Sequence sort_out(const std::vector<Operation>& operations, const detail::Signature& signature);

}  // namespace stagefft::plans

// A Pipeline's operations, checked for their order and their types but not yet against a shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/operations.hpp>

namespace stagefft::plans {

/// An operation with what messages call it, such as "operations[2] (Crop)".
struct NamedOperation {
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

/// Each operation in its place. One that is absent has a null `operation`.
struct ParsedOperations {
  Kind kind = Kind::complex;
  std::vector<NamedOperation> before{};
  NamedOperation pad{};
  NamedOperation transform{};
  NamedOperation shift{};
  NamedOperation crop{};
  std::vector<NamedOperation> after{};
  NamedOperation sum{};
};

/// Null if the operation has no array.
const Operand* operand_of(const Operation& operation);
/// Such as "operations[2] (Crop)".
std::string name_of(const std::vector<Operation>& operations, std::size_t position);

/// It points into `operations`. Throws Error.
ParsedOperations parse_operations(const std::vector<Operation>& operations,
                                  const detail::Signature& signature);

}  // namespace stagefft::plans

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
  /// Among the operations.
  std::size_t position = 0;

  explicit operator bool() const { return operation != nullptr; }
  /// Null if it is something else, or nothing.
  template <class Type>
  [[nodiscard]] const Type* as() const {
    return std::get_if<Type>(operation);
  }
};

/// Each operation in its place. One that is absent is false.
struct ParsedOperations {
  Kind kind = Kind::complex;
  NamedOperation frames{};
  std::vector<NamedOperation> before{};
  NamedOperation input_sum{};
  NamedOperation pad{};
  NamedOperation input_shift{};
  NamedOperation transform{};
  NamedOperation shift{};
  NamedOperation crop{};
  std::vector<NamedOperation> after{};
  /// A Sum or an OverlapAdd.
  NamedOperation sum{};
  std::vector<NamedOperation> last{};
};

/// Null if the operation has no array.
const Operand* operand_of(const Operation& operation);
/// Such as "operations[2] (Crop)".
std::string name_of(const std::vector<Operation>& operations, std::size_t position);

/// It points into `operations`. Throws Error.
ParsedOperations parse_operations(const std::vector<Operation>& operations,
                                  const detail::Signature& signature);

}  // namespace stagefft::plans

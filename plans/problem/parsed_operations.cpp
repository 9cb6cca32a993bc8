#include "plans/problem/parsed_operations.hpp"

#include <algorithm>
#include <array>

#include "plans/base/elements.hpp"
#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

/// In the order of Operation's types.
constexpr std::array operation_names = {"Multiply", "Function",  "Pad",  "Fft",   "Shift",
                                        "Convolve", "Correlate", "Crop", "Power", "Sum"};

void check_type(const std::string& owner, ElementType type) {
  if (static_cast<std::size_t>(type.scalar) < scalar_names.size()) return;
  fail(owner, " has the Scalar ", static_cast<int>(type.scalar), ", which names no type");
}

/// Pipeline also checks the rules on types as it compiles, but a caller may choose them at run
/// time.
void check_signature(const detail::Signature& signature) {
  check_type("In", signature.in);
  check_type("Out", signature.out);
  if (signature.out.scalar == Scalar::int8 || signature.out.scalar == Scalar::int16) {
    fail("Out is ", name(signature.out), "; a Pipeline stores floating-point numbers only");
  }
  if (precision_of(signature.in.scalar) != precision_of(signature.out.scalar)) {
    fail("In is ", name(signature.in), " and Out is ", name(signature.out),
         "; they must both be made of doubles, or neither");
  }
  if (signature.parameter_bytes > max_parameter_bytes) {
    fail("Parameters has ", signature.parameter_bytes, " bytes; the most is ", max_parameter_bytes);
  }
}

/// Takes the operations one by one, as the grammar in operations.hpp allows.
class Reader {
 public:
  Reader(const std::vector<Operation>& operations, ElementType in)
      : operations_(operations), precision_(precision_of(in.scalar)), real_(!in.complex) {}

  [[nodiscard]] bool real() const { return real_; }
  void set_real(bool real) { real_ = real; }

  /// The next one if it has one of these types, and otherwise nothing.
  template <class... Types>
  NamedOperation take() {
    if (next_ == operations_.size() ||
        !(std::holds_alternative<Types>(operations_[next_]) || ...)) {
      return {};
    }
    NamedOperation taken{&operations_[next_], name_of(operations_, next_), real_};
    ++next_;
    if (const Operand* operand = operand_of(*taken.operation)) {
      check_type(taken.name, operand->type);
      // Taps of any type are widened to doubles on the host.
      if (taken.as<Multiply>() != nullptr && precision_of(operand->type.scalar) != precision_) {
        fail(taken.name, " has an array of ", name(operand->type), "; this plan computes in ",
             name(precision_), ", and doubles go only with doubles");
      }
      real_ = real_ && !operand->type.complex;
    }
    real_ = real_ || taken.as<Power>() != nullptr;
    return taken;
  }

  template <class... Types>
  void take_all(std::vector<NamedOperation>& list) {
    for (NamedOperation taken; (taken = take<Types...>()).operation != nullptr;)
      list.push_back(taken);
  }

  void expect_end() const {
    if (next_ == operations_.size()) return;
    fail(name_of(operations_, next_), " cannot come ",
         next_ == 0 ? "first" : "after " + name_of(operations_, next_ - 1),
         "; the order is Multiply and Function, Pad, one of Fft, Convolve and Correlate, Shift if "
         "that is Fft, Crop, Multiply and Function, Sum, with Power between the transform and Sum");
  }

 private:
  const std::vector<Operation>& operations_;
  std::size_t next_ = 0;
  Precision precision_;
  bool real_;
};

template <class Type>
bool holds(const std::vector<Operation>& operations) {
  return std::ranges::any_of(
      operations, [](const Operation& each) { return std::holds_alternative<Type>(each); });
}

}  // namespace

const Operand* operand_of(const Operation& operation) {
  if (const auto* multiply = std::get_if<Multiply>(&operation)) return &multiply->by;
  if (const auto* convolve = std::get_if<Convolve>(&operation)) return &convolve->taps;
  if (const auto* correlate = std::get_if<Correlate>(&operation)) return &correlate->taps;
  return nullptr;
}

std::string name_of(const std::vector<Operation>& operations, std::size_t position) {
  return text("operations[", position, "] (", operation_names.at(operations[position].index()),
              ")");
}

ParsedOperations parse_operations(const std::vector<Operation>& operations,
                                  const detail::Signature& signature) {
  if (operations.size() > max_operations) {
    fail("operations has ", operations.size(), " entries; the most is ", max_operations);
  }
  check_signature(signature);
  if (!holds<Fft>(operations) && !holds<Convolve>(operations) && !holds<Correlate>(operations)) {
    fail("operations has no transform; it needs one of Fft, Convolve and Correlate");
  }

  ParsedOperations parsed;
  Reader reader(operations, signature.in);
  reader.take_all<Multiply, Function>(parsed.before);
  parsed.pad = reader.take<Pad>();
  parsed.transform = reader.take<Fft, Convolve, Correlate>();
  if (parsed.transform.operation == nullptr) reader.expect_end();
  if (reader.real()) parsed.kind = Kind::real_to_complex;
  if (parsed.transform.as<Fft>() != nullptr) {
    if (!reader.real() && !signature.out.complex && !holds<Power>(operations)) {
      parsed.kind = Kind::complex_to_real;
    }
    reader.set_real(parsed.kind == Kind::complex_to_real);
    reader.take_all<Power>(parsed.after);
    parsed.shift = reader.take<Shift>();
  }
  reader.take_all<Power>(parsed.after);
  parsed.crop = reader.take<Crop>();
  reader.take_all<Multiply, Function, Power>(parsed.after);
  parsed.sum = reader.take<Sum>();
  reader.expect_end();

  // A real convolution keeps its samples in pairs to the end, and those cannot turn complex.
  const auto is_complex = [](const NamedOperation& each) {
    return each.as<Multiply>() != nullptr && operand_of(*each.operation)->type.complex;
  };
  if (parsed.transform.as<Fft>() == nullptr && std::ranges::any_of(parsed.after, is_complex)) {
    parsed.kind = Kind::complex;
  }
  if (reader.real() == signature.out.complex) {
    fail("Out is ", name(signature.out), ", but the operations give ",
         reader.real() ? "real" : "complex", " values");
  }
  return parsed;
}

}  // namespace stagefft::plans

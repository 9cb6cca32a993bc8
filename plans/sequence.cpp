#include "plans/sequence.hpp"

#include <algorithm>
#include <array>

#include "plans/elements.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

/// In the order of Operation's types.
constexpr std::array operation_names = {"Multiply", "Function",  "Pad",  "Fft",   "Shift",
                                        "Convolve", "Correlate", "Crop", "Power", "Sum"};

/// Takes the operations one by one, as the grammar in operations.hpp allows.
class Reader {
 public:
  Reader(const std::vector<Operation>& operations, ElementType in)
      : operations_(operations), precision_(precision_of(in.scalar)), real_(!in.complex) {}

  [[nodiscard]] bool real() const { return real_; }
  void set_real(bool real) { real_ = real; }

  /// The next one if it has one of these types, and otherwise nothing.
  template <class... Types>
  Listed take() {
    if (next_ == operations_.size() ||
        !(std::holds_alternative<Types>(operations_[next_]) || ...)) {
      return {};
    }
    Listed taken{&operations_[next_], name_of(operations_, next_), real_};
    ++next_;
    if (const Operand* operand = operand_of(*taken.operation)) {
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
  void take_all(std::vector<Listed>& list) {
    for (Listed taken; (taken = take<Types...>()).operation != nullptr;) list.push_back(taken);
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

Sequence sort_out(const std::vector<Operation>& operations, const detail::Signature& signature) {
  if (operations.size() > max_operations) {
    fail("operations has ", operations.size(), " entries; the most is ", max_operations);
  }
  if (signature.parameter_bytes > max_parameter_bytes) {
    fail("Parameters has ", signature.parameter_bytes, " bytes; the most is ", max_parameter_bytes);
  }
  if (!holds<Fft>(operations) && !holds<Convolve>(operations) && !holds<Correlate>(operations)) {
    fail("operations has no transform; it needs one of Fft, Convolve and Correlate");
  }

  Sequence sequence;
  Reader reader(operations, signature.in);
  reader.take_all<Multiply, Function>(sequence.before);
  sequence.pad = reader.take<Pad>();
  sequence.transform = reader.take<Fft, Convolve, Correlate>();
  if (sequence.transform.operation == nullptr) reader.expect_end();
  if (reader.real()) sequence.kind = Kind::real_to_complex;
  if (sequence.transform.as<Fft>() != nullptr) {
    if (!reader.real() && !signature.out.complex && !holds<Power>(operations)) {
      sequence.kind = Kind::complex_to_real;
    }
    reader.set_real(sequence.kind == Kind::complex_to_real);
    reader.take_all<Power>(sequence.after);
    sequence.shift = reader.take<Shift>();
  }
  reader.take_all<Power>(sequence.after);
  sequence.crop = reader.take<Crop>();
  reader.take_all<Multiply, Function, Power>(sequence.after);
  sequence.sum = reader.take<Sum>();
  reader.expect_end();

  // A real convolution keeps its samples in pairs to the end, and those cannot turn complex.
  const auto is_complex = [](const Listed& each) {
    return each.as<Multiply>() != nullptr && operand_of(*each.operation)->type.complex;
  };
  if (sequence.transform.as<Fft>() == nullptr && std::ranges::any_of(sequence.after, is_complex)) {
    sequence.kind = Kind::complex;
  }
  if (reader.real() == signature.out.complex) {
    fail("Out is ", name(signature.out), ", but the operations give ",
         reader.real() ? "real" : "complex", " values");
  }
  return sequence;
}

}  // namespace stagefft::plans

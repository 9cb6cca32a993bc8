#include "plans/problem/parsed_operations.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "plans/base/elements.hpp"
#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

/// In the order of Operation's types.
constexpr std::array operation_names = {
    "Multiply", "Function", "Pad",        "Fft", "Shift",     "Convolve", "Correlate",
    "Crop",     "Power",    "Sum",        "Add", "Conjugate", "RealPart", "Magnitude",
    "Log",      "Frames",   "OverlapAdd", "Dct", "Dst",       "Filter"};
static_assert(operation_names.size() == std::variant_size_v<Operation>);

void check_type(const std::string& owner, ElementType type) {
  if (type == ElementType{Scalar::int4, false}) fail(owner, " is real int4; int4 must be complex");
  if (static_cast<std::size_t>(type.scalar) < scalar_names.size()) return;
  fail(owner, " has the Scalar ", static_cast<int>(type.scalar), ", which names no type");
}

/// Pipeline also checks the rules on types as it compiles, but a caller may choose them at run
/// time.
void check_signature(const detail::Signature& signature) {
  check_type("In", signature.in);
  check_type("Out", signature.out);
  if (!detail::can_store(signature.out.scalar)) {
    fail("Out is ", name(signature.out),
         "; a Pipeline stores floating-point numbers, int8 and int16 only");
  }
  if (precision_of(signature.in.scalar) != precision_of(signature.out.scalar)) {
    fail("In is ", name(signature.in), " and Out is ", name(signature.out),
         "; they must both be made of doubles, or neither");
  }
  if (signature.parameter_bytes > max_parameter_bytes) {
    fail("Parameters has ", signature.parameter_bytes, " bytes; the most is ", max_parameter_bytes);
  }
}

template <class... Types>
bool is_any(const Operation& operation) {
  return (std::holds_alternative<Types>(operation) || ...);
}

bool makes_real(const Operation& operation) {
  return is_any<RealPart, Magnitude, Power>(operation);
}

bool is_transform(const Operation& operation) {
  return is_any<Fft, Dct, Dst, Convolve, Correlate, Filter>(operation);
}

/// What to write instead of two operations that are out of order. Empty if nothing is known.
std::string advice(const Operation& earlier, const Operation& later, bool after_transform) {
  if (after_transform && is_transform(later)) {
    return ". A pipeline has one transform; to transform, multiply and transform back, use Filter";
  }
  if (is_any<Pad>(earlier) && is_any<Multiply, Add>(later)) {
    return ". Put it before the Pad, with an array of the shorter lengths";
  }
  if (is_any<Multiply, Add>(earlier) && is_any<Crop, Shift>(later)) {
    return ". Put the array's operation last, with its array cropped or shifted likewise";
  }
  return is_any<Frames>(later) ? ". Frames comes first" : "";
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
    if (next_ == operations_.size() || !is_any<Types...>(operations_[next_])) return {};
    NamedOperation taken{&operations_[next_], name_of(operations_, next_), real_, next_};
    ++next_;
    if (const Operand* operand = operand_of(*taken.operation)) {
      check_type(taken.name, operand->type);
      if (is_any<Multiply, Add, Filter>(*taken.operation) &&
          precision_of(operand->type.scalar) != precision_) {
        fail(taken.name, " has an array of ", name(operand->type), "; this plan computes in ",
             name(precision_), ", and doubles go only with doubles");
      }
      const auto* filter = taken.as<Filter>();
      real_ = real_ && !(filter != nullptr ? filter->full_spectrum : operand->type.complex);
    }
    if (taken.as<Log>() != nullptr && !real_) {
      fail(taken.name, " gets complex values; put Power or Magnitude before it");
    }
    real_ = real_ || makes_real(*taken.operation);
    return taken;
  }

  /// Takes element-wise operations for as long as they come.
  void take_work(std::vector<NamedOperation>& list) {
    take_all<Multiply, Add, Function, Conjugate, RealPart, Magnitude, Power, Log>(list);
  }
  /// The same for those that do not depend on an element's place, and so may pass Shift and Crop.
  void take_uniform_work(std::vector<NamedOperation>& list) {
    take_all<Conjugate, RealPart, Magnitude, Power, Log>(list);
  }

  [[nodiscard]] bool will_make_real() const {
    return std::ranges::any_of(std::span(operations_).subspan(next_), makes_real);
  }

  void expect_end() const {
    if (next_ == operations_.size()) return;
    const auto taken = std::span(operations_).first(next_);
    fail(name_of(operations_, next_), " cannot come ",
         taken.empty() ? "first" : "after " + name_of(operations_, next_ - 1),
         "; the order is Frames, element-wise work, Sum, Pad, the transform, Crop, element-wise "
         "work, Sum or OverlapAdd, element-wise work. A Shift goes right before or after an Fft",
         taken.empty()
             ? ""
             : advice(taken.back(), operations_[next_], std::ranges::any_of(taken, is_transform)));
  }

 private:
  template <class... Types>
  void take_all(std::vector<NamedOperation>& list) {
    for (NamedOperation taken; (taken = take<Types...>());) list.push_back(taken);
  }

  const std::vector<Operation>& operations_;
  std::size_t next_ = 0;
  Precision precision_;
  bool real_;
};

}  // namespace

const Operand* operand_of(const Operation& operation) {
  if (const auto* multiply = std::get_if<Multiply>(&operation)) return &multiply->by;
  if (const auto* add = std::get_if<Add>(&operation)) return &add->array;
  if (const auto* filter = std::get_if<Filter>(&operation)) return &filter->spectrum;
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
  if (std::ranges::none_of(operations, is_transform)) {
    fail(
        "operations has no transform; it needs one of Fft, Dct, Dst, Convolve, Correlate and "
        "Filter");
  }

  ParsedOperations parsed;
  Reader reader(operations, signature.in);
  parsed.frames = reader.take<Frames>();
  reader.take_work(parsed.before);
  parsed.input_sum = reader.take<Sum>();
  parsed.pad = reader.take<Pad>();
  parsed.input_shift = reader.take<Shift>();
  parsed.transform = parsed.input_shift ? reader.take<Fft>()
                                        : reader.take<Fft, Dct, Dst, Convolve, Correlate, Filter>();
  if (!parsed.transform) reader.expect_end();
  if (reader.real()) parsed.kind = Kind::real_to_complex;
  const auto* fft = parsed.transform.as<Fft>();
  if (fft != nullptr) {
    if (fft->full_spectrum) {
      parsed.kind = Kind::complex;
    } else if (!reader.real() && !signature.out.complex && !reader.will_make_real()) {
      parsed.kind = Kind::complex_to_real;
    }
    reader.set_real(parsed.kind == Kind::complex_to_real);
    reader.take_uniform_work(parsed.after);
    parsed.shift = reader.take<Shift>();
  }
  reader.take_uniform_work(parsed.after);
  parsed.crop = reader.take<Crop>();
  reader.take_work(parsed.after);
  parsed.sum = reader.take<Sum, OverlapAdd>();
  reader.take_work(parsed.last);
  reader.expect_end();

  if (fft == nullptr) {
    // A real convolution keeps its samples in pairs from end to end, and those cannot be complex.
    const auto has_complex_array = [](const Operation& each) {
      if (const auto* filter = std::get_if<Filter>(&each)) return filter->full_spectrum;
      return operand_of(each) != nullptr && operand_of(each)->type.complex;
    };
    const bool complex = signature.in.complex || std::ranges::any_of(operations, has_complex_array);
    const bool trigonometric = is_any<Dct, Dst>(*parsed.transform.operation);
    if (complex && trigonometric) {
      fail(parsed.transform.name, " needs real data and real arrays. For complex data, make the ",
           "pipeline real, and give its shape a last batch axis of size 2 for the parts");
    }
    if (complex || trigonometric) parsed.kind = Kind::complex;
  }
  if (reader.real() == signature.out.complex) {
    fail("Out is ", name(signature.out), ", but the operations give ",
         reader.real() ? "real" : "complex", " values");
  }
  return parsed;
}

}  // namespace stagefft::plans

#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <stagefft/device.hpp>
#include <stagefft/kind.hpp>
#include <stagefft/operations.hpp>
#include <stagefft/pointer.hpp>
#include <stagefft/precision.hpp>
#include <stagefft/problem.hpp>

namespace stagefft {

/// Takes the place of an operation's array for one execution. It has the type, shape and strides of
/// that array, and is in the device's memory.
struct Replacement {
  template <Element Type>
  Replacement(std::size_t position, const Type* first)
      : Replacement(position, element_type<Type>, first) {}
  /// For a type that is chosen at run time.
  Replacement(std::size_t position, ElementType element, const void* first)
      : operation(position), type(element), array(first) {}
  /// A Buffer, a vector or a span, whose size is then checked.
  template <detail::Array Array, class Type = detail::ElementOf<Array>>
  Replacement(std::size_t position, Array& whole)
      : operation(position),
        type(element_type<Type>),
        array(Pointer<const Type>(whole).untyped()) {}
  template <class Type, std::size_t Extent>
  Replacement(std::size_t position, std::span<Type, Extent>&& view) : Replacement(position, view) {}

  /// The operation's position in the Pipeline's list.
  std::size_t operation;
  ElementType type;
  /// For the library.
  detail::UntypedPointer array;
};

struct ExecuteOptions {
  Stream stream = nullptr;
  /// At least `workspace_bytes()` of the device's memory, aligned like complex data, for this
  /// execution alone. Left empty, the library supplies what it needs.
  std::span<std::byte> workspace{};
  /// For a Pipeline.
  std::vector<Replacement> arrays{};
};

namespace detail {

/// A Plan or a Pipeline, with its element types as run-time values. It checks every rule itself.
class UntypedPlan {
 public:
  /// With `chunk_bytes`, it is a StreamingPipeline.
  UntypedPlan(const Device& device, const Signature& signature, const Problem& problem,
              const std::vector<Operation>& operations, const PlanOptions& options,
              std::optional<std::int64_t> chunk_bytes = {});

  void execute(const UntypedPointer& in, const UntypedPointer& out, const ExecuteOptions& options,
               const void* parameters = nullptr) const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::string describe() const;

 private:
  struct State;
  [[nodiscard]] const State& state() const;

  std::shared_ptr<const State> state_;
};

template <class In, class Out, class Real>
concept Transforms =
    (std::same_as<In, std::complex<Real>> && (std::same_as<Out, In> || std::same_as<Out, Real>)) ||
    (std::same_as<In, Real> && std::same_as<Out, std::complex<Real>>);

}  // namespace detail

/// A batch of transforms, ready to run. A plan is immutable: copies are cheap, and any number of
/// threads and streams may execute one at once.
///
/// With C a std::complex<R>: Plan<C> is complex, Plan<R, C> real-to-complex and Plan<C, R>
/// complex-to-real.
template <class In, class Out = In>
class Plan {
  static_assert(detail::Transforms<In, Out, float> || detail::Transforms<In, Out, double>,
                "use Plan<C>, Plan<R, C> or Plan<C, R>, with R float or double and C its "
                "std::complex");

 public:
  /// Checks the problem, and on a GPU compiles its kernels. Throws Error.
  Plan(const Device& device, const Problem& problem, const PlanOptions& options = {})
      : plan_(device, {element_type<In>, element_type<Out>}, problem, {Fft{}}, options) {}

  /// Each of `in` and `out` is a whole array, whose size is checked, or a pointer to the element
  /// whose indices are all zero. `in == out` runs in place. On a GPU this queues the work and
  /// returns. A refused argument throws Error before anything is written.
  void execute(const Pointer<const In>& in, const Pointer<Out>& out,
               const ExecuteOptions& options = {}) const {
    plan_.execute(in.untyped(), out.untyped(), options);
  }

  /// The most scratch memory that any execution uses, in place or not.
  [[nodiscard]] std::size_t workspace_bytes() const { return plan_.workspace_bytes(); }

  /// The problem, the device and each pass, for people to read.
  [[nodiscard]] std::string describe() const { return plan_.describe(); }

 private:
  detail::UntypedPlan plan_;
};

}  // namespace stagefft

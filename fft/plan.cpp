#include <stagefft/plan.hpp>

#include <cstdint>
#include <new>
#include <optional>
#include <utility>

#include "fft/backend.hpp"
#include "fft/lowered_plan.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/validate.hpp"

namespace stagefft::detail {
namespace {

/// The addresses [begin, end).
struct Range {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;

  [[nodiscard]] bool intersects(const Range& other) const {
    return begin < other.end && other.begin < end;
  }
};

Range range_of(const void* pointer, plans::Extent extent) {
  const auto origin = reinterpret_cast<std::intptr_t>(pointer);
  return {origin + extent.begin, origin + extent.end};
}

void check_address(const char* argument, const void* pointer, int alignment) {
  if (pointer == nullptr) fail(argument, " is a null pointer");
  if (reinterpret_cast<std::intptr_t>(pointer) % alignment != 0) {
    fail(argument, " is ", pointer, "; it must be aligned to ", alignment, " bytes");
  }
}

/// The checks that only a Buffer allows, since it records its device and context. `memory` is null
/// for a plain pointer.
void check_buffer(const char* argument, const Memory* memory, const Device& device) {
  if (memory == nullptr) return;
  if (memory->on_gpu() && device.is_cpu()) {
    fail(argument, " is a Buffer on a GPU; this plan is for the CPU");
  }
  memory->check_not_lost(argument);
}

/// Checks that an array which was passed whole holds every element that the plan reaches.
void check_size(const char* argument, std::size_t size, plans::Extent extent, ElementType type) {
  const int bytes = plans::bytes_of(type);
  if (extent.begin < 0) {
    fail(argument, " is a whole array, but a negative stride leads ", -extent.begin / bytes,
         " elements before its start; pass a pointer to the element whose indices are all zero");
  }
  if (std::cmp_less(size, extent.end / bytes)) {
    fail(argument, " has ", size, " elements; this plan needs ", extent.end / bytes);
  }
}

}  // namespace

struct UntypedPlan::State {
  Device device;
  plans::Transform transform;
  /// Keeps alive the Buffers that the plan multiplies by. It is declared before the executor, so
  /// that it is destroyed after it.
  std::vector<std::shared_ptr<const Memory>> operands{};
  /// Null when the batch is empty.
  std::unique_ptr<const Executor> executor{};
  plans::Extent in_extent = transform.extent(plans::Side::in);
  plans::Extent out_extent = transform.extent(plans::Side::out);

  /// A GPU moves a complex number in one access; the CPU needs only its parts aligned.
  void check_pointer(const char* argument, const void* pointer, ElementType type,
                     std::optional<Stream> stream) const {
    check_address(argument, pointer,
                  device.is_cpu() ? plans::bytes_of(type.scalar) : plans::bytes_of(type));
    device.backend().check_memory(argument, pointer, stream);
  }

  void check_array(const char* argument, const UntypedPointer& array, plans::Extent extent,
                   ElementType type) const {
    if (array.size) check_size(argument, *array.size, extent, type);
    check_buffer(argument, array.memory.get(), device);
  }

  template <class Visit>
  void for_each_work(Visit visit) const {
    for (const plans::Port* port : {&transform.in, &transform.out}) {
      std::ranges::for_each(port->work, visit);
    }
    std::ranges::for_each(transform.last_work, visit);
  }

  /// Of those that each execution reads.
  template <class Visit>
  void for_each_array(Visit visit) const {
    for_each_work([&](const plans::Pointwise& each) {
      if (each.has_array()) visit(each.operand);
    });
  }

  void check_functions() const {
    for_each_work([&](const plans::Pointwise& each) {
      if (each.action != plans::Action::function || !device.is_cpu()) return;
      fail(each.operand.name, " is CUDA source and needs a GPU; this plan is for the CPU");
    });
  }

  /// Keeps the Buffers that executions will read. Taps are read only while planning.
  void keep_operands(const std::vector<Operation>& operations) {
    for (std::size_t position = 0; position < operations.size(); ++position) {
      const Operand* operand = plans::operand_of(operations[position]);
      if (operand == nullptr) continue;
      check_buffer(text("the array of ", plans::name_of(operations, position)).c_str(),
                   operand->memory.get(), device);
      if (std::holds_alternative<Multiply>(operations[position]) ||
          std::holds_alternative<Add>(operations[position])) {
        operands.push_back(operand->memory);
      }
    }
  }

  void check_operands() const {
    for_each_array([&](const plans::UserArray& operand) {
      check_pointer(text("the array of ", operand.name).c_str(), operand.data, operand.type,
                    std::nullopt);
    });
    if (!transform.filter) return;
    const plans::UserArray& taps = transform.filter->taps;
    check_address(text("the array of ", taps.name).c_str(), taps.data,
                  plans::bytes_of(taps.type.scalar));
  }

  void check_spares_operands(const char* argument, const Range& written) const {
    for_each_array([&](const plans::UserArray& operand) {
      if (!written.intersects(range_of(operand.data, operand.extent))) return;
      fail(argument, " overlaps the array of ", operand.name, "; it must be memory of its own");
    });
  }

  void check_arguments(const void* in, const void* out, const ExecuteOptions& options) const {
    auto [stream, workspace] = options;
    const Range input = range_of(in, in_extent);
    const Range output = range_of(out, out_extent);
    check_pointer("in", in, transform.in.type, stream);
    if (in == out && !transform.why_not_in_place.empty())
      fail("in == out, but ", transform.why_not_in_place);
    if (in != out || transform.in.type != transform.out.type) {
      check_pointer("out", out, transform.out.type, stream);
    }
    if (in != out && input.intersects(output)) {
      fail("in (", in, ") and out (", out,
           ") overlap; their address ranges must not intersect unless in == out");
    }
    check_spares_operands("out", output);
    for_each_array([&](const plans::UserArray& operand) {
      device.backend().check_memory("the array of an operation", operand.data, stream);
    });

    const std::size_t needed = executor->workspace_bytes();
    if (needed == 0 || (workspace.empty() && workspace.data() == nullptr)) return;
    if (workspace.size() < needed) {
      fail("workspace has ", workspace.size(), " bytes; this plan needs ", needed);
    }
    check_pointer("workspace", workspace.data(), {plans::scalar_of(transform.precision)}, stream);
    const Range scratch = range_of(workspace.data(), {0, static_cast<std::int64_t>(needed)});
    if (scratch.intersects(input) || scratch.intersects(output)) {
      fail("workspace (", static_cast<const void*>(workspace.data()), ") overlaps ",
           scratch.intersects(input) ? "in" : "out", "; it must be memory of its own");
    }
    check_spares_operands("workspace", scratch);
  }
};

UntypedPlan::UntypedPlan(const Device& device, const Signature& signature, const Problem& problem,
                         const std::vector<Operation>& operations, const PlanOptions& options) {
  State made{device, plans::validate(problem, signature, operations)};
  plans::validate(options);
  made.check_functions();
  if (!made.transform.empty()) {
    made.keep_operands(operations);
    made.check_operands();
    try {
      made.executor = plan_any_length(device.backend(), made.transform, options);
    } catch (const std::bad_alloc&) {
      fail("out of memory: the host cannot hold the tables for ", plans::describe(made.transform));
    }
  }
  state_ = std::make_shared<const State>(std::move(made));
}

void UntypedPlan::execute(const UntypedPointer& in, const UntypedPointer& out,
                          const ExecuteOptions& options, const void* parameters) const {
  const State& plan = state();
  if (!plan.executor) return;
  if (plan.transform.parameter_bytes > 0) check_address("parameters", parameters, 1);
  plan.check_array("in", in, plan.in_extent, plan.transform.in.type);
  plan.check_array("out", out, plan.out_extent, plan.transform.out.type);
  plan.check_arguments(in.address, out.address, options);
  plan.executor->execute({in.address, const_cast<void*>(out.address), options, parameters});
}

std::size_t UntypedPlan::workspace_bytes() const {
  return state().executor ? state().executor->workspace_bytes() : 0;
}

std::string UntypedPlan::describe() const {
  const State& plan = state();
  return text(plans::describe(plan.transform), " on ", plan.device.name(), "\n",
              plan.transform.operations, plan.executor ? plan.executor->describe() : "  no work\n");
}

const UntypedPlan::State& UntypedPlan::state() const {
  if (!state_) fail("this Plan or Pipeline has been moved from");
  return *state_;
}

}  // namespace stagefft::detail

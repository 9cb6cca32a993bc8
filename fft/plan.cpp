#include <stagefft/plan.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <optional>
#include <utility>

#include "fft/arguments.hpp"
#include "fft/backend.hpp"
#include "fft/lowered_plan.hpp"
#include "fft/streaming/streaming_executor.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/validate.hpp"

namespace stagefft::detail {

struct UntypedPlan::State {
  Device device;
  plans::Transform transform;
  /// Whether the input and the output are on the host, although the device is a GPU.
  bool from_host;
  /// Keeps alive the Buffers that the plan multiplies by. It is declared before the executor, so
  /// that it is destroyed after it.
  std::vector<std::shared_ptr<const Memory>> operands{};
  /// Null when the batch is empty.
  std::unique_ptr<const Executor> executor{};
  /// The operations' arrays. Taps are among them, but are read only while planning unless an
  /// execution replaces them.
  std::vector<plans::UserArray> arrays{};
  std::optional<std::size_t> taps_position{};
  plans::Extent in_extent = transform.extent(plans::Side::in);
  plans::Extent out_extent = transform.extent(plans::Side::out);
  bool on_cpu = device.is_cpu();
  int in_alignment = alignment_of(transform.in.type, on_cpu || from_host);
  int out_alignment = alignment_of(transform.out.type, on_cpu || from_host);

  /// For `in` and `out`.
  void check_data(const char* argument, const void* pointer, int alignment, Stream stream) const {
    if (!on_cpu && !from_host) {
      check_pointer(argument, pointer, alignment, device, stream);
      return;
    }
    check_address(argument, pointer, alignment);
    if (from_host && device.backend().place_of(pointer) == Place::device)
      fail(argument, " (", pointer, ") is a GPU's memory; a StreamingPipeline takes the host's");
  }

  /// Checks the operations' arrays and functions, and keeps the Buffers that executions will read.
  void take_operands(const std::vector<Operation>& operations, Effort effort) {
    for (const std::vector<plans::Pointwise>* work :
         {&transform.in.work, &transform.out.work, &transform.last_work}) {
      for (const plans::Pointwise& each : *work) {
        if (each.has_array()) arrays.push_back(each.operand);
        if (each.action != plans::Action::function || !on_cpu) continue;
        fail(each.operand.name, " is CUDA source and needs a GPU; this plan is for the CPU");
      }
    }
    if (transform.filter && transform.filter->taps) {
      arrays.push_back(transform.filter->taps->array);
      if (!transform.filter->taps->from_spectrum) taps_position = arrays.back().position;
    }
    if (transform.empty()) return;
    for (const plans::UserArray& array : arrays)
      take_operand(array, *plans::operand_of(operations[array.position]), effort);
  }

  void take_operand(const plans::UserArray& array, const Operand& operand, Effort effort) {
    const std::string name = text("the array of ", array.name);
    check_buffer(name.c_str(), operand.memory.get(), device);
    if (operand.is_placeholder) {
      if (effort == Effort::measure && !on_cpu && array.position != taps_position)
        fail(name, " is a placeholder; Effort::measure needs an array to read");
    } else if (array.position == taps_position) {
      check_address(name.c_str(), array.data, plans::bytes_of(array.type.scalar));
    } else {
      check_pointer(name.c_str(), array.data, alignment_of(array.type, on_cpu), device,
                    std::nullopt);
      if (operand.memory) operands.push_back(operand.memory);
    }
  }

  /// Checks a replacement, and enters it among the others.
  [[gnu::noinline]] void take(const Replacement& given, Stream stream,
                              std::span<const void*> replacements) const {
    const auto planned = std::ranges::find(arrays, given.operation, &plans::UserArray::position);
    if (planned == arrays.end())
      fail("arrays names operations[", given.operation, "], which has no array");
    const std::string name = text("the new array of ", planned->name);
    if (replacements[given.operation] != nullptr) fail(name, " is given twice");
    if (given.type != planned->type) {
      fail(name, " holds ", plans::name(given.type), "; the plan was made for ",
           plans::name(planned->type));
    }
    check_array(name.c_str(), given.array, planned->extent, planned->type, device);
    check_pointer(name.c_str(), given.array.address, alignment_of(planned->type, on_cpu), device,
                  stream);
    // A kernel that takes real data in pairs may load those of an aligned array in one access.
    const int pair_bytes = 2 * plans::bytes_of(planned->type);
    const bool in_pairs = !on_cpu && !planned->type.complex && planned->position != taps_position &&
                          (transform.kind != Kind::complex || transform.trigonometric);
    if (in_pairs && reinterpret_cast<std::intptr_t>(planned->data) % pair_bytes !=
                        reinterpret_cast<std::intptr_t>(given.array.address) % pair_bytes) {
      fail(name, " is ", given.array.address, "; it must be aligned like the plan's own, ",
           planned->data, ", modulo ", pair_bytes, " bytes");
    }
    replacements[given.operation] = given.array.address;
  }

  /// Calls `visit(array, data)` for each array that the execution reads.
  template <class Visit>
  void for_each_array(const Execution& execution, Visit visit) const {
    for (const plans::UserArray& array : arrays) {
      if (execution.data_of(array) == nullptr)
        fail(array.name, " has a placeholder; each execution must give its array in `arrays`");
      if (array.position != taps_position || execution.replaces(array))
        visit(array, execution.data_of(array));
    }
  }

  void check_spares_operands(const Execution& execution, const char* argument,
                             const Range& written) const {
    for_each_array(execution, [&](const plans::UserArray& array, const void* data) {
      if (!written.intersects(range_of(data, array.extent))) return;
      fail(argument, " overlaps the array of ", array.name, "; it must be memory of its own");
    });
  }

  void check_arguments(const Execution& execution) const {
    const void* const in = execution.in;
    const void* const out = execution.out;
    Stream stream = execution.options.stream;
    const Range input = range_of(in, in_extent);
    const Range output = range_of(out, out_extent);
    check_data("in", in, in_alignment, stream);
    if (in == out && !transform.why_not_in_place.empty())
      fail("in == out, but ", transform.why_not_in_place);
    if (in != out || in_alignment != out_alignment) {
      check_data("out", out, out_alignment, stream);
    }
    if (in != out && input.intersects(output)) {
      fail("in (", in, ") and out (", out,
           ") overlap; their address ranges must not intersect unless in == out");
    }
    if (!arrays.empty()) check_operands(execution, output);
    const std::span<std::byte> workspace = execution.options.workspace;
    if (!workspace.empty() || workspace.data() != nullptr)
      check_workspace(execution, input, output);
  }

  [[gnu::noinline]] void check_operands(const Execution& execution, const Range& output) const {
    check_spares_operands(execution, "out", output);
    if (on_cpu) return;
    for_each_array(execution, [&](const plans::UserArray& array, const void* data) {
      device.backend().check_memory(("the array of " + array.name).c_str(), data,
                                    execution.options.stream);
    });
  }

  [[gnu::noinline]] void check_workspace(const Execution& execution, const Range& input,
                                         const Range& output) const {
    const std::span<std::byte> workspace = execution.options.workspace;
    const std::size_t needed = executor->workspace_bytes();
    if (needed == 0) return;
    if (workspace.size() < needed) {
      fail("workspace has ", workspace.size(), " bytes; this plan needs ", needed);
    }
    check_pointer("workspace", workspace.data(),
                  alignment_of({plans::scalar_of(transform.precision)}, on_cpu), device,
                  execution.options.stream);
    const Range scratch = range_of(workspace.data(), {0, static_cast<std::int64_t>(needed)});
    if (scratch.intersects(input) || scratch.intersects(output)) {
      fail("workspace (", static_cast<const void*>(workspace.data()), ") overlaps ",
           scratch.intersects(input) ? "in" : "out", "; it must be memory of its own");
    }
    check_spares_operands(execution, "workspace", scratch);
  }
};

UntypedPlan::UntypedPlan(const Device& device, const Signature& signature, const Problem& problem,
                         const std::vector<Operation>& operations, const PlanOptions& options,
                         std::optional<std::int64_t> chunk_bytes) {
  State made{device, plans::validate(problem, signature, operations),
             chunk_bytes && !device.is_cpu()};
  plans::validate(options);
  if (chunk_bytes && *chunk_bytes < 1)
    fail("chunk_bytes is ", *chunk_bytes, "; it must be positive");
  made.take_operands(operations, options.effort);
  if (!made.transform.empty()) {
    try {
      made.executor = made.from_host ? plan_streaming(device.backend(), made.transform, options,
                                                      chunk_bytes.value_or(0))
                                     : plan_any_length(device.backend(), made.transform, options);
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
  check_array("in", in, plan.in_extent, plan.transform.in.type, plan.device);
  check_array("out", out, plan.out_extent, plan.transform.out.type, plan.device);
  Execution execution;  // a list of initialisers would first clear it all, which takes 5 ns
  execution.in = in.address;
  execution.out = const_cast<void*>(out.address);
  execution.options.stream = options.stream;
  execution.options.workspace = options.workspace;
  execution.parameters = parameters;
  std::array<const void*, max_operations> replacements;
  if (!options.arrays.empty()) {
    replacements.fill(nullptr);
    for (const Replacement& each : options.arrays) plan.take(each, options.stream, replacements);
    execution.replacements = replacements;
  }
  plan.check_arguments(execution);
  for (const auto& memory : plan.operands)
    plan.device.backend().keep_for_capture(options.stream, memory);
  plan.executor->execute(execution);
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

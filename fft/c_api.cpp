// The C interface. It converts arguments and exceptions, and leaves every rule to the C++ one.

#include <stagefft/stagefft.h>

#include <array>
#include <cstdio>

#include <stagefft/stagefft.hpp>

#include "plans/base/text.hpp"
#include "plans/problem/parsed_operations.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct stagefft_device : stagefft::Device {};
struct stagefft_buffer : stagefft::Buffer<std::byte> {};
struct stagefft_tuning : stagefft::Tuning {
  using Tuning::Tuning;
};
struct stagefft_plan {
  stagefft::detail::UntypedPlan plan;
  /// Of each operation's array.
  std::vector<stagefft::ElementType> types;
  std::string description = plan.describe();
};
// NOLINTEND(readability-identifier-naming)

namespace stagefft {
namespace {

/// It has a fixed size, so that it can also report that memory has run out.
thread_local std::array<char, 4096> last_error{};

stagefft_status guarded(const auto& action) noexcept {
  try {
    action();
    return STAGEFFT_OK;
  } catch (const std::exception& error) {
    std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
    return dynamic_cast<const Error*>(&error) != nullptr ? STAGEFFT_ERROR : STAGEFFT_SYSTEM_ERROR;
  }
}

template <class Type>
Type& at(Type* pointer, const char* name) {
  if (pointer == nullptr) fail(name, " is a null pointer");
  return *pointer;
}

template <class Handle>
stagefft_status create(Handle** handle, const auto& make) noexcept {
  return guarded([&] {
    at(handle, "the handle's address") = nullptr;
    *handle = make();
  });
}

/// Null is an empty list if that is `optional`.
template <class Type>
std::vector<Type> list_of(const Type* first, std::int64_t count, const char* name,
                          bool optional = false) {
  if (count < 0) fail(name, " has ", count, " entries; a count cannot be negative");
  if (count == 0 || (optional && first == nullptr)) return {};
  return {&at(first, name), first + count};
}

ElementType type_of(int code, const char* name) {
  static_assert(STAGEFFT_INT32 - 1 == static_cast<int>(Scalar::int32));
  const int scalar = code & ~STAGEFFT_COMPLEX;
  if (scalar < STAGEFFT_INT8 || scalar > STAGEFFT_INT32) {
    fail(name, " is ", code,
         "; it must be a type such as STAGEFFT_FP32, plus STAGEFFT_COMPLEX if it is that");
  }
  return {static_cast<Scalar>(scalar - 1), scalar != code};
}

Operand operand_of(const stagefft_array& array) {
  Operand made(type_of(array.type, "an array's type"), array.data,
               list_of(array.shape, array.rank, "an array's shape"),
               list_of(array.strides, array.rank, "an array's strides", true));
  made.is_placeholder = array.data == nullptr;
  return made;
}

template <class Value>
Value or_default(Value given, Value otherwise) {
  return given != 0 ? given : otherwise;
}

/// `axes` counts the transformed ones.
Operation operation_of(const stagefft_operation& given, int axes) {
  const auto lengths = [&] { return list_of(given.lengths, axes, "lengths"); };
  const auto first = [&] { return list_of(given.first, axes, "first", true); };
  auto* const stream = static_cast<Stream>(given.stream);
  switch (given.kind) {
      // clang-format off
    case STAGEFFT_FRAMES:      return Frames{given.axis, given.hop, given.length, given.start,
                                             given.reflect != 0 ? Edges::reflect : Edges::zeros};
    case STAGEFFT_MULTIPLY:    return Multiply{operand_of(given.array), given.conjugated != 0};
    case STAGEFFT_ADD:         return Add{operand_of(given.array)};
    case STAGEFFT_FUNCTION:    return Function{&at(given.source, "source")};
    case STAGEFFT_CONJUGATE:   return Conjugate{};
    case STAGEFFT_REAL_PART:   return RealPart{};
    case STAGEFFT_MAGNITUDE:   return Magnitude{};
    case STAGEFFT_POWER:       return Power{};
    case STAGEFFT_LOG:         return Log{given.floor, or_default(given.factor, 1.0)};
    case STAGEFFT_SUM:         return Sum{given.axis};
    case STAGEFFT_PAD:         return Pad{lengths(), first()};
    case STAGEFFT_SHIFT:       return Shift{};
    case STAGEFFT_FFT:         return Fft{given.full_spectrum != 0};
    case STAGEFFT_DCT:         return Dct{or_default(given.type, 2)};
    case STAGEFFT_DST:         return Dst{or_default(given.type, 2)};
    case STAGEFFT_CONVOLVE:    return Convolve{operand_of(given.array), stream};
    case STAGEFFT_CORRELATE:   return Correlate{operand_of(given.array), stream};
    case STAGEFFT_FILTER:      return Filter{operand_of(given.array), given.full_spectrum != 0};
    case STAGEFFT_CROP:        return Crop{lengths(), first()};
    case STAGEFFT_OVERLAP_ADD: return OverlapAdd{given.axis, given.hop, given.length, given.start};
    // clang-format on
    default:
      fail("an operation's kind is ", given.kind, "; it must be one such as STAGEFFT_FFT");
  }
}

stagefft_plan* make_plan(const Device& device, const stagefft_problem& given,
                         const std::vector<stagefft_operation>& list,
                         const stagefft_plan_options& options) {
  const Problem problem{list_of(given.shape, given.rank, "shape"),
                        list_of(given.axes, given.axis_count, "axes"),
                        list_of(given.in_strides, given.rank, "in_strides", true),
                        list_of(given.out_strides, given.rank, "out_strides", true),
                        given.inverse != 0 ? Direction::inverse : Direction::forward,
                        or_default(given.scale, 1.0)};
  std::vector<Operation> operations;
  std::vector<ElementType> types;
  for (const stagefft_operation& each : list) {
    operations.push_back(operation_of(each, or_default(given.axis_count, 1)));
    const Operand* operand = plans::operand_of(operations.back());
    types.push_back(operand != nullptr ? operand->type : ElementType{});
  }
  return new stagefft_plan{{device,
                            {type_of(given.in_type, "in_type"), type_of(given.out_type, "out_type"),
                             options.parameter_bytes},
                            problem,
                            operations,
                            {or_default(options.max_pass_stages, max_stages),
                             or_default(options.max_high_stages, max_stages),
                             options.measure != 0 ? Effort::measure : Effort::estimate,
                             options.tuning, options.threads}},
                           types};
}

void execute(const stagefft_plan& plan, const void* in, void* out,
             const stagefft_execute_options& given) {
  ExecuteOptions options{static_cast<Stream>(given.stream),
                         {static_cast<std::byte*>(given.workspace), given.workspace_bytes}};
  for (const auto& [position, data] :
       list_of(given.arrays, static_cast<std::int64_t>(given.array_count), "arrays")) {
    options.arrays.emplace_back(
        position, position < plan.types.size() ? plan.types[position] : ElementType{}, data);
  }
  plan.plan.execute(in, out, options, given.parameters);
}

}  // namespace
}  // namespace stagefft

using stagefft::at;
using stagefft::create;
using stagefft::Device;
using stagefft::guarded;

const char* stagefft_last_error() { return stagefft::last_error.data(); }

stagefft_status stagefft_device_best(stagefft_device** device) {
  return create(device, [] { return new stagefft_device{Device::best()}; });
}
stagefft_status stagefft_device_cpu(stagefft_device** device) {
  return create(device, [] { return new stagefft_device{Device::cpu()}; });
}
stagefft_status stagefft_device_cuda(stagefft_device** device, int ordinal) {
  return create(device, [&] { return new stagefft_device{Device::cuda(ordinal)}; });
}
stagefft_status stagefft_device_is_cpu(const stagefft_device* device, int* is_cpu) {
  return guarded([&] { at(is_cpu, "is_cpu") = int{at(device, "device").is_cpu()}; });
}
stagefft_status stagefft_device_synchronize(const stagefft_device* device) {
  return guarded([&] { at(device, "device").synchronize(); });
}
void stagefft_device_destroy(stagefft_device* device) { delete device; }

stagefft_status stagefft_buffer_create(stagefft_buffer** buffer, const stagefft_device* device,
                                       size_t bytes) {
  return create(buffer, [&] { return new stagefft_buffer{{at(device, "device"), bytes}}; });
}
void* stagefft_buffer_data(stagefft_buffer* buffer) {
  return buffer != nullptr ? buffer->data() : nullptr;
}
stagefft_status stagefft_buffer_copy_from_host(stagefft_buffer* buffer, const void* host,
                                               size_t bytes, void* stream) {
  return guarded([&] {
    at(buffer, "buffer")
        .copy_from_host({&at(static_cast<const std::byte*>(host), "host"), bytes},
                        static_cast<stagefft::Stream>(stream));
  });
}
stagefft_status stagefft_buffer_copy_to_host(const stagefft_buffer* buffer, void* host,
                                             size_t bytes, void* stream) {
  return guarded([&] {
    at(buffer, "buffer")
        .copy_to_host({&at(static_cast<std::byte*>(host), "host"), bytes},
                      static_cast<stagefft::Stream>(stream));
  });
}
void stagefft_buffer_destroy(stagefft_buffer* buffer) { delete buffer; }

stagefft_status stagefft_tuning_create(stagefft_tuning** tuning, const char* path) {
  return create(tuning,
                [&] { return path != nullptr ? new stagefft_tuning(path) : new stagefft_tuning; });
}
stagefft_status stagefft_tuning_save(const stagefft_tuning* tuning, const char* path) {
  return guarded([&] { at(tuning, "tuning").save(&at(path, "path")); });
}
void stagefft_tuning_destroy(stagefft_tuning* tuning) { delete tuning; }

stagefft_status stagefft_plan_create(stagefft_plan** plan, const stagefft_device* device,
                                     const stagefft_problem* problem,
                                     const stagefft_plan_options* options) {
  stagefft_operation fft{};
  fft.kind = STAGEFFT_FFT;
  return stagefft_pipeline_create(plan, device, problem, &fft, 1, options);
}
stagefft_status stagefft_pipeline_create(stagefft_plan** plan, const stagefft_device* device,
                                         const stagefft_problem* problem,
                                         const stagefft_operation* operations,
                                         size_t operation_count,
                                         const stagefft_plan_options* options) {
  return create(plan, [&] {
    return stagefft::make_plan(
        at(device, "device"), at(problem, "problem"),
        stagefft::list_of(operations, static_cast<std::int64_t>(operation_count), "operations"),
        options != nullptr ? *options : stagefft_plan_options{});
  });
}
stagefft_status stagefft_plan_execute(const stagefft_plan* plan, const void* in, void* out,
                                      const stagefft_execute_options* options) {
  return guarded([&] {
    stagefft::execute(at(plan, "plan"), in, out,
                      options != nullptr ? *options : stagefft_execute_options{});
  });
}
stagefft_status stagefft_plan_workspace_bytes(const stagefft_plan* plan, size_t* bytes) {
  return guarded([&] { at(bytes, "bytes") = at(plan, "plan").plan.workspace_bytes(); });
}
stagefft_status stagefft_plan_describe(const stagefft_plan* plan, const char** text) {
  return guarded([&] { at(text, "text") = at(plan, "plan").description.c_str(); });
}
void stagefft_plan_destroy(stagefft_plan* plan) { delete plan; }

stagefft_status stagefft_next_fast_length(int64_t length, int64_t* fast) {
  return guarded([&] { at(fast, "fast") = stagefft::next_fast_length(length); });
}

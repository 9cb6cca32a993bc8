#include "fft/gpu/launch.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory_resource>
#include <span>

#include "fft/gpu/fused_words.hpp"
#include "fft/kernels/arguments.cuh"
#include "plans/base/powers.hpp"

namespace stagefft::gpu {
namespace {

using Arguments = kernels::PassArguments<kernels::max_digits>;
using Bytes = std::vector<std::byte>;

/// Lets a kernel divide by `size` with a multiply and a shift, after Granlund and Montgomery. That
/// is exact for numbers below 2^31. A kernel with more lines divides in 64 bits instead.
kernels::Reciprocal reciprocal(std::int64_t size) {
  const std::int64_t divisor = std::min(size, plans::two_to(31));
  const int shift = plans::ceil_log2(divisor);
  const std::int64_t multiplier = (((plans::two_to(shift) - divisor) << 32) / divisor) + 1;
  return {static_cast<unsigned>(multiplier), static_cast<unsigned>(shift)};
}

kernels::LineDigit line_digit(const plans::Axis& axis, const plans::MirrorDigit& mirror) {
  return {.size = static_cast<unsigned long long>(axis.size),
          .in_stride = axis.in_stride,
          .out_stride = axis.out_stride,
          .frequency_stride = static_cast<int>(axis.frequency_stride),
          .reciprocal = reciprocal(axis.size),
          .mirror_size = static_cast<int>(mirror.size)};
}

kernels::Strides strides(const plans::Addressing& addressing, plans::Format format,
                         plans::Side side) {
  kernels::Strides made{.part = format.part_stride, .segments = {}};
  std::ranges::transform(addressing.segments, std::begin(made.segments),
                         [&](const plans::Axis& axis) { return axis.stride(side); });
  return made;
}

Arguments pass_arguments(const Runtime& runtime, const plans::ScheduledPass& pass,
                         Precision precision, Holdings& holdings) {
  const plans::Addressing& addressing = pass.addressing;
  const auto load = [&](const std::optional<RootTable>& table) {
    return table ? holdings.emplace_back(runtime.load_table(*table)).get() : nullptr;
  };
  Arguments arguments{};
  arguments.in_strides = strides(addressing, addressing.in, plans::Side::in);
  arguments.out_strides = strides(addressing, addressing.out, plans::Side::out);
  arguments.lines = static_cast<unsigned long long>(pass.group_lines());
  arguments.scale = pass.scale;
  arguments.lookahead = static_cast<unsigned>(pass.resident_tiles);
  const plans::Axis terms = addressing.terms.value_or(plans::Axis{});
  arguments.terms = static_cast<unsigned>(terms.size);
  arguments.term_stride = terms.in_stride;
  const auto load_roots = [&](const plans::ScheduledPass& of, const void** tables) {
    std::ranges::transform(of.layout.steps, tables, [&](const plans::Step& step) {
      return load(root_table(precision, of, step));
    });
  };
  load_roots(pass, &arguments.roots[0]);
  if (pass.role.convolves) load_roots(pass.way_back(), &arguments.roots[kernels::max_steps]);
  arguments.fix_up_roots = load(fix_up_table(precision, pass));
  for (std::size_t each = 0; each < addressing.lines.size(); ++each) {
    arguments.digits[each] =
        line_digit(addressing.lines[each],
                   pass.role.mirror_lines ? addressing.mirror_digits[each] : plans::MirrorDigit{});
  }
  return arguments;
}

/// Where a pass's kernels::FusedArguments has a word. That struct's size depends on the kernel, so
/// the host writes it as bytes.
std::size_t word_offset(const plans::ScheduledPass& pass, std::size_t word) {
  return offsetof(Arguments, digits) + (pass.addressing.lines.size() * sizeof(kernels::LineDigit)) +
         (word * sizeof(Word::value));
}

/// After the parameters, for the struct's own padding.
constexpr std::size_t spare_bytes = 16;

/// The bytes of the pass's kernels::FusedArguments: the part of `arguments` that its kernel has,
/// then the words, and then room for the parameters.
Bytes serialized(const Arguments& arguments, const plans::ScheduledPass& pass,
                 const plans::Transform& transform) {
  const std::vector<Word> words = fused_words(pass, transform);
  const std::size_t parameters = (word_offset(pass, words.size()) + 15) / 16 * 16;
  Bytes bytes(parameters + transform.parameter_bytes + spare_bytes);
  std::memcpy(bytes.data(), &arguments, word_offset(pass, 0));
  for (std::size_t number = 0; const Word& word : words)
    std::memcpy(&bytes[word_offset(pass, number++)], &word.value, sizeof(word.value));
  return bytes;
}

std::int64_t address_of(const RunArguments& given, plans::Array array) {
  if (array == plans::Array::in) return reinterpret_cast<std::intptr_t>(given.in);
  return reinterpret_cast<std::intptr_t>(array == plans::Array::out ? given.out : given.workspace);
}

/// Writes the arguments that change from one run to the next.
void fill_in(std::span<std::byte> bytes, const plans::ScheduledPass& pass,
             const RunArguments& given, std::size_t parameter_bytes) {
  const auto put = [&](std::size_t offset, std::int64_t word) {
    std::memcpy(&bytes[offset], &word, sizeof(word));
  };
  put(offsetof(Arguments, in), address_of(given, pass.in.array) + pass.in.offset);
  put(offsetof(Arguments, out), address_of(given, pass.out.array) + pass.out.offset);
  put(offsetof(Arguments, continues_sum), given.continues_sum ? 1 : 0);
  put(offsetof(Arguments, is_first_chunk), given.is_first_chunk ? 1 : 0);
  for (std::size_t number = 0; number < pass.affine_indices.size(); ++number) {
    put(word_offset(pass, number * words_per_index(pass)),
        pass.affine_indices[number].origin + given.index_offsets[static_cast<int>(number)]);
  }
  if (given.parameters != nullptr)
    std::memcpy(bytes.last(parameter_bytes + spare_bytes).data(), given.parameters,
                parameter_bytes);
}

kernels::JoinArguments join_arguments(const plans::Join& join, std::byte* counters) {
  kernels::JoinArguments made{.counters = reinterpret_cast<unsigned*>(counters),
                              .buffer_bytes = join.buffer_bytes(),
                              .buffers = static_cast<unsigned>(join.buffers),
                              .groups = static_cast<unsigned>(join.groups),
                              .lead = static_cast<unsigned>(join.lead),
                              .group_turns = static_cast<unsigned>(join.group_turns()),
                              .tiles = {},
                              .per_group_turns = reciprocal(join.group_turns()),
                              .per_buffers = reciprocal(join.buffers)};
  std::ranges::transform(join.tiles, std::begin(made.tiles),
                         [](std::int64_t tiles) { return static_cast<unsigned>(tiles); });
  return made;
}

}  // namespace

LoadedLaunch::LoadedLaunch(const Runtime& runtime, plans::Launch launch,
                           const plans::Transform& transform, const LoadedKernel& kernel,
                           Holdings& holdings)
    : launch_(std::move(launch)),
      kernel_(kernel),
      blocks_(static_cast<unsigned>(launch_.blocks())),
      parameter_bytes_(transform.parameter_bytes) {
  holdings.push_back(kernel.owner);
  for (const plans::ScheduledPass& pass : launch_.passes) {
    arguments_.push_back(
        serialized(pass_arguments(runtime, pass, transform.precision, holdings), pass, transform));
  }
}

void LoadedLaunch::run(const Runtime& runtime, const RunArguments& given, Stream stream) const {
  kernels::JoinArguments join{};
  // A small transform takes less time on the GPU than this function does, so it avoids the heap.
  std::array<std::byte, 4096> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::array<void*, 1 + kernels::max_joined_passes> pointers = {&join};
  for (std::size_t each = 0; each < arguments_.size(); ++each) {
    const Bytes& fixed = arguments_[each];
    const std::span bytes(static_cast<std::byte*>(memory.allocate(fixed.size())), fixed.size());
    std::ranges::copy(fixed, bytes.begin());
    fill_in(bytes, launch_.passes[each], given, parameter_bytes_);
    pointers.at(1 + each) = bytes.data();
  }
  if (launch_.join) {
    join = join_arguments(*launch_.join, given.workspace + launch_.counter_offset);
    runtime.clear(join.counters, static_cast<std::size_t>(launch_.join->counter_bytes()), stream);
  }
  runtime.launch(kernel_, blocks_, &pointers.at(launch_.join ? 0 : 1), stream);
}

}  // namespace stagefft::gpu

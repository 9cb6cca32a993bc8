// Writes the C++ name of the template instantiation that runs a launch. Each function here spells
// one type or constant of fft/kernels, with its arguments in the order in which they are declared.

#include "fft/gpu/kernel.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <utility>

#include "fft/gpu/functions.hpp"
#include "fft/gpu/fused_words.hpp"
#include "fft/gpu/roots.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::gpu {
namespace {

const char* roots_name(const std::optional<RootTable>& table) {
  if (!table) return "Roots::none";
  return table->two_level() ? "Roots::two_level" : "Roots::table";
}

/// A kernels::MirrorDigits, whose masks have one bit for each digit of a line's number.
std::string mirror_digits_name(const std::vector<plans::MirrorDigit>& digits) {
  std::uint64_t negated = 0;
  std::uint64_t borrows = 0;
  for (const plans::MirrorDigit& digit : digits | std::views::reverse) {
    negated = (2 * negated) + (digit.size > 1 ? 1 : 0);
    borrows = (2 * borrows) + (digit.borrows ? 1 : 0);
  }
  const auto picks_first =
      std::ranges::find_if(digits, &plans::MirrorDigit::picks_first) - digits.begin();
  return text("{", negated, ", ", borrows, ", ", picks_first, "}");
}

/// PassTraits::in_pitch and out_pitch. They go into the name only for other lengths than powers of
/// two, which seldom share a kernel anyway.
std::string pitches_name(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  const plans::Axis& lines = pass.addressing.lines.front();
  const auto is_small = [&](plans::Side side) {
    return lines.stride(side) > 0 &&
           lines.stride(side) <= 2 * pass.tiling.length() * pass.role.point_bytes &&
           !pass.aligns(side);
  };
  const bool known =
      !plans::is_power_of_two(plans::volume(transform.axes)) && pass.addressing.lines.size() == 1 &&
      lines == plans::Axis{lines.size, lines.in_stride, lines.out_stride} &&
      is_small(plans::Side::in) && is_small(plans::Side::out) && !pass.role.mirror_lines;
  return known ? text(lines.in_stride, ", ", lines.out_stride) : "0, 0";
}

std::string traits_name(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  constexpr std::array discards = {"nothing", "rows", "columns"};
  constexpr std::array fix_ups = {"none", "on_load", "on_store", "between"};
  const plans::Addressing& addressing = pass.addressing;
  const std::string fix_up =
      text("{FixUp::", fix_ups.at(static_cast<std::size_t>(pass.role.fix_up)), ", ",
           mirror_digits_name(addressing.mirror_digits), ", ",
           pass.role.mirror_lines ? addressing.cut_points() : 1, ", ",
           roots_name(fix_up_table(transform.precision, pass)), "}");
  // A pass that prefetches must know where its group ends.
  const bool whole_tiles =
      pass.role.frames || (pass.groups > 1 && pass.group_lines() % pass.lines_per_tile() == 0 &&
                           !pass.tiling.prefetches);
  return text("PassTraits{", addressing.lines.size(), ", ", pitches_name(pass, transform), ", ",
              pass.inverse, ", ", addressing.earlier_points, ", ", pass.centred, ", ",
              pass.tiling.prefetches, ", ", pass.loads_early,
              ", Discard::", discards.at(static_cast<std::size_t>(pass.discards)), ", ",
              whole_tiles, ", ", pass.aligns(plans::Side::in), ", ", pass.aligns(plans::Side::out),
              ", ", pass.out.has_fixed_folds && pass.role.fix_up != plans::FixUp::on_store, ", ",
              fix_up, ", ", pass.role.convolves, ", ",
              addressing.terms && !pass.role.overlap_adds(), ", ", pass.affine_indices.size(), ", ",
              pass.moves.size(), ", ", pass.input_move.value_or(-1), ", ",
              transform.parameter_bytes, "}");
}

/// Of the stages [begin, end).
std::string radices_name(const plans::TileLayout& layout, int begin, int end) {
  return templated("Radices", {layout.radices.begin() + begin, layout.radices.begin() + end});
}

std::string fft_name(const plans::ScheduledPass& pass, Precision precision) {
  const int stages = pass.tiling.stages();
  int axis_starts = 0;
  for (const int stage : pass.addressing.segment_starts()) {
    if (stage > 0 && stage < stages) axis_starts |= 1 << stage;
  }
  std::string steps;
  for (const plans::Step& step : pass.layout.steps) {
    steps += text(steps.empty() ? "" : ", ", "Step<", pass.tiling.threads, ", ",
                  radices_name(pass.layout, 0, stages), ", ", step.first_stage, ", ", step.stages,
                  ", ", axis_starts, ", ", roots_name(root_table(precision, pass, step)), ", ",
                  templated("TileDigits", step.registers), ", ",
                  templated("TileDigits", step.threads), ", ", templated("TileDigits", step.blocks),
                  ", ", templated("SlotWeights", step.slot_weights), ">");
  }
  return text("BlockFft<", steps, ">");
}

std::string constants_name(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  std::string values;
  for (const Word& word : fused_words(pass, transform))
    values += text(values.empty() ? "" : ", ", word.is_constant ? text(word.value) : "varies");
  return text("Constants<", values, ">");
}

/// Whether a transform's elements have no gaps on this side, other than those that pad real rows to
/// the length of their spectra. Its passes' strides then follow from its lengths.
bool is_dense(const plans::Transform& transform, plans::Side side) {
  std::int64_t tight = 1;
  std::int64_t padded = 1;
  for (std::size_t axis = transform.axes.size(); axis-- > 0;) {
    const std::int64_t stride = transform.axes[axis].stride(side);
    const std::int64_t points = transform.points(side, axis);
    if (stride != tight && stride != padded) return false;
    tight = stride * points;
    padded = transform.halves(axis) && transform.is_real(side) ? 2 * ((points / 2) + 1) : tight;
  }
  return true;
}

/// A stride that is part of the name is a constant in the kernel, which saves instructions and
/// registers. But each new value needs another kernel, so only those of a dense line or transform
/// go in. A fold takes every other element, and may run backwards.
std::string segment_names(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  const plans::Addressing& addressing = pass.addressing;
  const std::vector<int> starts = addressing.segment_starts();
  const bool all_dense =
      is_dense(transform, plans::Side::in) && is_dense(transform, plans::Side::out);
  std::string names;
  for (std::size_t number = 0; const plans::Axis& segment : addressing.segments) {
    const auto known = [&](std::int64_t stride) {
      const std::int64_t points = plans::volume(addressing.segments) / segment.size;
      const std::int64_t dense = all_dense ? plans::two_to(30) : 2 * points * pass.role.point_bytes;
      const bool is_common = pass.in.has_fixed_folds || pass.out.has_fixed_folds
                                 ? std::abs(stride) <= dense
                                 : stride > 0 && stride < dense;
      return is_common ? stride : 0;
    };
    names += text(", Segment<", number, ", ", starts[number], ", ",
                  radices_name(pass.layout, starts[number], starts[number + 1]), ", ",
                  known(segment.in_stride), ", ", known(segment.out_stride), ">");
    ++number;
  }
  return names;
}

/// `part_stride` is 0 unless it is to be a constant.
std::string format_name(plans::Format format, bool evict_first, std::int64_t part_stride = 0) {
  constexpr std::array storages = {"complex", "split", "real"};
  return text("Format{Storage::", storages.at(static_cast<std::size_t>(format.storage)),
              ", Scalar::", plans::name(format.scalar), ", ", evict_first, ", ", part_stride, "}");
}

std::string operation_name(const plans::GpuPointwise& fused) {
  constexpr std::array kinds = {"Values::complex", "Values::real", "Values::pair"};
  const char* values = kinds.at(static_cast<std::size_t>(fused.values));
  const plans::Pointwise& work = fused.work;
  switch (work.action) {
    case plans::Action::add:
      return text("Add<", values, ", ", work.affine_index, ", ", format_name(fused.operand, false),
                  ">");
    case plans::Action::conjugate:
      return text("Conjugate<", values, ">");
    case plans::Action::real_part:
      return text("RealPart<", values, ">");
    case plans::Action::magnitude:
      return text("Magnitude<", values, ">");
    case plans::Action::log:
      return streamed(std::hexfloat, "Log<", values, ", ", work.log.floor, ", ", work.log.factor,
                      ">");
    case plans::Action::alternate:
      return text("Alternate<", values, ", ", work.affine_index, ">");
    case plans::Action::power:
      return text("Power<", values, ">");
    case plans::Action::function:
      return text("Function<", values, ", ", work.affine_index, ", ", caller_name(work), ">");
    case plans::Action::half_spectrum:
      return text("HalfSpectrum<", work.affine_index, ", ", work.half.doubles, ", ",
                  work.half.has_real_ends, ">");
    case plans::Action::multiply:
      break;
  }
  return text("Multiply<", values, ", ", work.affine_index, ", ", format_name(fused.operand, false),
              ", ", work.conjugated, ">");
}

std::string bounds_name(const std::vector<int>& numbers, bool has_long_positions = false) {
  std::string name = has_long_positions ? "Bounds<unsigned long long" : "Bounds<unsigned";
  for (const int number : numbers) name += text(", ", number);
  return name + ">";
}

std::string folds_name(const plans::GpuPort& port, const std::vector<plans::Move>& moves) {
  std::string names;
  for (const plans::GpuFold& each : port.folds) {
    names +=
        text(names.empty() ? "" : ", ", "Folding<", port.has_long_positions ? "long long" : "int",
             each.fold == plans::Fold::wrap ? ", Fold::wrap, " : ", Fold::reflect, ", each.position,
             ", ", each.move, ", ", each.moves_address);
    for (const int number : port.affine_indices()) {
      if (moves[each.move].step.index_strides[number] != 0) names += text(", ", number);
    }
    names += ">";
  }
  return text("Folds<", names, ">");
}

/// `side` is "in" or "out".
std::string port_name(const char* side, plans::GpuPort port,
                      const std::vector<plans::Move>& moves) {
  if (const std::vector<int> edges = std::exchange(port.edges, {}); !edges.empty()) {
    plans::GpuPort interior = port;
    interior.folds.clear();
    std::erase_if(interior.bounds,
                  [&](int number) { return std::ranges::count(edges, number) > 0; });
    port.split_pairs();
    return text("PortWithEdges<", bounds_name(edges, port.has_long_positions), ", ",
                port_name(side, interior, moves), ", ", port_name(side, port, moves), ">");
  }
  const std::int64_t part = port.format.part_stride;
  const bool is_common = port.has_fixed_folds && std::abs(part) < plans::two_to(30);
  std::string name = text(
      "Port<Side::", side, ", ", format_name(port.format, port.evict_first, is_common ? part : 0),
      ", ", folds_name(port, moves), ", ", bounds_name(port.bounds, port.has_long_positions));
  for (const plans::GpuPointwise& each : port.work) name += ", " + operation_name(each);
  return name + ">";
}

std::string input_name(const plans::ScheduledPass& pass) {
  std::string port = port_name("in", pass.in, pass.moves);
  if (!pass.role.slides()) return port;
  return text("SlidingSum<", pass.role.input_terms, ", ", pass.frame_index, ", ", port, ">");
}

std::string output_name(const plans::ScheduledPass& pass) {
  std::string port = port_name("out", pass.out, pass.moves);
  if (!pass.role.overlap_adds()) return port;
  const auto carry_slot = (pass.layout.shared_bytes / pass.role.point_bytes) -
                          plans::carry_points(pass.tiling, pass.role);
  return text("OverlapAdd<", pass.signal.hop, ", ", pass.out.has_pairs, ", ", pass.signal.move,
              ", ", carry_slot, ", ", port_name("out", pass.signal.port, pass.moves), ", ", port,
              ">");
}

std::string convolution_name(const plans::ScheduledPass& pass, Precision precision) {
  if (!pass.role.convolves) return "NoConvolution";
  const plans::GpuFilter& filter = pass.filter;
  return text("Convolution<Factors<", format_name(filter.format, false), ", ", filter.index(), ", ",
              filter.work.back().work.affine_index, ", ", filter.work.front().work.conjugated, ", ",
              filter.symmetrizes, ", ", folds_name(filter, pass.moves), ", ",
              bounds_name(filter.bounds), ">, ", fft_name(pass.way_back(), precision), ">");
}

std::string pass_name(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  const Precision precision = transform.precision;
  const bool many_lines = plans::volume(pass.addressing.lines) > plans::two_to(31);
  return text("Pass<", precision == Precision::fp32 ? "float, " : "double, ",
              many_lines ? "unsigned long long, " : "unsigned, ", traits_name(pass, transform),
              ", ", constants_name(pass, transform), ", ", input_name(pass), ", ",
              fft_name(pass, precision), ", ", convolution_name(pass, precision), ", ",
              output_name(pass), segment_names(pass, transform), ">");
}

Kernel kernel_for(const plans::Launch& launch, const plans::Transform& transform) {
  const plans::Tiling& tiling = launch.passes.front().tiling;
  Kernel kernel{.name = text(launch.join ? "joined<" : "single<", tiling.resident_blocks),
                .shape = {.threads = tiling.threads, .blocks_per_cluster = tiling.cluster}};
  for (const plans::ScheduledPass& pass : launch.passes) {
    kernel.name += ", " + pass_name(pass, transform);
    add_functions(kernel, pass.in);
    add_functions(kernel, pass.out);
    add_functions(kernel, pass.signal.port);
    kernel.shape.shared_bytes = std::max(kernel.shape.shared_bytes, pass.layout.shared_bytes);
  }
  kernel.name += ">";
  return kernel;
}

}  // namespace

std::string Kernel::program() const {
  if (stands_alone) return source;
  return text("#include \"fft/kernels/kernels.cuh\"\n", source,
              "using namespace stagefft::kernels;\n");
}

std::vector<Kernel> kernels_for(const plans::Schedule& schedule) {
  std::vector<Kernel> kernels;
  for (const plans::Variant* variant : schedule.variants()) {
    for (const plans::ChunkLoop& loop : *variant) {
      for (const plans::Launch& launch : loop.launches) {
        kernels.push_back(kernel_for(launch, schedule.transform()));
      }
    }
  }
  return kernels;
}

std::vector<Kernel> kernels_for(const std::vector<plans::Schedule>& schedules) {
  std::vector<Kernel> kernels;
  for (const plans::Schedule& schedule : schedules)
    std::ranges::move(kernels_for(schedule), std::back_inserter(kernels));
  return kernels;
}

}  // namespace stagefft::gpu

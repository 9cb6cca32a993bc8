#include "fft/gpu/kernel.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>

#include "fft/gpu/functions.hpp"
#include "fft/gpu/port.hpp"
#include "fft/gpu/roots.hpp"
#include "plans/powers.hpp"
#include "plans/text.hpp"

namespace stagefft::gpu {
namespace {

const char* roots_name(const std::optional<RootTable>& table) {
  if (!table) return "Roots::none";
  return table->split() ? "Roots::split" : "Roots::table";
}

std::string mirrors_name(const std::vector<plans::Mirror>& mirrors) {
  std::uint64_t digits = 0;
  std::uint64_t borrows = 0;
  for (const plans::Mirror& mirror : mirrors | std::views::reverse) {
    digits = (2 * digits) + (mirror.size > 1 ? 1 : 0);
    borrows = (2 * borrows) + (mirror.borrows ? 1 : 0);
  }
  const auto picks_first =
      std::ranges::find_if(mirrors, &plans::Mirror::picks_first) - mirrors.begin();
  return text("{", digits, ", ", borrows, ", ", picks_first, "}");
}

std::string traits_name(const plans::Pass& pass, const plans::Transform& transform) {
  const int element_bytes = plans::complex_bytes(transform.precision);
  constexpr std::array places = {"none", "on_load", "on_store", "between"};
  const plans::Traversal& traversal = pass.traversal;
  const std::string fold = text(
      std::boolalpha, "{Fold::", places.at(static_cast<std::size_t>(traversal.fold)), ", ",
      mirrors_name(traversal.mirrors), ", ", traversal.has_twins() ? traversal.cut_stages() : 0,
      ", ", roots_name(fold_table(transform.precision, traversal)), "}");
  return text(std::boolalpha, "PassTraits{", traversal.lines.size(), ", ", pass.inverse, ", ",
              traversal.earlier_stages, ", ", pass.centred, ", ", pass.tiling.prefetches, ", ",
              pass.aligns(&plans::Axis::in_stride, element_bytes), ", ",
              pass.aligns(&plans::Axis::out_stride, element_bytes), ", ", fold, ", ",
              traversal.convolves, ", ", traversal.terms.has_value(), ", ", pass.tracks.size(),
              ", ", transform.parameter_bytes, "}");
}

std::string fft_name(const plans::Pass& pass, Precision precision) {
  int axis_starts = 0;
  for (const int stage : pass.traversal.segment_bounds()) {
    if (stage > 0 && stage < pass.tiling.stages) axis_starts |= 1 << stage;
  }
  std::string name = "BlockFft<" + templated("Slot", pass.layout.slot_weights);
  for (const plans::Step& step : pass.layout.steps) {
    name += text(", Step<", step.first_stage, ", ", step.stages, ", ", axis_starts, ", ",
                 roots_name(root_table(precision, pass.traversal, step)), ", ",
                 templated("Bits", step.registers), ", ", templated("Bits", step.threads), ", ",
                 templated("Bits", step.blocks), ">");
  }
  return name + ">";
}

/// Strides are compiled in where a line is dense, or is so but for the padding of real rows. So are
/// a track's that are zero or a small power of two.
std::string segment_names(const plans::Pass& pass, int element_bytes) {
  constexpr int unknown = -1;
  const plans::Traversal& traversal = pass.traversal;
  const std::vector<int> bounds = traversal.segment_bounds();
  std::string names;
  for (std::size_t number = 0; const plans::Axis& segment : traversal.segments) {
    const auto known = [&](std::int64_t stride) {
      const std::int64_t points = plans::volume(traversal.segments) / segment.size;

      return stride > 0 && stride < 2 * points * element_bytes ? stride : unknown;
    };
    names += text(", Segment<", number, ", ", bounds[number], ", ", plans::ceil_log2(segment.size),
                  ", ", known(segment.in_stride), ", ", known(segment.out_stride));
    for (int track = 0; track < std::ssize(pass.tracks); ++track) {
      const std::int64_t stride = segment.tracks[track];
      const bool simple = stride >= 0 && stride < plans::two_to(30) && (stride & (stride - 1)) == 0;
      names += text(", ", simple ? stride : unknown);
    }
    names += ">";
    ++number;
  }
  return names;
}

std::string convolution_name(const plans::Pass& pass, Precision precision) {
  if (!pass.filter_track) return "NoConvolution";
  return text("Convolution<", *pass.filter_track, ", ", templated("Bounds", pass.filter_bounds),
              ", ", fft_name(pass.way_back(), precision), ">");
}

std::string pass_name(const plans::Pass& pass, const plans::Transform& transform) {
  const Precision precision = transform.precision;
  const bool many_lines = plans::volume(pass.traversal.lines) > plans::two_to(31);
  return text("Pass<", precision == Precision::fp32 ? "float, " : "double, ",
              many_lines ? "unsigned long long, " : "unsigned, ", traits_name(pass, transform),
              ", ", port_name("in", pass.in, pass.streams_in), ", ", fft_name(pass, precision),
              ", ", convolution_name(pass, precision), ", ",
              port_name("out", pass.out, pass.streams_out),
              segment_names(pass, plans::complex_bytes(precision)), ">");
}

Kernel kernel_for(const plans::Launch& launch, const plans::Transform& transform) {
  const plans::Tiling& tiling = launch.passes.front().tiling;
  Kernel kernel{
      .name = text(launch.join ? "joined<" : "single<", tiling.resident_blocks),
      .shape = {.threads = tiling.threads(), .blocks_per_cluster = 1 << tiling.cluster_bits}};
  for (const plans::Pass& pass : launch.passes) {
    kernel.name += ", " + pass_name(pass, transform);
    add_functions(kernel, pass.in);
    add_functions(kernel, pass.out);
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
  for (const plans::Route* route : schedule.routes()) {
    for (const plans::Leg& leg : *route) {
      for (const plans::Launch& launch : leg.launches) {
        kernels.push_back(kernel_for(launch, schedule.transform));
      }
    }
  }
  return kernels;
}

}  // namespace stagefft::gpu

#include "fft/gpu/kernel.hpp"

#include <algorithm>

#include "fft/gpu/roots.hpp"
#include "plans/powers.hpp"
#include "plans/text.hpp"

namespace stagefft::gpu {
namespace {

std::string list(const char* name, const std::vector<int>& values) {
  const std::string braces = braced(values);
  return text(name, "<", braces.substr(1, braces.size() - 2), ">");
}

std::string step_name(const plans::Step& step, const std::optional<RootTable>& table) {
  const char* roots = "none";
  if (table) roots = table->split() ? "split" : "table";
  return text("Step<", step.first_stage, ", ", step.stages, ", Roots::", roots, ", ",
              list("Bits", step.registers), ", ", list("Bits", step.threads), ", ",
              list("Bits", step.blocks), ">");
}

std::string pass_name(const plans::Pass& pass, const plans::Transform& transform) {
  const plans::Traversal& traversal = pass.traversal;
  const Precision precision = transform.precision;
  std::string fft = list("Slot", pass.layout.slot_weights);
  for (const plans::Step& step : pass.layout.steps) {
    fft += ", " + step_name(step, root_table(precision, traversal, step));
  }
  const std::string traits =
      text(std::boolalpha, traversal.lines.size(), ", ", traversal.points.in_stride == 1, ", ",
           traversal.points.out_stride == 1, ", ", transform.direction == Direction::inverse, ", ",
           traversal.earlier_stages > 0, ", ", pass.tiling.prefetches, ", ", pass.streams_in, ", ",
           pass.streams_out);
  const bool many_lines = plans::volume(traversal.lines) > plans::two_to(31);
  return text("Pass<", precision == Precision::fp32 ? "float, " : "double, ",
              many_lines ? "unsigned long long" : "unsigned", ", PassTraits{", traits,
              "}, BlockFft<", fft, ">>");
}

}  // namespace

Kernel kernel_for(const plans::Launch& launch, const plans::Transform& transform) {
  const plans::Tiling& tiling = launch.passes.front().tiling;
  Kernel kernel{
      .name = text(launch.join ? "joined<" : "single<", tiling.resident_blocks),
      .shape = {.threads = tiling.threads(), .blocks_per_cluster = 1 << tiling.cluster_bits}};
  for (const plans::Pass& pass : launch.passes) {
    kernel.name += ", " + pass_name(pass, transform);
    kernel.shape.shared_bytes = std::max(kernel.shape.shared_bytes, pass.layout.shared_bytes);
  }
  kernel.name += ">";
  return kernel;
}

std::vector<Kernel> kernels_for(const plans::Schedule& schedule) {
  std::vector<Kernel> kernels;
  for (const auto* sweeps : {&schedule.out_of_place, &schedule.in_place}) {
    for (const plans::Sweep& sweep : *sweeps) {
      for (const plans::Launch& launch : sweep.launches) {
        kernels.push_back(kernel_for(launch, schedule.transform));
      }
    }
  }
  return kernels;
}

}  // namespace stagefft::gpu

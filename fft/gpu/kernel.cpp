#include "fft/gpu/kernel.hpp"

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
              list("Bits", step.registers), ", ", list("Bits", step.threads), ">");
}

}  // namespace

Kernel kernel_for(const plans::Pass& pass, const plans::Transform& transform) {
  const plans::Traversal& traversal = pass.traversal;
  std::string fft = list("Slot", pass.layout.slot_weights);
  for (const plans::Step& step : pass.layout.steps) {
    fft += ", " + step_name(step, root_table(transform.precision, traversal, step));
  }
  const std::string traits =
      text(std::boolalpha, "PassTraits{", traversal.lines.size(), ", ",
           transform.direction == Direction::inverse, ", ", traversal.earlier_stages > 0, ", ",
           traversal.points.in_stride == 1, ", ", traversal.points.out_stride == 1, "}");
  const bool many_lines = plans::volume(traversal.lines) > plans::two_to(31);
  return {
      .name = text("pass_kernel<Pass<", transform.precision == Precision::fp32 ? "float" : "double",
                   many_lines ? ", unsigned long long, " : ", unsigned, ", traits, ", BlockFft<",
                   fft, ">>, ", pass.tiling.resident_blocks, ">"),
      .threads = pass.tiling.threads(),
      .shared_bytes = pass.layout.shared_bytes};
}

std::vector<Kernel> kernels_for(const plans::Schedule& schedule) {
  std::vector<Kernel> kernels;
  for (const auto* sweeps : {&schedule.out_of_place, &schedule.in_place}) {
    for (const plans::Sweep& sweep : *sweeps) {
      for (const plans::Pass& pass : sweep.passes) {
        kernels.push_back(kernel_for(pass, schedule.transform));
      }
    }
  }
  return kernels;
}

}  // namespace stagefft::gpu

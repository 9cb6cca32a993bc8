// A schedule as people read it.

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/schedule/schedule.hpp"

namespace stagefft::plans {
namespace {

std::string stage_range(const ScheduledPass& pass) {
  const int first = pass.first_stage + 1;
  if (pass.tiling.stages() == 0) return "no stages";
  if (pass.tiling.stages() == 1) return text("stage ", first);
  return text("stages ", first, "-", first + pass.tiling.stages() - 1);
}

const char* kind(const Addressing& addressing) {
  if (addressing.load.count > 0 && addressing.store.count > 0) return "strided";
  if (addressing.load.count > 0) return "shared-memory, strided load";
  return addressing.store.count > 0 ? "shared-memory, strided store" : "shared-memory";
}

std::string describe(const ScheduledPass& pass) {
  const Tiling& tiling = pass.tiling;
  return text(
      stage_range(pass), " (", kind(pass.addressing),
      pass.role.fix_up == FixUp::none ? "" : ", real fix-up",
      pass.role.convolves ? ", product and the way back" : "",
      pass.input_move ? text(pass.role.slides() ? ", sliding sum" : ", sum", " as it loads") : "",
      pass.role.overlap_adds() ? ", overlap-add as it stores" : "",
      pass.role.sums && pass.addressing.terms && pass.addressing.terms->size > 1
          ? text(", sum of ", pass.addressing.terms->size, " terms")
          : "",
      "), tile ", two_to(tiling.line_bits), " x ", tiling.length(), ", radix ",
      tiling.radices_text(), ", ",
      tiling.cluster > 1 ? text("cluster of ", tiling.cluster, " x ") : "", tiling.threads,
      " threads, ", pass.layout.shared_bytes, " bytes of shared memory");
}

}  // namespace

std::string describe(const Schedule& schedule) {
  const std::vector<Launch>& launches = schedule.out_of_place.front().launches;
  std::string lines;
  int number = 0;
  for (const Launch& launch : launches) {
    for (const ScheduledPass& pass : launch.passes) {
      lines += text("  pass ", ++number, ": ", describe(pass),
                    &pass == &launch.passes.front() ? "\n" : ", fed through L2\n");
    }
  }
  lines += text("  ", counted(launches.size(), "trip"), " to memory, ");
  const std::int64_t separate = workspace_bytes(schedule.out_of_place);
  const std::int64_t in_place = workspace_bytes(schedule.in_place);
  lines += separate == 0 ? "no workspace" : text(separate, " bytes of workspace");
  return lines + (in_place > separate ? text(" (", in_place, " bytes in place)\n") : "\n");
}

}  // namespace stagefft::plans

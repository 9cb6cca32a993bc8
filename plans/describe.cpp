// A schedule as people read it.

#include "plans/powers.hpp"
#include "plans/schedule.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

std::string stage_range(const Pass& pass) {
  const int first = pass.traversal.earlier_stages + 1;
  if (pass.tiling.stages == 0) return "no stages";
  if (pass.tiling.stages == 1) return text("stage ", first);
  return text("stages ", first, "-", first + pass.tiling.stages - 1);
}

const char* kind(const Traversal& traversal) {
  if (traversal.load.count > 0 && traversal.store.count > 0) return "strided";
  if (traversal.load.count > 0) return "shared-memory, strided load";
  return traversal.store.count > 0 ? "shared-memory, strided store" : "shared-memory";
}

std::string radices(const Tiling& tiling) {
  std::string list;
  for (const int stages : step_stages(tiling))
    list += text(list.empty() ? "" : "x", two_to(stages));
  return list;
}

}  // namespace

std::string describe(const Schedule& schedule) {
  const std::vector<Pass>& passes = schedule.out_of_place.front().passes;
  std::string lines;
  int number = 0;
  for (const Pass& pass : passes) {
    const Tiling& tiling = pass.tiling;
    lines += text("  pass ", ++number, ": ", stage_range(pass), " (", kind(pass.traversal),
                  "), tile ", two_to(tiling.line_bits), " x ", two_to(tiling.stages), ", radix ",
                  radices(tiling), ", ", tiling.threads(), " threads, ", pass.layout.shared_bytes,
                  " bytes of shared memory\n");
  }
  lines += text("  ", passes.size(), passes.size() == 1 ? " trip" : " trips", " to memory, ");
  if (schedule.workspace_bytes == 0) return lines + "no workspace\n";
  return lines + text(schedule.workspace_bytes, " bytes of workspace in place\n");
}

}  // namespace stagefft::plans

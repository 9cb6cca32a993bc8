// For libFuzzer; see `./dev fuzz`. Any text is refused with an Error, or else survives being
// written and read again, and has entries that can be scheduled or are too large for a GPU.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <stagefft/error.hpp>

#include "fft/gpu/kernel.hpp"
#include "plans/occupancy.hpp"
#include "plans/tuning_table.hpp"
#include "tests/support/gpus.hpp"

namespace stagefft::test {
namespace {

void schedule(const plans::TuningEntry& entry) {
  if (!plans::fits(entry.recipe, plans::complex_bytes(entry.transform.precision), h100)) return;
  try {
    gpu::kernels_for(plans::make_schedule(entry.transform, entry.recipe, h100));
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(" a GPU") == std::string_view::npos) throw;
  }
}

void read(std::string_view contents) {
  plans::TuningTable table;
  try {
    table = plans::TuningTable::parse(contents, "input");
  } catch (const Error&) {
    return;
  }
  const std::string written = table.format();
  if (plans::TuningTable::parse(written, "output").format() != written) std::abort();
  for (const plans::TuningEntry& entry : table.entries) schedule(entry);
}

}  // namespace
}  // namespace stagefft::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stagefft::test::read({reinterpret_cast<const char*>(data), size});
  return 0;
}

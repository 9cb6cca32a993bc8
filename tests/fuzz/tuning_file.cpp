// For libFuzzer; see `./dev fuzz`. Any text is refused with an Error, or else survives being
// written and read again, and has entries that can be scheduled or are too large for a GPU.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <stagefft/error.hpp>

#include "fft/gpu/kernel.hpp"
#include "plans/problem/transform.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/tuning/table.hpp"
#include "tests/support/gpus.hpp"

namespace stagefft::test {
namespace {

/// A transform that has this key.
plans::Transform transform_of(const plans::TuningKey& key) {
  plans::Transform transform{
      .precision = key.precision,
      .kind = key.kind,
      .direction = key.kind == Kind::complex_to_real ? Direction::inverse : Direction::forward,
      .axes = key.axes,
      .batch = key.batch,
      .summed = key.summed,
      .affine_index_count = int{key.convolves}};
  if (key.convolves) transform.filter.emplace();
  const detail::Signature plain = plans::signature_of(key.precision, key.kind);
  const auto [in, out] = key.types.value_or(std::pair(plain.in, plain.out));
  transform.make_whole(plans::Side::in, in);
  transform.make_whole(plans::Side::out, out);
  return transform;
}

void schedule(const plans::TuningEntry& entry) {
  if (!plans::fits(entry.recipe, entry.key.outline(), h100)) return;
  try {
    gpu::kernels_for(
        plans::make_schedule(plans::make_gpu_problem(transform_of(entry.key)), entry.recipe, h100));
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

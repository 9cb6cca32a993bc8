#include "fft/gpu/port.hpp"

#include <array>

#include "fft/gpu/functions.hpp"
#include "plans/base/text.hpp"

namespace stagefft::gpu {
namespace {

std::string format_name(plans::Format format, bool evict_first) {
  constexpr std::array storages = {"complex", "split", "real"};
  return text(std::boolalpha,
              "Format{Storage::", storages.at(static_cast<std::size_t>(format.storage)),
              ", Scalar::", plans::name(format.scalar), ", ", evict_first, "}");
}

std::string operation_name(const plans::GpuPointwise& fused) {
  constexpr std::array kinds = {"Values::complex", "Values::real", "Values::pair"};
  const char* values = kinds.at(static_cast<std::size_t>(fused.values));
  const plans::Pointwise& work = fused.work;
  if (work.action == plans::Action::power) return text("Power<", values, ">");
  if (work.action == plans::Action::function) {
    return text("Function<", values, ", ", work.affine_index, ", ", caller_name(work), ">");
  }
  return text(std::boolalpha, "Multiply<", values, ", ", work.affine_index, ", ",
              format_name(fused.operand, false), ", ", work.conjugated, ">");
}

}  // namespace

std::string port_name(const char* side, const plans::GpuPort& port) {
  std::string name = text("Port<Side::", side, ", ", format_name(port.format, port.evict_first),
                          ", ", templated("Bounds", port.bounds));
  for (const plans::GpuPointwise& each : port.work) name += ", " + operation_name(each);
  if (port.alternation) name += text(", Alternate<", *port.alternation, ">");
  return name + ">";
}

}  // namespace stagefft::gpu

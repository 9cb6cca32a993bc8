#include "fft/gpu/functions.hpp"

#include <array>
#include <cstdio>
#include <sstream>

#include "plans/base/text.hpp"

namespace stagefft::gpu {
namespace {

std::string namespace_of(const plans::Pointwise& function) {
  return text("user_", function.affine_index);
}

/// An #undef for each macro that the source defines, so that none reaches the text after it.
std::string undefinitions(const std::string& source) {
  std::istringstream lines(source);
  std::string undone;
  for (std::string line; std::getline(lines, line);) {
    std::array<char, 256> name{};
    if (std::sscanf(line.c_str(), " # define %255[A-Za-z0-9_]", name.data()) == 1) {
      undone += text("#undef ", name.data(), "\n");
    }
  }
  return undone;
}

}  // namespace

std::string caller_name(const plans::Pointwise& function) {
  return namespace_of(function) + "::StagefftCaller";
}

void add_functions(Kernel& kernel, const plans::GpuPort& port) {
  constexpr const char* caller = R"(
struct StagefftCaller {
  template <class... Arguments>
  static auto call(Arguments... arguments) -> decltype(apply(arguments...)) { return apply(arguments...); }
};
}
)";
  for (const plans::GpuPointwise& each : port.work) {
    if (each.work.action != plans::Action::function) continue;
    const std::string& name = each.work.operand.name;
    kernel.functions += text(kernel.functions.empty() ? "" : " or ", name);
    // Two line ends, in case the user's text ends in a backslash.
    kernel.source += text("namespace ", namespace_of(each.work), " {\n#line 1 \"", name, "\"\n",
                          each.work.source, "\n\n", undefinitions(each.work.source),
                          "#line 1 \"after the end of ", name, "\"", caller);
  }
}

}  // namespace stagefft::gpu

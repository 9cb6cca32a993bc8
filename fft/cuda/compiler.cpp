#include "fft/cuda/compiler.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <type_traits>

#include "fft/gpu/sources.hpp"
#include "plans/text.hpp"

namespace stagefft::cuda {
namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail("NVRTC failed: ", nvrtcGetErrorString(result));
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

Program create_program(const std::string& program_text) {
  std::vector<const char*> paths;
  std::vector<const char*> texts;
  for (const EmbeddedFile& source : gpu::kernel_sources()) {
    paths.push_back(source.path);
    texts.push_back(source.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, program_text.c_str(), "stagefft.cu",
                           static_cast<int>(paths.size()), texts.data(), paths.data()));
  return Program(program);
}

std::vector<char> output_of(const Program& program, auto get_size, auto get) {
  std::size_t size = 0;
  check(get_size(program.get(), &size));
  std::vector<char> bytes(size + 1);
  check(get(program.get(), bytes.data()));
  return bytes;
}

std::string log_of(const Program& program) {
  return output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).data();
}

}  // namespace

bool can_compile_for(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> architectures(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(architectures.data()));
  return std::ranges::count(architectures, architecture) > 0;
}

Binary compile(const gpu::Kernel& kernel, int architecture) {
  const Program program = create_program(kernel.program());
  check(nvrtcAddNameExpression(program.get(), kernel.name.c_str()));
  const std::string target = text("--gpu-architecture=sm_", architecture);
  const std::array options = {target.c_str(), "--std=c++20", "--device-as-default-execution-space",
                              "--fmad=false", "--ptxas-options=--verbose"};
  if (nvrtcCompileProgram(program.get(), static_cast<int>(options.size()), options.data()) !=
      NVRTC_SUCCESS) {
    fail("NVRTC cannot compile ", kernel.source.empty() ? kernel.name : kernel.functions,
         " for sm_", architecture, ":\n", log_of(program));
  }

  const char* symbol = nullptr;
  check(nvrtcGetLoweredName(program.get(), kernel.name.c_str(), &symbol));
  return {.cubin = output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN),
          .ptx = output_of(program, nvrtcGetPTXSize, nvrtcGetPTX),
          .symbol = symbol,
          .log = log_of(program)};
}

}  // namespace stagefft::cuda

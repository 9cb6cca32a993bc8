#include "bench/gpu/cufft_rows.hpp"

#include <nvrtc.h>

#include <array>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "reference/cufft.hpp"

namespace stagefft::bench {
namespace {

using bench::check;

using reference::check;

void check(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(std::string(call) + " failed: " + nvrtcGetErrorString(result));
  }
}

/// Returns the first GPU's compute capability, such as 90 for 9.0.
int architecture() {
  const auto attribute = [](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, 0), "cudaDeviceGetAttribute");
    return value;
  };
  return (10 * attribute(cudaDevAttrComputeCapabilityMajor)) +
         attribute(cudaDevAttrComputeCapabilityMinor);
}

std::string log_of(nvrtcProgram program) {
  std::size_t size = 0;
  check(nvrtcGetProgramLogSize(program, &size), "nvrtcGetProgramLogSize");
  std::vector<char> log(size + 1);
  check(nvrtcGetProgramLog(program, log.data()), "nvrtcGetProgramLog");
  return log.data();
}

/// Compiles the callback to LTO-IR.
std::vector<char> compile(const Callback& callback, std::int64_t length) {
  const std::string source =
      "constexpr unsigned length = " + std::to_string(length) + ";\n" + callback.source;
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), callback.name, 0, nullptr, nullptr),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const std::string target = "--gpu-architecture=compute_" + std::to_string(architecture());
  const std::array options{target.c_str(), "--relocatable-device-code=true", "-dlto"};
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    throw std::runtime_error("nvrtcCompileProgram failed: " + log_of(program));
  }
  std::size_t size = 0;
  check(nvrtcGetLTOIRSize(program, &size), "nvrtcGetLTOIRSize");
  std::vector<char> code(size);
  check(nvrtcGetLTOIR(program, code.data()), "nvrtcGetLTOIR");
  return code;
}

}  // namespace

CufftRows::CufftRows(const Gpu& gpu, const Rows& rows, std::vector<Callback> callbacks)
    : callbacks_(std::move(callbacks)) {
  check(cufftCreate(&handle_), "cufftCreate");
  try {
    plan(gpu, rows);
  } catch (...) {
    cufftDestroy(handle_);
    throw;
  }
}

CufftRows::~CufftRows() { cufftDestroy(handle_); }

void CufftRows::plan(const Gpu& gpu, const Rows& rows) {
  // Callbacks come first, since planning links them.
  for (Callback& callback : callbacks_) {
    const std::vector<char>& code = callback_code_.emplace_back(compile(callback, rows.length));
    check(cufftXtSetJITCallback(handle_, callback.name, code.data(), code.size(), callback.type,
                                callback.info == nullptr ? nullptr : &callback.info),
          "cufftXtSetJITCallback");
  }
  long long length = rows.length;
  std::size_t workspace_bytes = 0;
  const cudaDataType arithmetic = rows.in == CUDA_C_16F ? CUDA_C_16F : CUDA_C_32F;
  // Null embeddings ask for the basic layout, which ignores the strides and the distances.
  check(cufftXtMakePlanMany(handle_, 1, &length, nullptr, 1, length, rows.in, nullptr, 1, length,
                            rows.out, rows.count, &workspace_bytes, arithmetic),
        "cufftXtMakePlanMany");
  check(cufftSetStream(handle_, gpu.stream()), "cufftSetStream");
}

void CufftRows::forward(void* in, void* out) const {
  check(cufftXtExec(handle_, in, out, CUFFT_FORWARD), "cufftXtExec");
}

void CufftRows::inverse(void* in, void* out) const {
  check(cufftXtExec(handle_, in, out, CUFFT_INVERSE), "cufftXtExec");
}

}  // namespace stagefft::bench

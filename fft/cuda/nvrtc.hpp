// NVRTC, loaded at run time.
#pragma once

#include <nvrtc.h>

#include <string>

#include "fft/cuda/symbol.hpp"

namespace stagefft::cuda {

/// One copy of the library, with its functions under their own names.
class Nvrtc {
  void* library_;
  /// Throws Error if the library lacks it.
  [[nodiscard]] Symbol find(const char* name) const;

 public:
  /// Takes a path, or a name for the dynamic linker to search for. Throws Error if that cannot be
  /// loaded, or is older than CUDA 12.8.
  explicit Nvrtc(const std::string& file);

  /// Such as 12080 for CUDA 12.8.
  int version = 0;
  /// Tells it from any other build of NVRTC, which may give other code.
  std::string identity;

  decltype(&nvrtcVersion) get_version = find("nvrtcVersion");
  decltype(&nvrtcGetErrorString) get_error_string = find("nvrtcGetErrorString");
  decltype(&nvrtcGetNumSupportedArchs) get_num_supported_archs = find("nvrtcGetNumSupportedArchs");
  decltype(&nvrtcGetSupportedArchs) get_supported_archs = find("nvrtcGetSupportedArchs");
  decltype(&nvrtcCreateProgram) create_program = find("nvrtcCreateProgram");
  decltype(&nvrtcDestroyProgram) destroy_program = find("nvrtcDestroyProgram");
  decltype(&nvrtcAddNameExpression) add_name_expression = find("nvrtcAddNameExpression");
  decltype(&nvrtcCompileProgram) compile_program = find("nvrtcCompileProgram");
  decltype(&nvrtcGetLoweredName) get_lowered_name = find("nvrtcGetLoweredName");
  decltype(&nvrtcGetProgramLogSize) get_program_log_size = find("nvrtcGetProgramLogSize");
  decltype(&nvrtcGetProgramLog) get_program_log = find("nvrtcGetProgramLog");
  decltype(&nvrtcGetCUBINSize) get_cubin_size = find("nvrtcGetCUBINSize");
  decltype(&nvrtcGetCUBIN) get_cubin = find("nvrtcGetCUBIN");
  decltype(&nvrtcGetPTXSize) get_ptx_size = find("nvrtcGetPTXSize");
  decltype(&nvrtcGetPTX) get_ptx = find("nvrtcGetPTX");
};

/// The first copy that loads and whose code a driver for this version of CUDA can run. A process
/// keeps that one. Throws Error, with the reason for each that was tried.
const Nvrtc& find_nvrtc(int driver_version);

}  // namespace stagefft::cuda

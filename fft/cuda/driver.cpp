#include "fft/cuda/driver.hpp"

#include <dlfcn.h>

#include "fft/backend.hpp"

namespace stagefft::cuda {
namespace {

Symbol look_up(const char* name, int version) {
  static const PFN_cuGetProcAddress_v12000 get_address = [] {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) throw NoGpu(text("the CUDA driver cannot be loaded: ", dlerror()));
    const Symbol found{dlsym(library, "cuGetProcAddress_v2")};
    if (found.address == nullptr) fail("the CUDA driver is too old; it must support CUDA 12.0");
    return found;
  }();
  Symbol symbol;
  get_address(name, &symbol.address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return symbol;
}

}  // namespace

Symbol Driver::find(const char* name) {
  const Symbol symbol = look_up(name, 12000);
  if (symbol.address == nullptr) fail("the CUDA driver has no ", name);
  return symbol;
}

Symbol Driver::find_optional(const char* name) { return look_up(name, 12040); }

Driver& driver() {
  static Driver calls;
  return calls;
}

const char* describe(CUresult status) {
  const char* words = nullptr;
  driver().get_error_string(status, &words);
  return words == nullptr ? "unknown error" : words;
}

}  // namespace stagefft::cuda

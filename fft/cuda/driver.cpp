#include "fft/cuda/driver.hpp"

#include "fft/cuda/calls.hpp"

namespace stagefft::cuda {
namespace {

template <class Function>
void find(Function& function, const char* name) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableLegacyStream),
        "cannot find ", name);
  function = reinterpret_cast<Function>(address);
}

}  // namespace

const Driver& driver() {
  static const Driver calls = [] {
    Driver found{};
    find(found.context, "cuCtxGetCurrent");
    find(found.context_id, "cuCtxGetId");
    find(found.push_context, "cuCtxPushCurrent");
    find(found.pop_context, "cuCtxPopCurrent");
    find(found.retain_primary_context, "cuDevicePrimaryCtxRetain");
    find(found.error_string, "cuGetErrorString");
    find(found.kernel_function, "cuKernelGetFunction");
    find(found.launch, "cuLaunchKernelEx");
    find(found.pointer_attributes, "cuPointerGetAttributes");
    return found;
  }();
  return calls;
}

unsigned long long current_context() {
  CUcontext context = nullptr;
  driver().context(&context);
  if (context == nullptr) return 0;  // asking for its name would be an error to compute-sanitizer
  unsigned long long id = 0;
  return driver().context_id(context, &id) == CUDA_SUCCESS ? id : 0;
}

}  // namespace stagefft::cuda

// The few calls that go straight to the driver: the runtime API has no name for a context, and its
// launches and pointer queries cost about a microsecond more, which small transforms notice.
#pragma once

#include <cudaTypedefs.h>

namespace stagefft::cuda {

struct Driver {
  PFN_cuCtxGetCurrent_v4000 context;
  PFN_cuCtxGetId_v12000 context_id;
  PFN_cuCtxPushCurrent_v4000 push_context;
  PFN_cuCtxPopCurrent_v4000 pop_context;
  PFN_cuDevicePrimaryCtxRetain_v7000 retain_primary_context;
  PFN_cuGetErrorString_v6000 error_string;
  PFN_cuKernelGetFunction_v12000 kernel_function;
  PFN_cuLaunchKernelEx_v11060 launch;
  PFN_cuPointerGetAttributes_v7000 pointer_attributes;
};

/// Found through the runtime, so that the library starts where there is no driver to link.
const Driver& driver();

/// Of the calling thread's context, and never reused. Zero if it has none.
unsigned long long current_context();

}  // namespace stagefft::cuda

// The CUDA driver, loaded when a GPU is first asked for. The library does not use CUDA's runtime
// API, so a program needs no CUDA library to start, and never finds an error of ours in
// cudaGetLastError.
#pragma once

#include <cudaTypedefs.h>

#include "fft/cuda/symbol.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cuda {

/// Each member is the driver's function of that name, as it was in CUDA 12.0.
class Driver {
  /// Throws Error if the driver lacks it.
  static Symbol find(const char* name);
  /// For those that came with CUDA 12.4. Null in an older driver.
  static Symbol find_optional(const char* name);

 public:
  PFN_cuInit_v2000 init = find("cuInit");
  PFN_cuDriverGetVersion_v2020 driver_get_version = find("cuDriverGetVersion");
  PFN_cuGetErrorString_v6000 get_error_string = find("cuGetErrorString");

  PFN_cuDeviceGetCount_v2000 device_get_count = find("cuDeviceGetCount");
  PFN_cuDeviceGet_v2000 device_get = find("cuDeviceGet");
  PFN_cuDeviceGetName_v2000 device_get_name = find("cuDeviceGetName");
  PFN_cuDeviceGetAttribute_v2000 device_get_attribute = find("cuDeviceGetAttribute");
  PFN_cuDevicePrimaryCtxRetain_v7000 device_primary_ctx_retain = find("cuDevicePrimaryCtxRetain");

  PFN_cuCtxGetCurrent_v4000 ctx_get_current = find("cuCtxGetCurrent");
  PFN_cuCtxSetCurrent_v4000 ctx_set_current = find("cuCtxSetCurrent");
  PFN_cuCtxPushCurrent_v4000 ctx_push_current = find("cuCtxPushCurrent");
  PFN_cuCtxPopCurrent_v4000 ctx_pop_current = find("cuCtxPopCurrent");
  PFN_cuCtxGetDevice_v2000 ctx_get_device = find("cuCtxGetDevice");
  PFN_cuCtxGetId_v12000 ctx_get_id = find("cuCtxGetId");
  PFN_cuCtxSynchronize_v2000 ctx_synchronize = find("cuCtxSynchronize");
  PFN_cuCtxGetDevResource_v12040 ctx_get_dev_resource = find_optional("cuCtxGetDevResource");

  PFN_cuStreamCreate_v2000 stream_create = find("cuStreamCreate");
  PFN_cuStreamDestroy_v4000 stream_destroy = find("cuStreamDestroy");
  PFN_cuStreamSynchronize_v2000 stream_synchronize = find("cuStreamSynchronize");
  PFN_cuStreamGetId_v12000 stream_get_id = find("cuStreamGetId");
  PFN_cuStreamGetGreenCtx_v12040 stream_get_green_ctx = find_optional("cuStreamGetGreenCtx");

  PFN_cuStreamIsCapturing_v10000 stream_is_capturing = find("cuStreamIsCapturing");
  PFN_cuStreamGetCaptureInfo_v11030 stream_get_capture_info = find("cuStreamGetCaptureInfo");
  PFN_cuThreadExchangeStreamCaptureMode_v10010 thread_exchange_stream_capture_mode =
      find("cuThreadExchangeStreamCaptureMode");
  PFN_cuUserObjectCreate_v11030 user_object_create = find("cuUserObjectCreate");
  PFN_cuGraphRetainUserObject_v11030 graph_retain_user_object = find("cuGraphRetainUserObject");

  PFN_cuEventCreate_v2000 event_create = find("cuEventCreate");
  PFN_cuEventDestroy_v4000 event_destroy = find("cuEventDestroy");
  PFN_cuEventRecord_v2000 event_record = find("cuEventRecord");
  PFN_cuEventQuery_v2000 event_query = find("cuEventQuery");
  PFN_cuEventSynchronize_v2000 event_synchronize = find("cuEventSynchronize");
  PFN_cuEventElapsedTime_v2000 event_elapsed_time = find("cuEventElapsedTime");

  PFN_cuMemAlloc_v3020 mem_alloc = find("cuMemAlloc");
  PFN_cuMemFree_v3020 mem_free = find("cuMemFree");
  PFN_cuMemHostAlloc_v2020 mem_host_alloc = find("cuMemHostAlloc");
  PFN_cuMemFreeHost_v2000 mem_free_host = find("cuMemFreeHost");
  PFN_cuMemcpyAsync_v4000 memcpy_async = find("cuMemcpyAsync");
  PFN_cuMemsetD8Async_v3020 memset_d8_async = find("cuMemsetD8Async");
  PFN_cuPointerGetAttributes_v7000 pointer_get_attributes = find("cuPointerGetAttributes");

  PFN_cuMemPoolCreate_v11020 mem_pool_create = find("cuMemPoolCreate");
  PFN_cuMemPoolSetAttribute_v11020 mem_pool_set_attribute = find("cuMemPoolSetAttribute");
  PFN_cuMemPoolTrimTo_v11020 mem_pool_trim_to = find("cuMemPoolTrimTo");
  PFN_cuMemAllocFromPoolAsync_v11020 mem_alloc_from_pool_async = find("cuMemAllocFromPoolAsync");
  PFN_cuMemFreeAsync_v11020 mem_free_async = find("cuMemFreeAsync");

  PFN_cuModuleLoadData_v2000 module_load_data = find("cuModuleLoadData");
  PFN_cuModuleUnload_v2000 module_unload = find("cuModuleUnload");
  PFN_cuModuleGetFunction_v2000 module_get_function = find("cuModuleGetFunction");
  PFN_cuFuncGetAttribute_v2020 func_get_attribute = find("cuFuncGetAttribute");
  PFN_cuFuncSetAttribute_v9000 func_set_attribute = find("cuFuncSetAttribute");
  PFN_cuOccupancyMaxPotentialClusterSize_v11070 occupancy_max_potential_cluster_size =
      find("cuOccupancyMaxPotentialClusterSize");
  PFN_cuLaunchKernelEx_v11060 launch_kernel_ex = find("cuLaunchKernelEx");
};

/// Throws NoGpu if the machine has no driver, and Error if that is too old. Only tests change the
/// members, to stand in for GPUs that are not at hand.
Driver& driver();

/// The driver's words for a failure.
const char* describe(CUresult status);

/// Throws Error for a failure.
template <class... Parts>
void check(CUresult status, const Parts&... action) {
  if (status != CUDA_SUCCESS) fail(action..., ": ", describe(status));
}

inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

}  // namespace stagefft::cuda

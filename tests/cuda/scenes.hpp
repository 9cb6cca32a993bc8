// The graphs and contexts that a program may have around the library.
#pragma once

#include <cudaTypedefs.h>

#include <functional>
#include <memory>

#include "tests/cuda/cuda_call.hpp"
#include "tests/support/fixture.hpp"

/// Calls a function of the driver, as it was in that version of CUDA, and expects success.
#define DRIVER_CALL(name, version, ...) \
  EXPECT_EQ(driver_function<PFN_##name##_v##version>(#name, version)(__VA_ARGS__), CUDA_SUCCESS)

namespace stagefft::test {

template <class Function>
Function driver_function(const char* name, unsigned version) {
  void* address = nullptr;
  cuda_call(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableLegacyStream));
  return reinterpret_cast<Function>(address);
}

inline std::shared_ptr<CUstream_st> stream_with(unsigned flags) {
  cudaStream_t stream = nullptr;
  cuda_call(cudaStreamCreateWithFlags(&stream, flags));
  return {stream, cudaStreamDestroy};
}

/// The strictest mode, in which a call that cannot be captured fails, on any thread.
inline std::shared_ptr<CUgraph_st> capture(cudaStream_t stream, const std::function<void()>& work) {
  cuda_call(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(work());
  cudaGraph_t graph = nullptr;
  cuda_call(cudaStreamEndCapture(stream, &graph));
  return {graph, cudaGraphDestroy};
}

inline std::shared_ptr<CUgraphExec_st> instantiate(const std::shared_ptr<CUgraph_st>& graph) {
  cudaGraphExec_t instance = nullptr;
  cuda_call(cudaGraphInstantiateWithFlags(&instance, graph.get(), 0));
  return {instance, cudaGraphExecDestroy};
}

/// A context of the test's own on GPU 0, which is current while it lives.
class OwnContext {
 public:
  OwnContext() { DRIVER_CALL(cuCtxCreate, 12050, &context_, nullptr, 0, 0); }
  ~OwnContext() { EXPECT_EQ(destroy_(context_), CUDA_SUCCESS); }
  OwnContext(const OwnContext&) = delete;
  OwnContext& operator=(const OwnContext&) = delete;

 private:
  PFN_cuCtxDestroy_v4000 destroy_ = driver_function<PFN_cuCtxDestroy_v4000>("cuCtxDestroy", 4000);
  CUcontext context_ = nullptr;
};

/// A green context on GPU 0, which is current while it lives.
class GreenContext {
 public:
  /// On an H100, clusters may have 8 blocks by default, and 2 if the multiprocessors are scattered.
  explicit GreenContext(unsigned multiprocessors, bool scattered = false) {
    CUdevResource whole{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    DRIVER_CALL(cuDeviceGetDevResource, 12040, 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER_CALL(cuDevSmResourceSplitByCount, 12040, &part, &parts, &whole, nullptr,
                scattered ? CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING : 0, multiprocessors);
    DRIVER_CALL(cuDevResourceGenerateDesc, 12040, &description, &part, 1);
    DRIVER_CALL(cuGreenCtxCreate, 12040, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER_CALL(cuCtxFromGreenCtx, 12040, &context_, green_);
    DRIVER_CALL(cuCtxPushCurrent, 4000, context_);
  }
  ~GreenContext() {  // NOLINT(bugprone-exception-escape)
    CUcontext popped = nullptr;
    DRIVER_CALL(cuCtxPopCurrent, 4000, &popped);
    EXPECT_EQ(popped, context_) << "the library left another context current";
    DRIVER_CALL(cuGreenCtxDestroy, 12040, green_);
  }
  GreenContext(const GreenContext&) = delete;
  GreenContext& operator=(const GreenContext&) = delete;

 private:
  CUgreenCtx green_ = nullptr;
  CUcontext context_ = nullptr;
};

}  // namespace stagefft::test

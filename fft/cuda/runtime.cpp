// The back end for a real GPU.

#include "fft/gpu/runtime.hpp"

#include <array>

#include <nvtx3/nvtx3.hpp>

#include "fft/cuda/cache.hpp"
#include "fft/cuda/calls.hpp"
#include "fft/cuda/compiler.hpp"

namespace stagefft::cuda {
namespace {

constexpr int oldest_architecture = 75;
constexpr int portable_cluster_size = 8;

/// Of the library's NVTX ranges.
struct Domain {
  static constexpr const char* name = "stagefft";
};

plans::DeviceLimits limits_of(const cudaDeviceProp& properties) {
  return {
      .architecture = (10 * properties.major) + properties.minor,
      .multiprocessors = properties.multiProcessorCount,
      .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
      .blocks_per_multiprocessor = properties.maxBlocksPerMultiProcessor,
      .shared_bytes_per_multiprocessor = static_cast<int>(properties.sharedMemPerMultiprocessor),
      .shared_bytes_per_block = static_cast<int>(properties.sharedMemPerBlockOptin),
      .l2_bytes = properties.l2CacheSize,
      .blocks_per_cluster = properties.clusterLaunch != 0 ? portable_cluster_size : 1};
}

class Runtime final : public gpu::Runtime {
 public:
  Runtime(int ordinal, const cudaDeviceProp& properties, const plans::DeviceLimits& limits)
      : gpu_{.ordinal = ordinal},
        name_(std::data(properties.name)),
        limits_(limits),
        target_{limits.architecture, limits.architecture < limits_of(properties).architecture} {
    if (limits_.architecture < oldest_architecture || !can_compile_for(limits_.architecture)) {
      fail("Device::cuda(", ordinal, "): ", name_, " is sm_", limits_.architecture,
           "; a GPU must be sm_", oldest_architecture, " or later, and known to this NVRTC");
    }
    check(cudaInitDevice(ordinal, 0, 0), "Device::cuda(", ordinal, "): cannot start ", name_);
    check(driver().retain_primary_context(&gpu_.primary_context, ordinal), "Device::cuda(", ordinal,
          "): cannot start ", name_);
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const plans::DeviceLimits& limits() const override { return limits_; }

  void synchronize() const override {
    const DeviceScope scope(gpu_);
    check(cudaDeviceSynchronize(), "work on GPU ", gpu_.ordinal, " failed");
  }

  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    const DeviceScope scope(gpu_);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "cannot allocate ", bytes, " bytes on GPU ", gpu_.ordinal);
    return memory;
  }

  void release(void* memory) const noexcept override {
    const DeviceScope scope(gpu_);
    cudaFree(memory);
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    const DeviceScope scope(gpu_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "cannot copy a buffer");
    check(cudaStreamSynchronize(stream), "cannot copy a buffer");
  }

  void check_memory(const char* argument, const void* pointer) const override {
    const DeviceScope scope(gpu_);
    unsigned type = 0;  // stays zero for memory that CUDA does not know
    unsigned managed = 0;
    int owner = 0;
    const void* mapped = nullptr;
    std::array questions = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                            CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    std::array<void*, 4> answers = {&type, &managed, &owner, static_cast<void*>(&mapped)};
    check(driver().pointer_attributes(questions.size(), questions.data(), answers.data(),
                                      reinterpret_cast<CUdeviceptr>(pointer)),
          "cannot look up ", argument);
    if (managed != 0) return;

    const char* rule = "; this plan needs that GPU's memory, or managed or mapped pinned memory";
    if (type == 0) {
      fail(argument, " (", pointer, ") is pageable host memory, unknown to GPU ", gpu_.ordinal,
           rule);
    }
    if (type == CU_MEMORYTYPE_DEVICE && owner != gpu_.ordinal) {
      fail(argument, " (", pointer, ") belongs to GPU ", owner, ", not to GPU ", gpu_.ordinal,
           rule);
    }
    if (type == CU_MEMORYTYPE_HOST && mapped != pointer) {
      fail(argument, " (", pointer, ") is host memory that is not mapped at that address on GPU ",
           gpu_.ordinal, rule);
    }
  }

  [[nodiscard]] std::vector<gpu::LoadedKernel> load_kernels(
      std::span<const gpu::Kernel> kernels) const override {
    return with_cache([&](Cache& cache) { return cache.kernels(kernels, target_); });
  }

  [[nodiscard]] const void* load_table(const gpu::RootTable& table) const override {
    return with_cache([&](Cache& cache) { return cache.table(table); });
  }

  [[nodiscard]] std::shared_ptr<const gpu::Pool> pool() const override {
    return with_cache([&](Cache& cache) { return cache.pool(gpu_); });
  }

  void launch(const gpu::LoadedKernel& kernel, unsigned blocks, void** parameters,
              Stream stream) const override {
    const DeviceScope scope(gpu_);
    if (kernel.context != current_context()) {
      fail("this plan was made in another CUDA context, or before cudaDeviceReset; make it again");
    }
    const gpu::BlockShape& shape = kernel.shape;
    std::array<CUlaunchAttribute, 2> attributes{};
    CUlaunchConfig launch{.gridDimX = blocks,
                          .gridDimY = 1,
                          .gridDimZ = 1,
                          .blockDimX = static_cast<unsigned>(shape.threads),
                          .blockDimY = 1,
                          .blockDimZ = 1,
                          .sharedMemBytes = static_cast<unsigned>(shape.shared_bytes),
                          .hStream = stream,
                          .attrs = attributes.data(),
                          .numAttrs = 0};
    if (limits_.architecture >= 90) {  // the kernel itself waits for the one before it
      CUlaunchAttribute& early = attributes.at(launch.numAttrs++);
      early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
      early.value.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.blocks_per_cluster > 1) {
      CUlaunchAttribute& cluster = attributes.at(launch.numAttrs++);
      cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      cluster.value.clusterDim = {static_cast<unsigned>(shape.blocks_per_cluster), 1, 1};
    }
    check(driver().launch(&launch, static_cast<CUfunction>(kernel.handle), parameters, nullptr),
          "cannot launch a kernel on GPU ", gpu_.ordinal);
  }

  [[nodiscard]] double time(int runs,
                            const std::function<void(Stream)>& queue_work) const override {
    const DeviceScope scope(gpu_);
    const auto stream = private_stream();
    const auto mark = [&] {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event), "cannot create an event");
      std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> owner(event, cudaEventDestroy);
      check(cudaEventRecord(event, stream.get()), "cannot record an event");
      return owner;
    };
    queue_work(stream.get());  // hides the time that it takes to queue the rest
    const auto start = mark();
    for (int run = 0; run < runs; ++run) queue_work(stream.get());
    const auto stop = mark();
    float milliseconds = 0;
    check(cudaEventSynchronize(stop.get()), "a timed run failed on GPU ", gpu_.ordinal);
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "cannot time a run");
    return 1e-3 * milliseconds / runs;
  }

  void push_range(const std::string& name) const noexcept override {
    nvtxDomainRangePushEx(nvtx3::domain::get<Domain>(), nvtx3::event_attributes(name).get());
  }
  void pop_range() const noexcept override { nvtxDomainRangePop(nvtx3::domain::get<Domain>()); }

  void clear(void* memory, std::size_t bytes, Stream stream) const override {
    const DeviceScope scope(gpu_);
    check(cudaMemsetAsync(memory, 0, bytes, stream), "cannot clear a workspace on GPU ",
          gpu_.ordinal);
  }

 private:
  template <class Function>
  std::invoke_result_t<Function, Cache&> with_cache(Function function) const {
    const DeviceScope scope(gpu_);
    const RelaxedCapture relaxed;
    return function(Cache::current());
  }

  Gpu gpu_;
  std::string name_;
  plans::DeviceLimits limits_;
  Target target_;
};

}  // namespace
}  // namespace stagefft::cuda

namespace stagefft {

int cuda_device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();
  return count;
}

std::shared_ptr<const Backend> make_cuda_backend(int ordinal,
                                                 const plans::DeviceLimits* posing_as) {
  int count = 0;
  cuda::check(cudaGetDeviceCount(&count), "Device::cuda(", ordinal, "): no GPU is usable");
  if (ordinal < 0 || ordinal >= count) {
    fail("Device::cuda(", ordinal, "): no such GPU; the ordinals are 0 to ", count - 1);
  }
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, ordinal), "Device::cuda(", ordinal, ")");
  return std::make_shared<const cuda::Runtime>(
      ordinal, properties, posing_as != nullptr ? *posing_as : cuda::limits_of(properties));
}

}  // namespace stagefft

// The back end for a real GPU.

#include "fft/gpu/runtime.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>

#include "fft/cuda/context_cache.hpp"
#include "fft/cuda/graphs.hpp"
#include "plans/base/memo.hpp"

namespace stagefft::cuda {
namespace {

constexpr int oldest_architecture = 75;

nvtxDomainHandle_t nvtx_domain() {
  static auto* const domain = nvtxDomainCreateA("stagefft");
  return domain;
}

std::string name_of(const Gpu& gpu) {
  std::array<char, 256> name{};
  check(driver().device_get_name(name.data(), name.size(), gpu.device), "cannot inspect the GPU");
  return name.data();
}

plans::DeviceLimits limits_of(const Gpu& gpu) {
  return {
      .architecture = (10 * gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                      gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .multiprocessors = gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor =
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .blocks_per_multiprocessor = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .shared_bytes_per_multiprocessor =
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .shared_bytes_per_block =
          gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .l2_bytes = gpu.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .blocks_per_cluster =
          gpu.attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0 ? plans::max_cluster_blocks : 1};
}

Compiler compiler_for(const std::string& name, Target target) {
  if (target.architecture < oldest_architecture) {
    fail(name, " is sm_", target.architecture, "; a GPU must be sm_", oldest_architecture,
         " or later");
  }
  int driver_version = 0;
  check(driver().driver_get_version(&driver_version), "cannot inspect the driver");
  const Nvrtc& nvrtc = find_nvrtc(driver_version);
  const Compiler compiler(nvrtc, target);
  if (!compiler.knows_target()) {
    fail(name, " is sm_", target.architecture, ", which NVRTC ", nvrtc.version / 1000, ".",
         nvrtc.version % 1000 / 10, " does not know; install a later one");
  }
  return compiler;
}

CUlaunchConfig launch_config(const gpu::BlockShape& shape, unsigned blocks, Stream stream) {
  return {.gridDimX = blocks,
          .gridDimY = 1,
          .gridDimZ = 1,
          .blockDimX = static_cast<unsigned>(shape.threads),
          .blockDimY = 1,
          .blockDimZ = 1,
          .sharedMemBytes = static_cast<unsigned>(shape.shared_bytes),
          .hStream = stream,
          .attrs = nullptr,
          .numAttrs = 0};
}

class Runtime final : public gpu::Runtime {
 public:
  Runtime(const Gpu& gpu, const plans::DeviceLimits& limits)
      : gpu_(gpu),
        name_(name_of(gpu)),
        limits_(limits),
        compiler_(compiler_for(
            name_, {limits.architecture, limits.architecture < limits_of(gpu).architecture})) {
    const RelaxedCapture relaxed;
    check(driver().device_primary_ctx_retain(&gpu_.primary_context, gpu_.device), "cannot start ",
          name_);
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const plans::DeviceLimits& limits() const override { return limits_; }

  [[nodiscard]] plans::DeviceLimits context_limits() const override {
    const ContextScope scope(gpu_);
    return context_limits_.get(scope.id(), [&] { return find_limits(scope); });
  }

  void synchronize() const override {
    const ContextScope scope(gpu_, ContextScope::Green::leave);  // the primary waits for green ones
    check(driver().ctx_synchronize(), "work on GPU ", gpu_.ordinal, " failed");
  }

  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate(std::size_t bytes) const override {
    release_from_graphs();
    return std::make_shared<const GpuMemory>(gpu_, bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream,
            Destination destination) const override {
    cuda::copy(gpu_, to, from, bytes, stream, destination);
  }

  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate_pinned(
      std::size_t bytes) const override {
    return std::make_shared<const GpuMemory>(gpu_, bytes, Place::pinned);
  }
  [[nodiscard]] Place place_of(const void* pointer) const override {
    return cuda::place_of(gpu_, pointer);
  }
  [[nodiscard]] std::shared_ptr<const void> enter_context() const override {
    return std::make_shared<const ContextScope>(gpu_);
  }
  [[nodiscard]] SharedStream new_stream() const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    return make_stream();
  }
  void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    cuda::queue_copy(gpu_, to, from, bytes, stream);
  }
  void wait_for(Stream stream) const override { cuda::wait_for(gpu_, stream); }

  void run_now(const std::function<void(Stream)>& queue_work) const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    const OwnedStream stream = make_stream();
    queue_work(stream.get());
    check(driver().stream_synchronize(stream.get()), "work on GPU ", gpu_.ordinal, " failed");
  }

  void check_memory(const char* argument, const void* pointer,
                    std::optional<Stream> stream) const override {
    cuda::check_memory(gpu_, argument, pointer, stream);
  }

  [[nodiscard]] std::vector<gpu::LoadedKernel> load_kernels(
      std::span<const gpu::Kernel> kernels) const override {
    release_from_graphs();
    return with_cache([&](ContextCache& cache) { return cache.kernels(kernels, compiler_); });
  }

  [[nodiscard]] std::shared_ptr<const void> load_table(const gpu::RootTable& table) const override {
    return with_cache([&](ContextCache& cache) { return cache.table(table); });
  }

  [[nodiscard]] std::shared_ptr<const stagefft::Pool> pool() const override {
    return with_cache([](ContextCache& cache) { return cache.pool(); });
  }

  void keep_for_capture(Stream stream, const std::shared_ptr<const void>& held) const override {
    if (stream == nullptr) return;  // the default stream cannot be captured
    const ContextScope scope(gpu_, ContextScope::Green::leave);
    cuda::keep_for_capture(stream, held);
  }

  void check_context(const gpu::LoadedKernel& kernel) const override {
    if (ContextScope(gpu_, ContextScope::Green::leave).id() != kernel.context) {
      fail("this plan was made in another CUDA context, or before cudaDeviceReset; make it again");
    }
  }

  [[nodiscard]] int largest_cluster(const gpu::LoadedKernel& kernel, Stream stream) const override {
    const ContextScope scope(gpu_);
    const CUlaunchConfig launch = launch_config(kernel.shape, plans::max_cluster_blocks, stream);
    int blocks = 0;
    check(driver().occupancy_max_potential_cluster_size(
              &blocks, static_cast<CUfunction>(kernel.handle), &launch),
          "cannot find the largest cluster");
    return blocks;
  }

  void launch(const gpu::LoadedKernel& kernel, unsigned blocks, void** arguments,
              Stream stream) const override {
    const ContextScope scope(gpu_);
    std::array<CUlaunchAttribute, 2> attributes{};
    CUlaunchConfig launch = launch_config(kernel.shape, blocks, stream);
    launch.attrs = attributes.data();
    if (limits_.architecture >= 90) {  // the kernel itself waits for the one before it
      CUlaunchAttribute& early = attributes.at(launch.numAttrs++);
      early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
      early.value.programmaticStreamSerializationAllowed = 1;
    }
    if (kernel.shape.blocks_per_cluster > 1) {
      CUlaunchAttribute& cluster = attributes.at(launch.numAttrs++);
      cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      cluster.value.clusterDim = {static_cast<unsigned>(kernel.shape.blocks_per_cluster), 1, 1};
    }
    check(driver().launch_kernel_ex(&launch, static_cast<CUfunction>(kernel.handle), arguments,
                                    nullptr),
          "cannot launch a kernel on GPU ", gpu_.ordinal);
  }

  [[nodiscard]] double time(int runs,
                            const std::function<void(Stream)>& queue_work) const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    const OwnedStream stream = make_stream();
    const auto mark = [&] {
      OwnedEvent event = make_event();
      check(driver().event_record(event.get(), stream.get()), "cannot record an event");
      return event;
    };
    queue_work(stream.get());  // hides the time that it takes to queue the rest
    const OwnedEvent start = mark();
    for (int run = 0; run < runs; ++run) queue_work(stream.get());
    const OwnedEvent stop = mark();
    float milliseconds = 0;
    check(driver().event_synchronize(stop.get()), "a timed run failed on GPU ", gpu_.ordinal);
    check(driver().event_elapsed_time(&milliseconds, start.get(), stop.get()), "cannot time a run");
    return 1e-3 * milliseconds / runs;
  }

  void push_range(const std::string& name) const noexcept override {
    nvtxEventAttributes_t range{};
    range.version = NVTX_VERSION;
    range.size = sizeof(range);
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = name.c_str();
    nvtxDomainRangePushEx(nvtx_domain(), &range);
  }
  void pop_range() const noexcept override { nvtxDomainRangePop(nvtx_domain()); }

  void clear(void* memory, std::size_t bytes, Stream stream) const override {
    const ContextScope scope(gpu_);
    check(driver().memset_d8_async(address_of(memory), 0, bytes, stream),
          "cannot clear a workspace on GPU ", gpu_.ordinal);
  }

 private:
  [[nodiscard]] plans::DeviceLimits find_limits(const ContextScope& scope) const {
    plans::DeviceLimits limits = limits_;
    if (scope.is_green()) {
      CUdevResource part{};
      check(driver().ctx_get_dev_resource(scope.context(), &part, CU_DEV_RESOURCE_TYPE_SM),
            "cannot inspect a green context");
      limits.multiprocessors = static_cast<int>(part.sm.smCount);
    }
    if (limits.blocks_per_cluster > 1) {
      // CUDA tells the largest cluster only for a given kernel, so this asks about one whose every
      // block fills a multiprocessor.
      const gpu::Kernel probe{.name = "probe",
                              .shape = {.threads = 1,
                                        .shared_bytes = limits.shared_bytes_per_block,
                                        .blocks_per_cluster = limits.blocks_per_cluster},
                              .source = "__global__ void probe() {}\n",
                              .stands_alone = true};
      const int largest = largest_cluster(load_kernels({&probe, 1}).front(), make_stream().get());
      limits.blocks_per_cluster = std::clamp(largest, 1, limits.blocks_per_cluster);
    }
    return limits;
  }

  template <class Function>
  std::invoke_result_t<Function, ContextCache&> with_cache(Function function) const {
    const ContextScope scope(gpu_, ContextScope::Green::leave);
    const RelaxedCapture relaxed;
    return function(ContextCache::of(gpu_, scope.id()));
  }

  Gpu gpu_;
  std::string name_;
  plans::DeviceLimits limits_;
  Compiler compiler_;
  mutable plans::Memo<ContextId, plans::DeviceLimits> context_limits_;
};

}  // namespace
}  // namespace stagefft::cuda

namespace stagefft {

int cuda_device_count() {
  const CUresult started = cuda::driver().init(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) {
    throw NoGpu(cuda::describe(started));
  }
  cuda::check(started, "the CUDA driver cannot start");
  int count = 0;
  cuda::check(cuda::driver().device_get_count(&count), "cannot count the GPUs");
  return count;
}

std::shared_ptr<const Backend> make_cuda_backend(int ordinal,
                                                 const plans::DeviceLimits* posing_as) {
  if (const int count = cuda_device_count(); ordinal < 0 || ordinal >= count) {
    fail("no such GPU; the ordinals are 0 to ", count - 1);
  }
  cuda::Gpu gpu{.ordinal = ordinal};
  cuda::check(cuda::driver().device_get(&gpu.device, ordinal), "cannot find the GPU");
  return std::make_shared<const cuda::Runtime>(
      gpu, posing_as != nullptr ? *posing_as : cuda::limits_of(gpu));
}

}  // namespace stagefft

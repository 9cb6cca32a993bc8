#include "fft/cuda/memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>

#include "plans/base/descriptor.hpp"

namespace stagefft::cuda {
namespace {

/// Zero for an address that CUDA does not know. Empty if CUDA itself has failed.
template <class Value>
std::optional<Value> attribute_of(const void* pointer, CUpointer_attribute which) {
  Value value{};
  void* answer = static_cast<void*>(&value);
  const CUresult status = driver().pointer_get_attributes(1, &which, &answer, address_of(pointer));
  return status == CUDA_SUCCESS ? std::optional(value) : std::nullopt;
}

std::optional<unsigned long long> id_of(const void* pointer) {
  return attribute_of<unsigned long long>(pointer, CU_POINTER_ATTRIBUTE_BUFFER_ID);
}

void* allocate(const Gpu& gpu, std::size_t bytes, Place place) {
  const ContextScope scope(gpu, ContextScope::Green::leave);
  const RelaxedCapture relaxed;
  if (place == Place::pinned) {
    void* pinned = nullptr;
    check(driver().mem_host_alloc(&pinned, bytes, CU_MEMHOSTALLOC_PORTABLE), "cannot allocate ",
          bytes, " bytes of pinned memory");
    return pinned;
  }
  CUdeviceptr address = 0;
  check(driver().mem_alloc(&address, bytes), "cannot allocate ", bytes, " bytes on GPU ",
        gpu.ordinal);
  return std::bit_cast<void*>(address);
}

/// Asks the operating system to read a byte, which fails cleanly where the program would crash.
bool host_can_read(const void* pointer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return true;
  const Descriptor reader(ends[0]);
  const Descriptor writer(ends[1]);
  return write(writer.get(), pointer, 1) == 1;
}

bool is_capturing(Stream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return driver().stream_is_capturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// Whether the stream is the legacy default one and a stream that it waits for is being captured.
/// Any use of it would then invalidate that capture.
bool would_break_capture(Stream stream) {
  CUstreamCaptureStatus status{};
  return driver().stream_is_capturing(stream, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

}  // namespace

// cuCtxSynchronize would invalidate a capture. Freeing memory waits just the same, and is allowed.
void wait_for_gpu(const Gpu& gpu) { const GpuMemory freed_at_once(gpu, 1); }

GpuMemory::GpuMemory(const Gpu& gpu, std::size_t bytes, Place place)
    : Memory(allocate(gpu, bytes, place), place == Place::device),
      id_(id_of(address()).value_or(0)) {}

// If CUDA has failed, the next call reports how.
bool GpuMemory::is_lost() const { return id_of(address()).value_or(id_) != id_; }

GpuMemory::~GpuMemory() {
  auto* context =
      attribute_of<CUcontext>(address(), CU_POINTER_ATTRIBUTE_CONTEXT).value_or(nullptr);
  if (id_of(address()) != id_ || driver().ctx_push_current(context) != CUDA_SUCCESS) return;
  const RelaxedCapture relaxed;
  on_gpu() ? driver().mem_free(address_of(address())) : driver().mem_free_host(address());
  driver().ctx_pop_current(&context);
}

void copy(const Gpu& gpu, void* to, const void* from, std::size_t bytes, Stream stream,
          Destination destination) {
  const ContextScope scope(gpu);
  const RelaxedCapture relaxed;
  if (is_capturing(stream)) {
    fail("cannot copy on a stream that is being captured, since the copy must be complete on ",
         "return; pass another stream");
  }

  // Another thread may start a capture at any moment, and using the default stream would then
  // invalidate it. A new blocking stream is a safe substitute, and also waits for the default
  // stream's earlier work. Unlike the default stream, it does not wait for other blocking streams.
  // That is harmless for a copy from pageable memory to memory that no work uses, so such a copy
  // always takes the substitute. Any other takes it only if it must, and first waits for the GPU.
  const bool unshared = destination == Destination::unused && id_of(from) == 0U;
  OwnedStream substitute(nullptr, nullptr);
  if ((stream == nullptr && unshared) || would_break_capture(stream)) {
    if (!unshared) wait_for_gpu(gpu);
    substitute = make_stream(CU_STREAM_DEFAULT);
    stream = substitute.get();
  }
  check(driver().memcpy_async(address_of(to), address_of(from), bytes, stream),
        "cannot copy an array");
  check(driver().stream_synchronize(stream), "cannot copy an array");
}

void queue_copy(const Gpu& gpu, void* to, const void* from, std::size_t bytes, Stream stream) {
  const ContextScope scope(gpu);
  check(driver().memcpy_async(address_of(to), address_of(from), bytes, stream),
        "cannot copy an array");
}

void wait_for(const Gpu& gpu, Stream stream) {
  const ContextScope scope(gpu);
  const RelaxedCapture relaxed;
  if (is_capturing(stream))
    fail(
        "this call is complete on return, so it cannot be captured in a graph; pass another "
        "stream");
  if (would_break_capture(stream)) {
    wait_for_gpu(gpu);
  } else {
    check(driver().stream_synchronize(stream), "work on GPU ", gpu.ordinal, " failed");
  }
}

Place place_of(const Gpu& gpu, const void* pointer) {
  const ContextScope scope(gpu);
  const auto answer = [&](CUpointer_attribute which) {
    return attribute_of<unsigned>(pointer, which).value_or(0);
  };
  const unsigned type = answer(CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  if (type == 0 || answer(CU_POINTER_ATTRIBUTE_IS_MANAGED) != 0) return Place::pageable;
  return type == CU_MEMORYTYPE_HOST ? Place::pinned : Place::device;
}

void check_memory(const Gpu& gpu, const char* argument, const void* pointer,
                  std::optional<Stream> stream) {
  const ContextScope scope(gpu);
  unsigned type = 0;  // stays zero for memory that CUDA does not know
  unsigned managed = 0;
  int owner = 0;
  const void* mapped = nullptr;
  std::array questions = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  std::array<void*, 4> answers = {&type, &managed, &owner, static_cast<void*>(&mapped)};
  check(driver().pointer_get_attributes(questions.size(), questions.data(), answers.data(),
                                        address_of(pointer)),
        "cannot look up ", argument);
  if (managed != 0) return;

  const auto refuse = [&](const auto&... what) {
    fail(argument, " (", pointer, ") ", what..., gpu.ordinal,
         "; this plan needs that GPU's memory, or managed or mapped pinned memory");
  };
  if (type == 0 && host_can_read(pointer)) refuse("is pageable host memory, unknown to GPU ");
  // What a graph allocates has an address at once, but no memory until the graph is launched.
  if (type == 0 && stream && !is_capturing(*stream)) {
    refuse("has been freed, or was never allocated on GPU ");
  }
  if (type == CU_MEMORYTYPE_DEVICE && owner != gpu.ordinal) {
    refuse("belongs to GPU ", owner, ", not to GPU ");
  }
  if (type == CU_MEMORYTYPE_HOST && mapped != pointer) {
    refuse("is host memory that is not mapped at that address on GPU ");
  }
}

}  // namespace stagefft::cuda

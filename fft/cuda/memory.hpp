// Allocates, copies and identifies GPU memory. All of it is safe while a graph is being captured.
#pragma once

#include <cstddef>
#include <optional>

#include "fft/backend.hpp"
#include "fft/cuda/context.hpp"

namespace stagefft::cuda {

/// An allocation in the current context. If it outlives that context it frees nothing, since its
/// address may by then belong to another allocation.
class GpuMemory final : public detail::Memory {
 public:
  /// It is the GPU's, or else pinned. Throws Error when memory runs out.
  GpuMemory(const Gpu& gpu, std::size_t bytes, Place place = Place::device);
  ~GpuMemory() override;

  [[nodiscard]] bool is_lost() const override;

 private:
  /// CUDA's number for the allocation, which no later one gets.
  unsigned long long id_;
};

/// As Backend::copy.
void copy(const Gpu& gpu, void* to, const void* from, std::size_t bytes, Stream stream,
          Destination destination);

// As the Backend's functions of these names.
void queue_copy(const Gpu& gpu, void* to, const void* from, std::size_t bytes, Stream stream);
void wait_for(const Gpu& gpu, Stream stream);
Place place_of(const Gpu& gpu, const void* pointer);

/// As Backend::check_memory.
void check_memory(const Gpu& gpu, const char* argument, const void* pointer,
                  std::optional<Stream> stream);

/// Waits for all work that is not being captured.
void wait_for_gpu(const Gpu& gpu);

}  // namespace stagefft::cuda

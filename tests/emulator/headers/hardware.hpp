// The boundary between a kernel compiled for the host and the emulator that runs it.
#pragma once

namespace stagefft::emulator {

enum class Access : unsigned char { load, store };

/// Every call is about the thread that is running. See fft/kernels/block.cuh for their meaning.
class Hardware {
 public:
  virtual ~Hardware() = default;

  [[nodiscard]] virtual int block() const = 0;
  [[nodiscard]] virtual int thread() const = 0;
  virtual void barrier() = 0;
  virtual void warp_barrier() = 0;
  virtual unsigned broadcast(unsigned value) = 0;
  /// Lets other blocks run.
  virtual void yield() = 0;

  [[nodiscard]] virtual float from_half(unsigned short bits) const = 0;
  [[nodiscard]] virtual unsigned to_half(float value) const = 0;
  [[nodiscard]] virtual unsigned to_bfloat(float value) const = 0;

  /// The address of `bytes` bytes of shared memory.
  virtual void* shared(Access access, int offset, int bytes) = 0;
  virtual void global(Access access, const void* address, int bytes) = 0;

  virtual void start_counting_bytes() = 0;
  virtual void release_shared_memory() = 0;
  virtual void open_to_cluster() = 0;
  virtual void wait_until_cluster_is_open() = 0;
  /// An address to store to, in a block of the cluster.
  virtual void* shared_in_cluster(int rank, int offset, int bytes) = 0;
  virtual void wait_for_cluster_stores(int bytes, int earlier) = 0;
};

/// Runs one thread of a kernel, given a pointer to each of its arguments. `*running` changes
/// as clusters take turns.
using Entry = void (*)(Hardware* const* running, void** parameters);

}  // namespace stagefft::emulator

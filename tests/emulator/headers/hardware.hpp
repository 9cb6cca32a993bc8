// The boundary between a kernel compiled for the host and the emulator that runs it.
#pragma once

namespace stagefft::emulator {

enum class Access : unsigned char { load, store };

/// Every call is about the thread that is running.
class Hardware {
 public:
  virtual ~Hardware() = default;

  [[nodiscard]] virtual unsigned block() const = 0;
  [[nodiscard]] virtual unsigned thread() const = 0;
  virtual void barrier() = 0;
  virtual void warp_barrier() = 0;
  /// The address of `bytes` bytes of shared memory.
  virtual void* shared(Access access, unsigned offset, unsigned bytes) = 0;
  virtual void global(Access access, const void* address, unsigned bytes) = 0;
};

/// Runs one thread of a kernel.
using Entry = void (*)(Hardware& hardware, const void* arguments);

}  // namespace stagefft::emulator

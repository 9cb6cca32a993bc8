#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tests/emulator/headers/hardware.hpp"

namespace stagefft::emulator {

inline constexpr int warp_size = 32;

/// Where a thread is in its program, counted in the synchronisations that it has passed.
struct Clock {
  int thread = 0;
  int barriers = 0;
  int warp_barriers = 0;
  // How many trades have reached each phase: this thread has opened, it knows that all have, and it
  // has received its points.
  int opened = 0;
  int cluster_opened = 0;
  int received = 0;
  /// This moment is a store through the cluster, which lands at some later time.
  bool in_flight = false;

  /// Whether a GPU guarantees that this moment comes before the other.
  [[nodiscard]] bool precedes(const Clock& other) const;
};

/// One block's shared memory. It finds races whatever the order in which the threads happen to run.
class SharedMemory {
 public:
  /// Forgets all contents.
  void reset(int bytes);
  /// What is wrong with this access, or null.
  [[nodiscard]] const char* record(Access access, int offset, int bytes, const Clock& clock);
  [[nodiscard]] void* address(int offset) { return &words_[word(offset)]; }

 private:
  struct History {
    std::optional<Clock> store;
    std::optional<Clock> load;
  };

  static std::size_t word(int offset) { return static_cast<std::size_t>(offset) / 4; }

  std::vector<std::uint32_t> words_;
  std::vector<History> history_;
};

}  // namespace stagefft::emulator

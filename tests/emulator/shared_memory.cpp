#include "tests/emulator/shared_memory.hpp"

#include <span>

namespace stagefft::emulator {

bool Clock::precedes(const Clock& other) const {
  if (in_flight) return cluster_opened <= other.received;
  if (other.in_flight) return opened < other.cluster_opened;
  return thread == other.thread || barriers < other.barriers ||
         (thread / warp_size == other.thread / warp_size && warp_barriers < other.warp_barriers);
}

void SharedMemory::reset(int bytes) {
  words_.resize(word(bytes));
  history_.assign(words_.size(), {});
}

const char* SharedMemory::record(Access access, int offset, int bytes, const Clock& clock) {
  if (offset < 0 || word(offset + bytes) > words_.size()) return "access outside shared memory";
  const auto races = [&](const std::optional<Clock>& earlier) {
    return earlier && !earlier->precedes(clock);
  };
  for (History& history : std::span(history_).subspan(word(offset), word(bytes))) {
    if (access == Access::load && !history.store) return "load of unwritten shared memory";
    if (races(history.store) || (access == Access::store && races(history.load))) {
      return "race in shared memory";
    }
    (access == Access::store ? history.store : history.load) = clock;
  }
  return nullptr;
}

}  // namespace stagefft::emulator

#include "fft/cpu/threads.hpp"

#include <pthread.h>

namespace stagefft::cpu {

bool can_start_threads() {
  static bool forked = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return !forked;
}

}  // namespace stagefft::cpu

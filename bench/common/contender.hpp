#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace stagefft::bench {

/// What a contender does to its input, and so what the arena must do before it starts the clock.
enum class Input : std::uint8_t {
  /// The contender leaves its input unchanged. The arena checks that.
  preserved,
  /// The contender runs in place on the output array, which starts each timing as the input.
  in_place,
  /// The contender may overwrite its input, so every execution gets a copy of its own.
  copied_per_execution,
  /// The contender may overwrite its input, which is restored only once for each timing. All
  /// executions then use the same array, so small data stays in the cache.
  restored_per_timing,
};

/// One implementation of a case, planned and ready to run.
struct Contender {
  /// The prefix of its counters in the output.
  std::string name;
  /// Runs it once. On a GPU this only queues the work.
  std::function<void(void* in, void* out)> execute;
  std::size_t workspace_bytes = 0;
  Input input = Input::preserved;
  /// The largest relative L2 error that its result may have.
  double tolerance = 0;
  /// This is false for a plain copy, which is timed for comparison and computes no result.
  bool checked = true;
};

}  // namespace stagefft::bench

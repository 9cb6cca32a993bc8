#pragma once

#include <cstdint>
#include <vector>

namespace stagefft {

/// The sign of the exponent: -1 forward, +1 inverse. Neither direction scales by itself.
enum class Direction : std::uint8_t { forward, inverse };

/// A transformed axis has at most 2^max_stages points.
inline constexpr int max_stages = 30;

/// What to transform. Every axis that `axes` leaves out is a batch axis, of any size.
struct Problem {
  /// For a real transform, the real side's.
  std::vector<std::int64_t> shape{};
  /// The axes to transform, counted from 0, or from -1 at the end. Empty means the last. A real
  /// transform halves the last one listed, from n real points to n/2 + 1 complex ones.
  std::vector<int> axes{};
  /// Distances in elements of their own side, one for each axis. Empty means dense and row-major.
  std::vector<std::int64_t> in_strides{};
  std::vector<std::int64_t> out_strides{};
  Direction direction = Direction::forward;
  /// Multiplies every output.
  double scale = 1.0;
};

/// The length from `length` up that is quickest to transform, for callers who are free to pad. It
/// is even unless it is 1, and at most the next power of two. Throws Error unless `length` is from
/// 1 to 2^max_stages.
std::int64_t next_fast_length(std::int64_t length);

enum class Effort : std::uint8_t {
  /// Choose from a built-in table or a cost model, and time nothing.
  estimate,
  /// Time candidates on the GPU, in memory of the planner's own. This takes seconds.
  measure,
};

class Tuning;

inline constexpr int max_threads = 1024;

/// The last is for CPU plans. The others say how a GPU plan groups its stages into passes. A length
/// has one stage for each prime factor.
struct PlanOptions {
  /// The most stages in any pass.
  int max_pass_stages = max_stages;
  /// The most stages in each pass after the first. 1 gives the textbook scheme.
  int max_high_stages = max_stages;
  Effort effort = Effort::estimate;
  /// If not null, an entry there for this GPU and problem is used as it is, and what
  /// Effort::measure finds is added. Only the plan's constructor uses it.
  Tuning* tuning = nullptr;
  /// The most that an execution uses. 0 means OpenMP's setting when the plan is made.
  int threads = 0;
};

}  // namespace stagefft

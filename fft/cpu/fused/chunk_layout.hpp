#pragma once

#include <cstdint>
#include <vector>

#include "fft/cpu/fused/partition.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// How a chunk lies in its buffer, and the plain transforms that run on it. They run in place,
/// except that the first reads the user's input if that needs no gathering, and the last writes the
/// user's output if that needs no scattering.
class ChunkLayout {
 public:
  /// Both must outlive it.
  ChunkLayout(const plans::Transform& transform, const Partition& partition);

  /// The size of the buffer, in complex numbers.
  [[nodiscard]] std::int64_t elements() const { return elements_; }
  /// The buffer's stride along each transformed axis, then between channels, and last along
  /// Partition::across. They count real points or complex ones.
  [[nodiscard]] std::vector<std::int64_t> strides(bool real) const;
  /// Whether the plain transforms use that side's array themselves.
  [[nodiscard]] bool is_direct(plans::Side side) const;
  /// How much of that array to prefetch from the start of a chunk. It is 0 if a chunk is not dense
  /// there, or if the whole array stays in cache.
  [[nodiscard]] std::int64_t prefetched_bytes(plans::Side side) const;
  /// Whether the plain transforms read an input that is neither in cache nor prefetched.
  [[nodiscard]] bool reads_uncached_input() const;

  /// For a chunk of that count. With a filter, this is the forward transform.
  [[nodiscard]] plans::Transform first(std::int64_t count) const;
  /// A filter's inverse transform.
  [[nodiscard]] plans::Transform back(std::int64_t count) const;

 private:
  [[nodiscard]] bool is_uncached(plans::Side side) const;
  [[nodiscard]] plans::Transform plain(Kind kind, Direction direction, std::int64_t count,
                                       bool is_first, bool is_last) const;

  const plans::Transform& transform_;
  const Partition& partition_;
  std::vector<std::int64_t> strides_;
  std::int64_t elements_ = 1;
};

}  // namespace stagefft::cpu

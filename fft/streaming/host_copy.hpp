#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plans/base/axes.hpp"

namespace stagefft {

/// Copies between a strided part of a user's array and dense memory, on several of the host's
/// threads.
class HostCopy {
 public:
  /// The loops are as in a HostChunkShape.
  HostCopy(std::vector<plans::Axis> loops, int element_bytes);

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }
  /// Whether the user's part is dense too.
  [[nodiscard]] bool is_contiguous() const { return run_bytes_ == bytes_; }

  void pack(const std::byte* array, std::byte* dense, int threads) const;
  void unpack(const std::byte* dense, std::byte* array, int threads) const;

 private:
  /// Calls `visit(offset in the array, offset in dense memory, bytes)` for each contiguous piece.
  template <class Visit>
  void for_each_piece(int threads, const Visit& visit) const;

  /// Over the contiguous *runs*, with strides in bytes. There is at least one.
  std::vector<plans::Axis> loops_;
  std::int64_t bytes_;
  std::int64_t run_bytes_;
};

}  // namespace stagefft

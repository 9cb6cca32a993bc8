#pragma once

#include <cstddef>
#include <string>

#include "fft/backend.hpp"
#include "fft/cpu/fused/patch_walker.hpp"
#include "fft/cpu/fused/transfer.hpp"

namespace stagefft::cpu {

/// Moves a chunk between its buffer and one of the user's arrays, with that port's work on the way.
/// The transform must outlive it.
class PortWork {
 public:
  PortWork(const plans::Transform& transform, plans::Side side, const Partition& partition,
           const ChunkLayout& layout);

  /// Adds up the input's terms in the buffer. Unless there is only one and the input has every
  /// point in order, the buffer must hold zeros.
  void gather(const Execution& execution, const Chunk& chunk, void* buffer, int threads) const;
  /// Stores to the output, or adds to the block's `sums` if the transform has a Sum. It may change
  /// the buffer.
  void scatter(const Execution& execution, const Chunk& chunk, void* buffer, double* sums,
               int threads) const;
  /// Adds a block's later slices to its first, in order, and rounds the totals into the output. The
  /// slices are `pitch` doubles apart.
  void store_sums(const Execution& execution, const Chunk& results, double* sums,
                  std::int64_t slices, std::int64_t pitch, int threads) const;

  /// The doubles in the sums of one result.
  [[nodiscard]] std::int64_t sums_per_result() const;
  [[nodiscard]] std::string describe() const;

 private:
  /// Calls `visit(patches, outer, inner)` for each patch of points, with the work on the elements
  /// of the user's array and, if those are the parts of points, the work on the whole points.
  template <class Visit>
  void walk(const Execution& execution, Chunk chunk, int threads, const Visit& visit) const;
  /// As `for_each_piece`, for the elements of the user's array. If those are the parts of points,
  /// the offsets into the buffer and the sums count parts too.
  template <class Visit>
  void for_each_array_piece(const Patches& points, const Visit& visit) const;
  void work_in_buffer(const Work& work, const Patches& points, void* buffer) const;

  const plans::Transform& transform_;
  plans::Side side_;
  const plans::Port& port_;
  PatchWalker walker_;
  ElementType point_type_;
  /// Of an element of the user's array, in the buffer and in the sums.
  ElementType buffer_type_;
  ElementType sum_type_;
  /// Of the first element of the first transform.
  Offsets origin_{};
  /// How many of the operations are on the elements of the user's array.
  std::size_t outer_count_;
};

}  // namespace stagefft::cpu

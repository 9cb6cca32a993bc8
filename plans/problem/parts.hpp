// Splits a transform over several axes into *parts* that run in turn, each along some of the axes.
//
// Lowering pads an axis to twice its length or more, or doubles the data of a real transform. In a
// part of its own, that axis costs the others nothing. A long axis may be two parts; see
// factoring.hpp. Each axis of a cosine transform is a part. So is what follows a sum; see
// second_parts.hpp.
#pragma once

#include <cstdint>
#include <vector>

#include "plans/base/batch_chunks.hpp"
#include "plans/problem/lowering.hpp"

namespace stagefft::plans {

/// The parts that take a chunk of the batch from the input to the output, and the chunks to run
/// them on. The first part reads the input, and the last writes the output.
struct PartLoop {
  /// Each is lowered.
  std::vector<Transform> parts{};
  /// The array that holds a chunk between the parts. If this is zero, the output does.
  std::int64_t between_bytes = 0;
  ChunkStarts chunks{};
  /// So many consecutive chunks form a circle, in which each one's first part reads what its
  /// neighbours' second parts overwrite. With more than 1, there are three arrays between the
  /// parts.
  std::int64_t overlapping_chunks = 1;
};

/// Tells the lowered parts what follows from their place in the loop.
void complete(PartLoop& loop);
/// Sets `has_odd_offsets` wherever running on these chunks calls for it.
void mark_odd_offsets(Transform& transform, const ChunkStarts& chunks);

/// Most transforms are one loop, of one part and one chunk.
std::vector<PartLoop> split_into_parts(const Transform& transform,
                                       const LargestPrime& largest_prime,
                                       Processor processor = Processor::gpu);

}  // namespace stagefft::plans

// Cuts a transform whose arrays are on the host into *chunks* that a device can hold. On the device
// a chunk's input and output are dense, with their axes in the same order as on the host.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// What some of the chunks have in common.
struct HostChunkShape {
  /// On the device's arrays. If it has only some terms of a Sum, it stores their total without the
  /// work after the Sum.
  Transform transform;
  /// In that case, this takes the total of all the terms to the output's type, through that work.
  std::optional<Transform> finish{};
  /// The loops that copy each side, fastest first. `in_stride` is the host's and `out_stride` the
  /// device's, in elements.
  std::vector<Axis> in_loops{};
  std::vector<Axis> out_loops{};
};

struct HostChunk {
  /// Its position in HostChunks::shapes.
  std::size_t shape;
  /// The offsets into the host's arrays, and those of the affine indices.
  Axis start;
  /// Whether it has the first terms of any Sum, and the last.
  bool begins_sum;
  bool ends_sum;
};

class HostChunks {
 public:
  /// Neither side of a chunk is over `most_bytes`, unless that of a single transform is.
  HostChunks(Transform whole, std::int64_t most_bytes);

  [[nodiscard]] const std::vector<HostChunkShape>& shapes() const { return shapes_; }
  [[nodiscard]] std::int64_t count() const { return volume(loops_); }
  /// The chunks of one Sum are consecutive, and in the order of its terms.
  [[nodiscard]] HostChunk at(std::int64_t number) const;

 private:
  /// What tells shapes apart.
  struct Key {
    /// The size along the axis that is cut.
    std::int64_t piece = 1;
    /// With Frames, the position of the chunk's first frame in its part of the signal.
    std::int64_t origin = 0;
    /// Those of the chunk's OverlapAdd.
    std::int64_t overlap_first = 0;
    std::int64_t overlap_length = 0;

    auto operator<=>(const Key&) const = default;
  };

  /// With an OverlapAdd, the number of an affine index of ours that counts hops along the output.
  [[nodiscard]] int hop_index() const { return whole_.affine_index_count; }
  void choose_cut(std::int64_t most_bytes);
  void add_shapes();
  /// The whole transform, with these sizes for `axes_`.
  [[nodiscard]] Transform with_sizes(const std::vector<std::int64_t>& sizes) const;
  [[nodiscard]] std::vector<std::int64_t> sizes_for(std::size_t cut, std::int64_t piece) const;
  [[nodiscard]] std::pair<Key, HostChunk> locate(std::int64_t number) const;
  [[nodiscard]] HostChunkShape shape_for(Key key) const;

  Transform whole_;
  /// The batch axes, any summed one and the hops of any OverlapAdd, fastest in the input first. A
  /// chunk has all of those before the one that is cut, a piece of that, and one index of each
  /// other.
  std::vector<Axis> axes_;
  std::optional<std::size_t> summed_;
  std::size_t cut_ = 0;
  std::int64_t piece_ = 1;
  /// Over the chunks, and which of them runs along the axis that is cut.
  std::vector<Axis> loops_;
  std::size_t cut_loop_ = 0;
  /// With Frames, how many positions of the signal a chunk has.
  std::int64_t window_ = 0;
  std::map<Key, std::size_t> positions_;
  std::vector<HostChunkShape> shapes_;
};

/// A transform whose Sum before it has too many terms for one chunk, as two. The first adds up the
/// terms into a dense array on the host, and the second starts from that.
std::optional<std::pair<Transform, Transform>> split_off_long_sum(const Transform& whole,
                                                                  std::int64_t most_bytes);

}  // namespace stagefft::plans

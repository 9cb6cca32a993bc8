#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "fft/distributed/shared_state.hpp"
#include "plans/distributed/distribution.hpp"

namespace stagefft::distributed {

/// Moves complex elements between the ranks, in chunks. What one view has in common with another
/// is a message. It goes straight from and to the views' own memory where it is contiguous there,
/// and is otherwise packed or unpacked by a plan of one point.
class Exchange {
 public:
  /// Gives a rank's views in a chunk.
  using Views = std::function<std::vector<plans::View>(int rank, std::int64_t chunk)>;

  /// `order` is that of the axes in a message. It adds what it needs
  /// to `scratch`.
  Exchange(const Setting& setting, int ranks, std::int64_t chunks, const Views& sources,
           const Views& targets, const std::vector<std::size_t>& order, int tag,
           ScratchBytes& scratch);

  /// Each chunk must finish before the next starts.
  void start(RunState& run, Scratch scratch, std::int64_t chunk, const std::byte* source,
             std::byte* target) const;
  void finish(RunState& run, Scratch scratch, std::int64_t chunk, std::byte* target) const;

  /// Of its plans.
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// To other ranks, over all the chunks.
  [[nodiscard]] std::size_t bytes_sent() const { return bytes_sent_; }

 private:
  /// The offsets count bytes.
  struct Copy {
    const detail::UntypedPlan* plan = nullptr;
    std::size_t from = 0;
    std::size_t to = 0;
  };
  struct Message {
    int peer;
    std::size_t bytes;
    /// In the source or the target, unless it has a `copy` to or from the scratch memory.
    std::size_t offset;
    Copy copy;
    std::size_t pinned_offset;
  };
  struct Chunk {
    std::vector<Message> sends;
    std::vector<Message> receives;
    /// Of what stays on this rank.
    std::vector<Copy> own;
  };

  Copy copy_between(const plans::View& from, const plans::View& to);
  /// `used` is the scratch memory up to the end of the chunk's earlier messages.
  Message message_of(int peer, const plans::View& view, const std::vector<std::size_t>& order,
                     bool sends, ScratchBytes& used);

  Setting setting_;
  int tag_;
  std::size_t point_bytes_;
  std::vector<Chunk> chunks_;
  /// By their sizes and strides.
  std::map<std::vector<plans::Sizes>, detail::UntypedPlan> copies_;
  std::size_t bytes_sent_ = 0;
};

}  // namespace stagefft::distributed

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <stagefft/buffer.hpp>

#include "fft/distributed/exchange.hpp"
#include "plans/distributed/decomposition.hpp"

namespace stagefft::distributed {

/// Takes a distributed array through one local transform into another array. An exchange comes
/// before the transform if the source is not distributed as it needs, and after it if the target is
/// not.
///
/// A rank's part goes in chunks. So one chunk's messages are in flight while the next is
/// transformed, and an exchange needs buffers for only two chunks.
class ChunkedTransform {
 public:
  ChunkedTransform(const Setting& setting, const plans::Distribution& source,
                   plans::LocalTransform local, const plans::Distribution& target, double scale);

  /// The two arrays may be the same only if nothing is exchanged.
  void execute(RunState& run, Scratch scratch, const std::byte* source, std::byte* target) const;

  [[nodiscard]] ScratchBytes scratch_bytes() const { return scratch_bytes_; }
  /// Of its plans.
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::size_t table_bytes() const { return twiddles_ ? twiddles_->size() : 0; }
  [[nodiscard]] std::string describe() const;

 private:
  /// The input or the output of the transform.
  struct End {
    /// The order of the axes in a chunk, slowest first.
    std::vector<std::size_t> order;
    std::optional<Exchange> exchange{};
    /// With an exchange, where the even and the odd chunks lie in the scratch memory.
    std::array<std::size_t, 2> buffers{};
  };

  void choose_chunks();
  [[nodiscard]] Box chunk_of(const plans::Distribution& distribution, int rank,
                             std::int64_t chunk) const;
  void add_exchange(plans::Side side, const plans::Distribution& array);
  /// This rank's chunk, in the scratch memory or else in the array.
  [[nodiscard]] plans::View view_of(plans::Side side, std::int64_t chunk) const;
  void make_twiddles();
  void plan_chunk(std::int64_t chunk, double scale);
  void transform(const RunState& run, std::int64_t chunk, const std::byte* in,
                 std::byte* out) const;

  Setting setting_;
  plans::LocalTransform local_;
  detail::Signature types_;
  /// The chunks are this thick along that axis, apart from a rank's last.
  std::size_t cut_axis_ = 0;
  std::int64_t thickness_ = 1;
  std::int64_t chunks_ = 1;
  End in_;
  End out_;
  ScratchBytes scratch_bytes_{};
  /// For a chunk whose first column is b, the twiddle at (j, b + c) is W^(j·c) · W^(j·b). This has
  /// a matrix of the first factors, and then a column of the second for each chunk.
  std::optional<Buffer<std::byte>> twiddles_;
  /// By the thickness of a chunk.
  std::map<std::int64_t, detail::UntypedPlan> plans_;
};

}  // namespace stagefft::distributed

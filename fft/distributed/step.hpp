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

/// Takes a distributed array through one stage into another array. If the source is not distributed
/// as the stage needs, an exchange *gathers* it, and if the target is not, one *scatters* to it.
///
/// A rank's part of the stage goes in *slices*, one in each round. So the messages of one slice
/// travel while the next is transformed, and an exchange needs memory for only two slices.
class Step {
 public:
  Step(const Setting& setting, const plans::Distribution& source, plans::DistributedStage stage,
       const plans::Distribution& target, double scale);

  /// The two arrays may be the same only if nothing is exchanged.
  void execute(Run& run, Scratch scratch, const std::byte* source, std::byte* target) const;

  [[nodiscard]] ScratchBytes scratch_bytes() const { return scratch_bytes_; }
  /// Of its plans.
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::size_t table_bytes() const { return twiddles_ ? twiddles_->size() : 0; }
  [[nodiscard]] std::string describe() const;

 private:
  /// The input or the output of the stage's transform.
  struct End {
    /// The order of the axes in a slice, slowest first.
    std::vector<std::size_t> order;
    std::optional<Exchange> exchange{};
    /// With an exchange, where the slices of even and of odd rounds lie in the scratch memory.
    std::array<std::size_t, 2> slices{};
  };

  void choose_slices();
  [[nodiscard]] Box slice_of(const plans::Distribution& distribution, int rank,
                             std::int64_t round) const;
  void add_exchange(plans::Side side, const plans::Distribution& array);
  /// This rank's slice, in the scratch memory or else in the array.
  [[nodiscard]] plans::View view_of(plans::Side side, std::int64_t round) const;
  void make_twiddles();
  void plan_slice(std::int64_t round, double scale);
  void transform(const Run& run, std::int64_t round, const std::byte* in, std::byte* out) const;

  Setting setting_;
  plans::DistributedStage stage_;
  detail::Signature types_;
  /// The slices are this thick along that axis, apart from a rank's last.
  std::size_t sliced_axis_ = 0;
  std::int64_t thickness_ = 1;
  std::int64_t rounds_ = 1;
  End in_;
  End out_;
  ScratchBytes scratch_bytes_{};
  /// For a slice whose first column is b, the twiddle at (j, b + c) is W^(j·c) · W^(j·b). This has
  /// a matrix of the first factors, and then a column of the second for each round.
  std::optional<Buffer<std::byte>> twiddles_;
  /// By the thickness of a slice.
  std::map<std::int64_t, detail::UntypedPlan> plans_;
};

}  // namespace stagefft::distributed

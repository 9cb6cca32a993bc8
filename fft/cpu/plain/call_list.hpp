#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "fft/cpu/base/alignment.hpp"
#include "fft/cpu/plain/sweep_sequence.hpp"

namespace stagefft::cpu {

/// Working out a short transform's panels takes longer than its arithmetic. So this lists the calls
/// that a SweepSequence makes to its kernels, once, and then repeats them on any arrays. The
/// sequence must outlive it.
template <class Real>
class CallList {
 public:
  /// Empty unless the transform is short. The sequence must be for that transform.
  static std::optional<CallList> of(const plans::Transform& transform,
                                    const SweepSequence<Real>& sequence) {
    const plans::Extent in = transform.extent(plans::Side::in);
    const plans::Extent out = transform.extent(plans::Side::out);
    const std::int64_t scratch_bytes = sequence.scratch_elements(true) * 2 * real_bytes;
    if (std::max({in.end - in.begin, out.end - out.begin, scratch_bytes}) > most_bytes)
      return std::nullopt;

    // Stand-ins for the input, the output and the scratch memory, one after another.
    constexpr std::int64_t pitch = most_bytes / real_bytes;
    const auto memory = std::make_unique_for_overwrite<Real[]>(3 * pitch);
    const std::array origins{memory.get() - (in.begin / real_bytes),
                             memory.get() + pitch - (out.begin / real_bytes),
                             memory.get() + (2 * pitch)};
    const auto place_of = [&](const Real* pointer) {
      const std::int64_t array = (pointer - memory.get()) / pitch;
      return Place{array, pointer - origins.at(array)};
    };
    CallLog log;
    sequence.run({origins[0], origins[1]}, origins[2], {.log = &log});
    CallList list;
    for (const Call<Real>& call : log.calls<Real>()) {
      list.entries_.push_back({call, place_of(call.panel.source.data),
                               place_of(call.panel.target.data),
                               call.tile != nullptr ? place_of(call.tile).offset : 0});
    }
    return list;
  }

  /// The scratch memory is on the stack, since even borrowing a workspace would take too long.
  void run(Arrays<Real> arrays) const noexcept {
    alignas(cache_line_bytes) std::array<Real, most_bytes / real_bytes> scratch;
    const std::array origins{const_cast<Real*>(arrays.in), arrays.out, scratch.data()};
    for (const Entry& entry : entries_) {
      Panel<Real> panel = entry.call.panel;
      panel.source.data = origins[entry.source.array] + entry.source.offset;
      panel.target.data = origins[entry.target.array] + entry.target.offset;
      entry.call.code(*entry.call.pass, panel, scratch.data() + entry.tile);
    }
  }

 private:
  static constexpr std::int64_t real_bytes = sizeof(Real);
  /// For each of the three arrays.
  static constexpr std::int64_t most_bytes = 32 << 10;

  struct Place {
    /// 0 for the input, 1 for the output and 2 for the scratch memory.
    std::int64_t array;
    std::int64_t offset;
  };
  struct Entry {
    Call<Real> call;
    Place source;
    Place target;
    std::int64_t tile;
  };

  std::vector<Entry> entries_;
};

}  // namespace stagefft::cpu

#pragma once

#include <cstdint>

#include "fft/backend.hpp"
#include "fft/cpu/fused/patch_walker.hpp"
#include "fft/cpu/fused/transfer.hpp"

namespace stagefft::cpu {

/// Multiplies the spectra in a chunk's buffer by a filter's. The filter must outlive it.
class FilterProduct {
 public:
  FilterProduct(const plans::Transform& transform, const plans::Filtering& filter,
                const Partition& partition, const ChunkLayout& layout)
      : filter_(filter),
        type_{plans::scalar_of(transform.precision), true},
        product_{.action = plans::Action::multiply,
                 .affine_index = filter.affine_index(),
                 .operand = {.type = filter.taps ? type_ : filter.product.operand.type},
                 .conjugated = filter.product.conjugated},
        unit_(filter.taps ? plans::volume(transform.spectrum_axes()) : 1),
        walker_(PatchWalker::of_filter(transform, filter, unit_, partition, layout)) {}

  void multiply(const Execution& execution, const Chunk& chunk, void* buffer, int threads) const {
    const int number = product_.affine_index;
    Chunk spectra{.count = chunk.count};
    spectra.start.add_to_index(
        number, unit_ * (execution.index_offsets[number] + chunk.start.index(number)));
    const void* const factors = execution.data_of(filter_);
    walker_.walk(spectra, threads, [&](const Patches& patches) {
      const Patch<void> points = patches.of(buffer, type_, &Offsets::buffer);
      transfer({type_.scalar, {&product_, 1}, {&factors, 1}}, patches, points.read_only(), points,
               Write::store);
    });
  }

 private:
  const plans::Filtering& filter_;
  ElementType type_;
  plans::Pointwise product_;
  /// The elements of the filter for each step of its affine index. With taps, that counts spectra.
  std::int64_t unit_;
  PatchWalker walker_;
};

}  // namespace stagefft::cpu

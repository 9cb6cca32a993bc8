// An operation reads and writes the arrays themselves where their types and strides allow. Values
// wait in *temporaries* on the stack otherwise, and between operations. A patch goes through a few
// rows at a time, so that the temporaries stay in the L1 cache.

#include "fft/cpu/fused/transfer.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/elements.hpp"

namespace stagefft::cpu {
namespace {

constexpr int temporary_bytes = 8 << 10;

struct alignas(cache_line_bytes) Temporary : std::array<std::byte, temporary_bytes> {};

/// Takes the part of a patch that starts at one element, and whose values fit in a temporary.
class PartTransfer {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the temporaries are written before use
  PartTransfer(Scalar scalar, PatchSize size, const Patch<const void>& source)
      : scalar_(scalar), size_(size), values_(source) {}

  /// The results go straight to `target`, if there is one and it suits them. Returns whether so.
  bool apply(const plans::Pointwise& work, Patch<const void> operand, const Patch<void>* target) {
    if (work.real || work.action == plans::Action::real_part) {
      if (values_.type.scalar == Scalar::int4) make_computable();
      values_ = values_.real_parts();
    }
    if (work.action == plans::Action::real_part) return false;
    make_computable();
    if (work.has_array() && !is_computable(operand)) {
      const bool repeats = operand.row_stride == 0;
      operand = copied(operand, operand_temporary_, {size_.length, repeats ? 1 : size_.rows});
      if (repeats) operand.row_stride = 0;
    }
    const bool gives_complex = work.has_array() ? values_.type.complex || operand.type.complex
                                                : values_.type.complex && !work.gives_real();
    const bool arrives =
        target != nullptr && is_computable(*target) && target->type.complex == gives_complex;
    const Patch<void> results = arrives ? *target : in_temporary(free_temporary(), gives_complex);
    apply_to_patch(work, size_, values_, operand, results);
    values_ = results.read_only();
    return arrives;
  }

  void finish(const Patch<void>& target, Write write) {
    const bool is_narrow = values_.type.scalar != scalar_;
    if (is_narrow &&
        (write == Write::add || target.type != ElementType{scalar_, values_.type.complex}))
      make_computable();
    (write == Write::add ? add_patch : copy_patch)(size_, values_, target);
  }

 private:
  template <class Memory>
  [[nodiscard]] bool is_computable(const Patch<Memory>& patch) const {
    return patch.type.scalar == scalar_ && patch.stride == 1;
  }
  [[nodiscard]] Patch<void> in_temporary(Temporary& temporary, bool complex) const {
    return {temporary.data(), {scalar_, complex}, 0, 1, size_.length};
  }
  Temporary& free_temporary() {
    return value_temporaries_[values_.array == value_temporaries_[0].data() ? 1 : 0];
  }

  Patch<const void> copied(const Patch<const void>& patch, Temporary& temporary,
                           PatchSize size) const {
    const Patch<void> copy = in_temporary(temporary, patch.type.complex);
    copy_patch(size, patch, copy);
    return copy.read_only();
  }
  void make_computable() {
    if (!is_computable(values_)) values_ = copied(values_, free_temporary(), size_);
  }

  std::array<Temporary, 2> value_temporaries_;
  Temporary operand_temporary_;
  Scalar scalar_;
  PatchSize size_;
  Patch<const void> values_;
};

}  // namespace

void transfer(const Work& work, const Patches& patches, const Patch<const void>& source,
              const Patch<void>& target, Write write) noexcept {
  const auto [length, rows] = patches.size;
  const std::int64_t room = temporary_bytes / plans::bytes_of({work.scalar, true});
  const PatchSize most{std::min(length, room), length < room ? room / length : 1};
  for (std::int64_t row = 0; row < rows; row += most.rows) {
    for (std::int64_t index = 0; index < length; index += most.length) {
      const PatchSize size{std::min(most.length, length - index), std::min(most.rows, rows - row)};
      const Patch<void> end = target.from(row, index);
      PartTransfer part(work.scalar, size, source.from(row, index));
      bool arrived = false;
      for (std::size_t each = 0; each < work.operations.size(); ++each) {
        const plans::Pointwise& operation = work.operations[each];
        const Patch<const void> operand =
            patches.of(work.arrays[each], operation.operand.type, operation.affine_index);
        const bool stores = each + 1 == work.operations.size() && write == Write::store;
        arrived = part.apply(operation, operand.from(row, index), stores ? &end : nullptr);
      }
      if (!arrived) part.finish(end, write);
    }
  }
}

}  // namespace stagefft::cpu

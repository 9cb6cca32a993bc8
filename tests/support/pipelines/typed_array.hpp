#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <stagefft/buffer.hpp>

#include "reference/layout.hpp"
#include "reference/scalars.hpp"
#include "tests/support/pipelines/pipeline_case.hpp"

namespace stagefft::test {

/// What the elements of an array hold, and where they lie.
struct View {
  ElementType type;
  reference::Layout layout;
};

/// The host's copy of a TypedArray's memory, guard zones included.
struct Snapshot {
  std::vector<std::byte> bytes;
  /// Of the element whose indices are all zero.
  std::int64_t origin = 0;

  [[nodiscard]] std::complex<double> at(ElementType type, std::int64_t offset) const {
    return reference::decode(type, bytes.data() + origin + (offset * reference::size_of(type)));
  }
};

/// A strided array on a device, between guard zones. Whatever `fill` has not set is a signalling
/// NaN, or for integers a large number. So a stray read poisons the result, and a stray write
/// shows, even of a value that was read and added to.
class TypedArray {
 public:
  /// Its origin lies `misalignment` elements past an address aligned like a Buffer. `also` is a
  /// second view from the same origin, for a plan that runs in place.
  TypedArray(const Device& device, View view, std::int64_t misalignment = 0,
             const std::optional<View>& also = {});

  void fill(const Contents& contents, std::uint64_t seed);
  /// Through a pointer to the origin of a copy on the host.
  void fill(const std::function<void(std::byte*)>& write);
  /// Undoes every write since `fill`.
  void restore() { buffer_.copy_from_host(initial_.bytes); }

  [[nodiscard]] std::byte* data() { return buffer_.data() + initial_.origin; }
  [[nodiscard]] const View& view() const { return views_.front(); }
  /// As it was filled.
  [[nodiscard]] std::complex<double> at(std::int64_t offset) const {
    return initial_.at(view().type, offset);
  }

  [[nodiscard]] Snapshot snapshot(Stream stream = nullptr) const {
    return {buffer_.to_host(stream), initial_.origin};
  }
  /// The first byte that has changed, counted from the origin.
  [[nodiscard]] std::optional<std::int64_t> first_change(const Snapshot& now) const;
  /// The same, among the bytes that belong to no element.
  [[nodiscard]] std::optional<std::int64_t> first_stray_write(Snapshot now) const;

 private:
  std::vector<View> views_;
  Snapshot initial_;
  Buffer<std::byte> buffer_;
};

}  // namespace stagefft::test

#include "tests/support/guarded_array.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "tests/support/parts.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

template <class Real>
View view_of(const Layout& layout) {
  return {{element_type<Real>.scalar, !layout.is_real()}, layout};
}

template <class Real>
auto bits(std::complex<Real> value) {
  return std::bit_cast<std::array<std::uint64_t, sizeof(value) / 8>>(value);
}

}  // namespace

template <class Real>
testing::AssertionResult same_bits(const Values<Real>& actual, const Values<Real>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (bits(actual[index]) != bits(expected[index])) {
      return testing::AssertionFailure()
             << "element " << index << " is " << actual[index] << ", not " << expected[index];
    }
  }
  return testing::AssertionSuccess();
}

template <class Real>
GuardedArray<Real>::GuardedArray(const Device& device, const Layout& filled, Layout read,
                                 const Values<Real>& values, std::size_t misalignment)
    : read_(std::move(read)),
      array_(device, view_of<Real>(filled), static_cast<std::int64_t>(misalignment),
             view_of<Real>(read_)) {
  if (values.empty()) return;
  array_.fill(
      [&](std::byte* origin) { write_parts(filled, values, reinterpret_cast<Real*>(origin)); });
}

template <class Real>
Values<Real> GuardedArray<Real>::read(Stream stream) const {
  Snapshot now = array_.snapshot(stream);
  Values<Real> values =
      read_parts(read_, reinterpret_cast<const Real*>(now.bytes.data() + now.origin));
  if (const auto byte = array_.first_stray_write(std::move(now))) {
    ADD_FAILURE() << "a write outside the array, " << *byte << " bytes from its origin";
  }
  return values;
}

template <class Real>
testing::AssertionResult GuardedArray<Real>::untouched() const {
  const auto byte = array_.first_change(array_.snapshot());
  if (!byte) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a write " << *byte << " bytes from the origin";
}

template testing::AssertionResult same_bits(const Values<float>&, const Values<float>&);
template testing::AssertionResult same_bits(const Values<double>&, const Values<double>&);
template class GuardedArray<float>;
template class GuardedArray<double>;

}  // namespace stagefft::test

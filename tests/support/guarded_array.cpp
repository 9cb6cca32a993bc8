#include "tests/support/guarded_array.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

namespace stagefft::test {
namespace {

constexpr std::size_t guard_elements = 4096;

template <class Real>
auto bits(std::complex<Real> value) {
  return std::bit_cast<std::array<std::uint64_t, sizeof(value) / 8>>(value);
}

/// Arithmetic quiets a signalling NaN, so even a guard that is read, added to and written back
/// changes.
template <class Real>
constexpr std::complex<Real> poison{std::numeric_limits<Real>::signaling_NaN(),
                                    std::numeric_limits<Real>::signaling_NaN()};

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
GuardedArray<Real>::GuardedArray(const Device& device, reference::Layout layout,
                                 const Values<Real>& values, std::size_t misalignment)
    : layout_(std::move(layout)),
      origin_(guard_elements + misalignment + layout_.origin()),
      initial_(guard_elements + misalignment + layout_.footprint() + guard_elements, poison<Real>),
      buffer_(device, initial_.size()) {
  if (!values.empty()) layout_.scatter(values, initial_.data() + origin_);
  buffer_.copy_from_host(initial_);
}

template <class Real>
Values<Real> GuardedArray<Real>::read(Stream stream) const {
  Values<Real> memory = buffer_.to_host(stream);
  std::complex<Real>* const elements = memory.data() + origin_;
  Values<Real> values = layout_.gather(elements);

  const std::complex<Real>* const initial_elements = initial_.data() + origin_;
  layout_.for_each_offset(
      [&](std::int64_t offset) { elements[offset] = initial_elements[offset]; });
  EXPECT_TRUE(same_bits(memory, initial_))
      << "a write outside the array, whose origin is element " << origin_;
  return values;
}

template <class Real>
testing::AssertionResult GuardedArray<Real>::untouched() const {
  return same_bits(buffer_.to_host(), initial_);
}

template testing::AssertionResult same_bits(const Values<float>&, const Values<float>&);
template testing::AssertionResult same_bits(const Values<double>&, const Values<double>&);
template class GuardedArray<float>;
template class GuardedArray<double>;

}  // namespace stagefft::test

#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstddef>

#include "reference/layout.hpp"
#include "tests/support/pipelines/typed_array.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {

/// Whether two arrays are equal bit for bit, which tells NaNs and signed zeros apart.
template <class Real>
testing::AssertionResult same_bits(const Values<Real>& actual, const Values<Real>& expected);

/// A TypedArray of the data of a plain transform.
template <class Real>
class GuardedArray {
 public:
  /// Holds `values`, which are dense and row-major, or else NaN.
  GuardedArray(const Device& device, const reference::Layout& layout,
               const Values<Real>& values = {}, std::size_t misalignment = 0)
      : GuardedArray(device, layout, layout, values, misalignment) {}
  /// For a transform in place: filled in one layout and read in another, with the same origin. The
  /// elements of both may be written.
  GuardedArray(const Device& device, const reference::Layout& filled, reference::Layout read,
               const Values<Real>& values, std::size_t misalignment = 0);

  /// The element whose indices are all zero.
  [[nodiscard]] std::complex<Real>* data() {
    return reinterpret_cast<std::complex<Real>*>(array_.data());
  }

  /// The elements, dense and row-major. Fails the test if anything around them has been written.
  [[nodiscard]] Values<Real> read(Stream stream = nullptr) const;
  /// Whether every byte is as the constructor left it.
  [[nodiscard]] testing::AssertionResult untouched() const;

 private:
  reference::Layout read_;
  TypedArray array_;
};

}  // namespace stagefft::test

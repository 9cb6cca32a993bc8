#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reference/layout.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {

/// An array of zeros, too large to mirror on the host, that is written and read in small pieces. In
/// host memory, only the pages that are touched exist. Copies share their memory.
template <class Real>
class SparseArray {
 public:
  SparseArray(Target target, Device device, std::size_t size);

  [[nodiscard]] std::complex<Real>* data() { return memory_.get(); }
  void write(std::int64_t offset, std::span<const std::complex<Real>> values);
  /// Appends to `values`.
  void read(std::int64_t offset, std::size_t count, Values<Real>& values) const;
  /// The same for real or complex elements, laid out as `piece` from the `offset`th of them.
  /// Writing clears the gaps between them.
  void write(std::int64_t offset, const reference::Layout& piece, const Values<Real>& values);
  void read(std::int64_t offset, const reference::Layout& piece, Values<Real>& values) const;

 private:
  [[nodiscard]] Real* address(std::int64_t offset, const reference::Layout& piece) const;

  Device device_;
  std::shared_ptr<std::complex<Real>> memory_;
};

/// The size of a SparseArray that holds the layout.
inline std::size_t size_for(const reference::Layout& layout) {
  return (span_in_parts(layout) + 1) / 2;
}

/// Whether SparseArrays of this many bytes in all can be had right now.
bool has_room(Target target, std::size_t bytes);

/// Solves a problem, once `arranged`, whose input is zero apart from the listed rows. A row is one
/// index of the first axis, with few gaps and no negative strides in it. `input` and the result
/// hold just the listed rows, less any that a halved first axis lacks.
template <class Real>
Values<Real> solve_rows(Target target, const Device& device, const Problem& problem, Kind kind,
                        Placement placement, const std::vector<std::int64_t>& rows,
                        const Values<Real>& input);

/// Expects `solve_rows` to match FFTW on noise. To transform the first axis, list every row.
template <class Real>
void check_rows(Target target, const Device& device, const Problem& problem, Kind kind,
                Placement placement, const std::vector<std::int64_t>& rows) {
  Problem listed = arranged(problem, kind);
  listed.shape[0] = std::ssize(rows);
  const Values<Real> input = noise<Real>(reference::Layout::input(listed, kind).dense(), 1);
  EXPECT_TRUE(is_transform_of(solve_rows(target, device, problem, kind, placement, rows, input),
                              input, listed, kind))
      << "of " << problem.shape[0] << " rows, " << describe(placement);
}

}  // namespace stagefft::test

#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tests/api/fixture.hpp"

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

 private:
  Device device_;
  std::shared_ptr<std::complex<Real>> memory_;
};

/// Whether SparseArrays of this many bytes in all can be had right now.
bool has_room(Target target, std::size_t bytes);

/// Solves a problem on a matrix whose rows are contiguous, and zero apart from those listed.
/// `input` and the result hold just the listed rows.
template <class Real>
Values<Real> solve_rows(Target target, const Device& device, const Problem& problem,
                        Placement placement, const std::vector<std::int64_t>& rows,
                        const Values<Real>& input);

/// Expects `solve_rows` to match FFTW on noise. To transform columns, list every row.
template <class Real>
void check_rows(Target target, const Device& device, const Problem& problem, Placement placement,
                const std::vector<std::int64_t>& rows) {
  Problem listed = problem;
  listed.shape[0] = std::ssize(rows);
  const Values<Real> input =
      noise<Real>(rows.size() * static_cast<std::size_t>(problem.shape[1]), 1);
  EXPECT_TRUE(
      is_transform_of(solve_rows(target, device, problem, placement, rows, input), input, listed))
      << "of " << problem.shape[0] << " rows, "
      << (placement == Placement::in_place ? "in" : "out of") << " place";
}

}  // namespace stagefft::test

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "fft/cpu/plain/sweep.hpp"
#include "fft/cpu/plain/sweeper.hpp"

namespace stagefft::cpu {

/// Runs the sweeps of a transform in turn, each over the whole batch. The results do not depend on
/// the number of threads.
template <class Real>
class SweepSequence {
 public:
  /// `is_uncached` says that even a small transform's data is not in cache when it starts.
  SweepSequence(const plans::Transform& transform, int most_threads, bool is_uncached);

  /// `scratch` is aligned to a cache line. It holds Array::plane, and then the current sweeper's
  /// own scratch memory.
  void run(Arrays<Real> arrays, Real* scratch, Hints hints) const noexcept;
  /// The size of the scratch memory in complex numbers, which fill whole cache lines.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const;
  /// A line of text for each pass, given that `copies` threads each run the sequence.
  [[nodiscard]] std::string describe(int copies) const;

 private:
  /// Picks a sweeper and a vector width. If some lines are left over that do not fill a strip, they
  /// become a further sweep.
  void add(Sweep sweep, const std::vector<Kernel<Real>>& kernels, int most_threads);

  std::vector<std::pair<Sweep, std::unique_ptr<const Sweeper<Real>>>> sweeps_;
  std::int64_t plane_elements_ = 0;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "fft/backend.hpp"
#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/base/parallel_for.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Runs a transform of one point as a plain copy of its rows, which is twice as quick as a pass. A
/// distributed plan packs and unpacks its messages so.
template <class Real>
class CopyExecutor final : public Executor {
 public:
  static bool suits(const plans::Transform& transform) {
    if (transform.is_fused() || transform.kind != Kind::complex || transform.scale != 1 ||
        plans::volume(transform.axes) > 1 || transform.batch.empty())
      return false;
    const plans::Axis& row = transform.batch.front();
    return row.in_stride == 1 && row.out_stride == 1 && row.size >= most_lanes;
  }

  CopyExecutor(const plans::Transform& transform, int most_threads)
      : loops_(transform.batch), length_(loops_.front().size) {
    loops_.front() = loops_.front().coarsened(plans::ceil_divide(length_, piece), piece);
    threads_ = thread_count(plans::volume(loops_), plans::volume(transform.batch), most_threads);
  }

  void execute(const Execution& execution) const override {
    using Point = std::complex<Real>;
    if (execution.in == execution.out) return;
    const Arrays<Point> arrays{static_cast<const Point*>(execution.in),
                               static_cast<Point*>(execution.out)};
    parallel_for(plans::volume(loops_), threads_, [&](std::int64_t task, int /*thread*/) noexcept {
      const auto [in, out] = arrays.at(loops_, task);
      std::copy_n(in, std::min(piece, length_ - (task % loops_.front().size * piece)), out);
    });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return 0; }
  [[nodiscard]] std::string describe() const override {
    return text("  a copy, on ", counted(threads_, "thread"), "\n");
  }

 private:
  /// A task copies up to so many points of a row.
  static constexpr std::int64_t piece = elements_per_thread;

  /// Over the tasks, with strides in points.
  std::vector<plans::Axis> loops_;
  std::int64_t length_;
  int threads_ = 1;
};

}  // namespace stagefft::cpu

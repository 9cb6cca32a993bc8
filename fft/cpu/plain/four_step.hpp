#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/matrix.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// The four-step scheme, which treats a line as a matrix, so that a single line fills the lanes.
/// With N = A·B points and w the N-th root of unity, its two passes are
///
///   intermediate[b·A + j] = w^(b·j) · DFT_A(in[a·B + b] over a)[j]
///   out[k·A + j]          =           DFT_B(intermediate[b·A + j] over b)[k]
///
/// The lanes run along b in the first pass, and along j in the second. A real line is taken as
/// complex pairs. Its real fix-up comes after the two passes, in the target. For complex-to-real it
/// comes before them, and goes from the source to the target.
///
/// Lines go through both passes in *sets*. A long line is a set by itself, and a panel is some of
/// its neighbouring strips. Lines of up to 4 KiB make sets of 16 KiB, and a panel is the same strip
/// of each line in the set.
template <class Real>
class FourStep final : public Sweeper<Real> {
 public:
  FourStep(const Sweep& sweep, const Matrix& matrix, const std::vector<Kernel<Real>>& kernels,
           int most_threads)
      : kind_(sweep.kind),
        points_(sweep.packed_points()),
        shares_lines_(points_ > max_private_elements),
        prefetches_(!shares_lines_ && sweep.is_uncached),
        sets_(sweep, 1, bytes() <= 4 << 10 ? (16 << 10) / bytes() : 1),
        first_{at_most(matrix.first.lanes, kernels), {matrix.first.radices, sweep.direction, 1.0}},
        second_{at_most(matrix.second.lanes, kernels),
                {matrix.second.radices, sweep.direction, ends_in_fix_up() ? 1.0 : sweep.scale}},
        fix_up_kernel_(at_most(points_ / 2, kernels)),
        threads_(shares_lines_ ? thread_count(first_.pass.points / second_.kernel.lanes, points_,
                                              most_threads)
                               : thread_count(sets_.count(), sweep.elements(), most_threads)) {
    for (PassRunner<Real>* runner : {&first_, &second_}) {
      const std::int64_t best = runner->best_strips(bytes() > short_line_bytes ? 1024 : 0);
      const std::int64_t all =
          std::max<std::int64_t>(points_ / runner->pass.points / runner->kernel.lanes, 1);
      runner->strips = many_per_set() ? sets_.strips() : std::min(best, all);
      runner->threads = shares_lines_ ? threads_ : 1;
      runner->prefetches = bytes() > 2 << 20;
    }
    const plans::RootPowers roots(points_, sweep.direction);
    const auto root = [&](std::int64_t point, std::int64_t line) {
      return roots.power(point * line);
    };
    const std::int64_t lines = second_.pass.points;
    first_.pass.twiddles = std::make_unique<Twiddles<Real>>(
        first_.pass.points, lines,
        bytes() > short_line_bytes ? std::min<std::int64_t>(16, lines) : lines, first_.kernel.lanes,
        root, root);
    if (kind_ != Kind::complex)
      fix_up_ = Pass<Real>::line_fix_up(points_, sweep.direction,
                                        ends_in_fix_up() ? sweep.scale : 1.0, fix_up_kernel_.lanes);
  }

  void run(Arrays<Real> arrays, Real* scratch, Hints hints) const noexcept override {
    const bool in_place = arrays.in == arrays.out;
    const auto regions = [&](std::int64_t index) {
      const Panel<Real> next = sets_.at(arrays, index);
      const auto region = [&](auto lines) {
        lines.line_stride = lines.strip_stride;
        return region_of(lines, next.strips, points_);
      };
      return Regions{region(next.source), in_place ? Region{} : region(next.target)};
    };
    const auto run_task = [&](std::int64_t index, int thread, Hints own_hints) {
      Panel<Real> set = sets_.at(arrays, index);
      set.hints = own_hints;
      Real* own = scratch + (2 * intermediate_begin(thread));
      Real* tiles = scratch + (2 * thread * tile_elements());
      run_set(set, uses_target(in_place) ? set.target.data : own, tiles);
    };
    parallel_for(sets_.count(), set_threads(), prefetches_, hints, regions, run_task);
  }

  /// The scratch memory holds a tile for each thread, and then the intermediates.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const override {
    return intermediate_begin(uses_target(in_place) ? 0 : set_threads());
  }
  [[nodiscard]] int threads() const override { return threads_; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector passes{first_.describe("within a transform"),
                       second_.describe("within a transform")};
    if (fix_up_) {
      passes.insert(ends_in_fix_up() ? passes.end() : passes.begin(), "real fix-up");
    }
    return passes;
  }

 private:
  static const Kernel<Real>& at_most(std::int64_t lanes, const std::vector<Kernel<Real>>& kernels) {
    return widest_kernel(kernels, [&](int each) { return each <= lanes; });
  }
  [[nodiscard]] std::int64_t bytes() const { return points_ * 2 * std::int64_t{sizeof(Real)}; }
  [[nodiscard]] bool ends_in_fix_up() const { return kind_ == Kind::real_to_complex; }
  [[nodiscard]] bool many_per_set() const { return sets_.strips() > 1; }
  /// The threads that take whole sets.
  [[nodiscard]] int set_threads() const { return shares_lines_ ? 1 : threads_; }
  /// Takes one set through both passes, and through any fix-up.
  void run_set(const Panel<Real>& set, Real* intermediate, Real* tiles) const noexcept {
    const Lines<Real>& target = set.target;
    const bool fix_up_first = kind_ == Kind::complex_to_real;
    const bool in_target = intermediate == target.data;
    const std::int64_t a = first_.pass.points;
    const std::int64_t b = second_.pass.points;
    const std::int64_t pitch = 2 * (in_target ? a : row_pitch());
    const std::int64_t area = pitch * intermediate_rows();
    const Hints hints = set.hints;

    if (fix_up_first) fix_up(set.source, set);
    run_pass(first_, as_matrix(fix_up_first ? target.read_only() : set.source, b),
             {intermediate, 2, pitch, area, 1}, b, set.strips, tiles,
             {hints.prefetcher, false, hints.log});
    run_pass(second_, {intermediate, pitch, 2, area, 1}, as_matrix(target, a), a, set.strips, tiles,
             {hints.prefetcher, hints.non_temporal && !in_target, hints.log});
    if (ends_in_fix_up()) fix_up(target.read_only(), set);
  }

  /// Views each line as a matrix with `row` points to a row. The columns of that matrix are the new
  /// lines, so the lanes run along its rows.
  template <class Element>
  [[nodiscard]] static Lines<Element> as_matrix(const Lines<Element>& line, std::int64_t row) {
    return {line.data, row * line.point_stride, line.point_stride, line.strip_stride,
            line.part_stride};
  }

  /// Runs one pass over `matrices` matrices of `lines` lines each. The strip strides of `source`
  /// and `target` lead from one matrix to the next.
  void run_pass(const PassRunner<Real>& runner, Lines<const Real> source, Lines<Real> target,
                std::int64_t lines, std::int64_t matrices, Real* tiles,
                Hints hints) const noexcept {
    const std::int64_t lanes = runner.kernel.lanes;
    const std::int64_t width = std::min(lanes, lines);
    const std::int64_t step = many_per_set() ? 1 : runner.strips;
    const auto panel_from = [&](std::int64_t line, std::int64_t strip, std::int64_t strips) {
      const auto moved = [&](auto side) {
        side.data += line * side.line_stride;
        if (!many_per_set()) side.strip_stride = lanes * side.line_stride;
        return side;
      };
      return Panel<Real>{.source = moved(source),
                         .target = moved(target),
                         .strips = many_per_set() ? matrices : strips,
                         .width = width,
                         .twiddle_index = strip,
                         .same_twiddles = many_per_set()};
    };
    const std::int64_t whole = std::max<std::int64_t>(lines >> plans::floor_log2(lanes), 1);
    const auto panel_at = [&](std::int64_t index) {
      return panel_from(index * step * lanes, index * step, std::min(step, whole - (index * step)));
    };
    runner.run(plans::ceil_divide(whole, step), panel_at, tiles, hints);

    // The lines that are left over go in a strip that overlaps the last whole one.
    if (whole * width == lines) return;
    const auto overlapping = [&](std::int64_t /*index*/) {
      return panel_from(lines - lanes, whole, 1);
    };
    runner.run(1, overlapping, tiles, hints);
  }

  /// Does the real fix-up of each line in the set, from `source` to the set's target.
  void fix_up(const Lines<const Real>& source, const Panel<Real>& set) const noexcept {
    const Kernel<Real>& kernel = fix_up_kernel_;
    const int lane_bits = plans::floor_log2(kernel.lanes);
    const std::int64_t whole = points_ / 2 >> lane_bits;
    const std::int64_t strips = elements_per_thread / 2 >> lane_bits;
    const std::int64_t pieces = plans::ceil_divide(whole, strips);
    for (std::int64_t line = 0; line < set.strips; ++line) {
      parallel_for(pieces, first_.threads, [&](std::int64_t piece, int /*thread*/) noexcept {
        Panel<Real> panel{as_matrix(source, 0),
                          as_matrix(set.target, 0),
                          std::min(strips, whole - (piece * strips)),
                          kernel.lanes,
                          piece * strips,
                          set.nyquist_offset,
                          set.hints};
        panel.source.data = source.at(0, line);
        panel.target.data = set.target.at(0, line);
        kernel.run(*fix_up_, panel, nullptr);
      });
    }
  }

  /// Whether the target can hold a long line's intermediate. That works if it is contiguous,
  /// because the second pass can run in place unless its strips overlap.
  [[nodiscard]] bool uses_target(bool in_place) const {
    const Lines<Real>& target = sets_.full().target;
    const bool contiguous = target.point_stride == 2 && target.part_stride == 1;
    return shares_lines_ && !in_place && kind_ != Kind::complex_to_real && contiguous &&
           first_.pass.points % second_.kernel.lanes == 0 &&
           intermediate_rows() == second_.pass.points;
  }
  /// The complex numbers from one row of the intermediate to the next. A cache line of padding
  /// after each long row keeps the points of a column from evicting each other.
  [[nodiscard]] std::int64_t row_pitch() const {
    return aligned_count<Real>(first_.pass.points) +
           (first_.pass.points > 16 ? aligned_count<Real>(1) : 0);
  }
  /// The first pass stores a row for each lane, even if it has fewer lines.
  [[nodiscard]] std::int64_t intermediate_rows() const {
    return std::max<std::int64_t>(second_.pass.points, first_.kernel.lanes);
  }
  [[nodiscard]] std::int64_t tile_elements() const {
    return std::max(first_.tile_elements(), second_.tile_elements());
  }
  [[nodiscard]] std::int64_t intermediate_begin(int thread) const {
    return (threads_ * tile_elements()) +
           (thread * sets_.strips() * row_pitch() * intermediate_rows());
  }

  Kind kind_;
  std::int64_t points_;
  /// Whether the threads work on each line together. Otherwise each takes whole sets.
  bool shares_lines_;
  /// Whether each next set is worth prefetching.
  bool prefetches_;
  /// Each of these panels is a set, and each of its strips is one line.
  Panels<Real> sets_;
  PassRunner<Real> first_;
  PassRunner<Real> second_;
  Kernel<Real> fix_up_kernel_;
  std::optional<Pass<Real>> fix_up_;
  int threads_;
};

}  // namespace stagefft::cpu

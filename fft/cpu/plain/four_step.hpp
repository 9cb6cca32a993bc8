#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/plain/panels.hpp"
#include "fft/cpu/plain/pass_runner.hpp"
#include "fft/cpu/plain/sweeper.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Each line as a matrix, so that it fills the lanes by itself. With N = A B and w its root,
///
///   middle[b A + j] = w^(b j) DFT_A(in[a B + b] over a)[j]
///   out[k A + j]    =         DFT_B(middle[b A + j] over b)[k]
///
/// The lanes run along b in the first pass and along j in the second. A real line is taken as
/// complex pairs, and folded in the target: after the two passes, or on its way there before them.
///
/// A long line's panels are neighbouring strips. Short lines go in a *company*, and a panel is the
/// same strip of each.
template <class Real>
class FourStep final : public Sweeper<Real> {
 public:
  /// The line has at least lanes² complex points.
  FourStep(const Sweep& sweep, const Kernel<Real>& kernel, int most_threads)
      : kind_(sweep.kind),
        points_(sweep.packed_points()),
        shared_(points_ > max_private_elements),
        distant_(!shared_ && sweep.elements() > max_private_elements),
        companies_(sweep, 1, bytes() <= 4 << 10 ? (16 << 10) / bytes() : 1),
        first_{kernel, {first_points(), sweep.direction, 1.0}},
        second_{kernel, {points_ / first_points(), sweep.direction, sweep.scale}},
        threads_(shared_ ? thread_count(first_points() / kernel.lanes, points_, most_threads)
                         : thread_count(companies_.count(), sweep.elements(), most_threads)) {
    for (Runner<Real>* runner : {&first_, &second_}) {
      const std::int64_t best = runner->best_strips(bytes() > short_bytes ? 1024 : 0);
      runner->strips = in_company() ? companies_.strips()
                                    : std::min(best, points_ / runner->pass.points / kernel.lanes);
      runner->threads = shared_ ? threads_ : 1;
      runner->distant = bytes() > 2 << 20;
    }
    const RootTable roots(points_, sweep.direction);
    const auto root = [&](std::int64_t point, std::int64_t line) {
      return roots.power(point * line);
    };
    const std::int64_t lines = second_.pass.points;
    first_.pass.twiddles = std::make_unique<Twiddles<Real>>(
        first_.pass.points, lines, bytes() > short_bytes ? 16 : lines, kernel.lanes, root, root);
    if (kind_ != Kind::complex)
      fold_ = std::make_unique<LineFold<Real>>(points_, sweep.direction, kernel.lanes);
  }

  void run(Arrays<Real> arrays, Real* scratch, Traffic traffic) const noexcept override {
    const bool in_place = arrays.in == arrays.out;
    const auto aim = [&](Ahead& ahead, std::int64_t index) {
      const Panel<Real> next = companies_.at(arrays, index);
      const auto region = [&](auto lines) {
        lines.line_stride = lines.strip_stride;
        return region_of(lines, next.strips, points_);
      };
      ahead.aim(region(next.source), in_place ? Region{} : region(next.target));
    };
    parallel_for(companies_.count(), shared_ ? 1 : threads_, distant_, traffic.ahead, aim,
                 [&](std::int64_t index, int thread, Ahead* ahead) {
                   Panel<Real> company = companies_.at(arrays, index);
                   company.traffic = {ahead, traffic.streams};
                   Real* middle = scratch + (2 * middles_begin(thread));
                   run(company, middle_in_target(in_place) ? company.target.data : middle,
                       scratch + (2 * thread * tile_elements()));
                 });
  }

  /// A tile for each thread, and then the middles.
  [[nodiscard]] std::int64_t scratch_elements(bool in_place) const override {
    if (middle_in_target(in_place)) return middles_begin(0);
    return middles_begin(shared_ ? 1 : threads_);
  }
  [[nodiscard]] int threads() const override { return threads_; }
  [[nodiscard]] std::vector<std::string> describe() const override {
    std::vector passes{first_.describe("within a transform"),
                       second_.describe("within a transform")};
    if (fold_) {
      passes.insert(kind_ == Kind::real_to_complex ? passes.end() : passes.begin(), "real fix-up");
    }
    return passes;
  }

 private:
  /// Up to this size, the first pass is one butterfly and has a table of all its twiddles.
  static constexpr std::int64_t short_bytes = 128 << 10;

  [[nodiscard]] std::int64_t bytes() const { return points_ * 2 * std::int64_t{sizeof(Real)}; }
  [[nodiscard]] bool in_company() const { return companies_.strips() > 1; }
  /// A row that OnePass might take has the same steps here, and so the same bits.
  [[nodiscard]] std::int64_t first_points() const {
    if (points_ <= 256) return radices_for(points_).front();
    return bytes() <= short_bytes ? 16 : plans::two_to(plans::ceil_log2(points_) / 2);
  }

  void run(const Panel<Real>& company, Real* middle, Real* tiles) const noexcept {
    const Lines<Real>& target = company.target;
    const bool folds_first = kind_ == Kind::complex_to_real;
    const bool in_target = middle == target.data;
    const std::int64_t pitch = 2 * (in_target ? first_.pass.points : middle_pitch());
    const std::int64_t next = pitch * second_.pass.points;
    Ahead* ahead = company.traffic.ahead;

    if (folds_first) fold(company.source, company);
    run(first_, as_matrix(folds_first ? target.read_only() : company.source, second_.pass.points),
        {middle, 2, pitch, next, 1}, second_.pass.points, company.strips, tiles, {ahead});
    run(second_, {middle, pitch, 2, next, 1}, as_matrix(target, first_.pass.points),
        first_.pass.points, company.strips, tiles, {ahead, company.traffic.streams && !in_target});
    if (kind_ == Kind::real_to_complex) fold(target.read_only(), company);
  }

  /// Each line as rows of this length, with the lanes along them.
  template <class Element>
  [[nodiscard]] static Lines<Element> as_matrix(const Lines<Element>& line, std::int64_t row) {
    return {line.data, row * line.point_stride, line.point_stride, line.strip_stride,
            line.part_stride};
  }

  /// A pass over `lines` lines of each of `matrices`, between which the strip strides lead.
  void run(const Runner<Real>& runner, Lines<const Real> source, Lines<Real> target,
           std::int64_t lines, std::int64_t matrices, Real* tiles, Traffic traffic) const noexcept {
    const std::int64_t lanes = runner.kernel.lanes;
    const std::int64_t step = in_company() ? 1 : runner.strips;
    const auto panel_at = [&](std::int64_t index) {
      const auto moved = [&](auto side) {
        side.data += index * step * lanes * side.line_stride;
        if (!in_company()) side.strip_stride = lanes * side.line_stride;
        return side;
      };
      return Panel<Real>{.source = moved(source),
                         .target = moved(target),
                         .strips = in_company() ? matrices : runner.strips,
                         .width = lanes,
                         .position = index * step,
                         .one_position = in_company()};
    };
    runner(lines >> plans::floor_log2(step * lanes), panel_at, tiles, traffic);
  }

  /// From `source` to the company's target.
  void fold(const Lines<const Real>& source, const Panel<Real>& company) const noexcept {
    const Kernel<Real>& kernel = first_.kernel;
    const std::int64_t pieces = std::max<std::int64_t>(points_ / elements_per_thread, 1);
    const std::int64_t strips = points_ >> plans::floor_log2(2 * pieces * kernel.lanes);
    for (std::int64_t line = 0; line < company.strips; ++line) {
      parallel_for(pieces, first_.threads, [&](std::int64_t piece, int /*thread*/) noexcept {
        Panel<Real> panel{as_matrix(source, 0),
                          as_matrix(company.target, 0),
                          strips,
                          kernel.lanes,
                          piece * strips,
                          company.nyquist,
                          company.traffic};
        panel.source.data = source.at(0, line);
        panel.target.data = company.target.at(0, line);
        kernel.fold(*fold_, panel);
      });
    }
  }

  /// The second pass works in place, so a long transform's middle can lie in a contiguous target.
  [[nodiscard]] bool middle_in_target(bool in_place) const {
    const Lines<Real>& target = companies_.first().target;
    const bool contiguous = target.point_stride == 2 && target.part_stride == 1;
    return shared_ && !in_place && kind_ != Kind::complex_to_real && contiguous;
  }
  /// A cache line after each long row spreads a column over the cache's sets.
  [[nodiscard]] std::int64_t middle_pitch() const {
    return first_.pass.points + (first_.pass.points > 16 ? aligned<Real>(1) : 0);
  }
  [[nodiscard]] std::int64_t tile_elements() const {
    return std::max(first_.tile_elements(), second_.tile_elements());
  }
  [[nodiscard]] std::int64_t middles_begin(int thread) const {
    return (threads_ * tile_elements()) +
           (thread * companies_.strips() * middle_pitch() * second_.pass.points);
  }

  Kind kind_;
  std::int64_t points_;
  /// Whether the threads share each line, rather than the companies.
  bool shared_;
  /// Whether each company is worth prefetching.
  bool distant_;
  /// Each "strip" is one line.
  Panels<Real> companies_;
  Runner<Real> first_;
  Runner<Real> second_;
  std::unique_ptr<const LineFold<Real>> fold_;
  int threads_;
};

}  // namespace stagefft::cpu

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/pass.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// The memory that the first `points` points of `count` evenly spaced lines take up. It is empty if
/// they do not lie in contiguous runs.
template <class Element>
Region region_of(const Lines<Element>& lines, std::int64_t count, std::int64_t points) {
  constexpr std::int64_t bytes = sizeof(Element);
  // The three layouts are columns with their real and imaginary parts apart, columns, and rows.
  if (lines.line_stride == 1 && lines.part_stride == lines.point_stride / 2) {
    return {lines.data, count * bytes, 2 * points, lines.part_stride * bytes};
  }
  if (lines.line_stride == 2) {
    return {lines.data, 2 * count * bytes, points, lines.point_stride * bytes};
  }
  if (lines.point_stride != 2) return {};
  return {lines.data, 2 * points * bytes, count, lines.line_stride * bytes};
}

/// Takes panels through one pass, and shares them out among its threads.
template <class Real>
struct PassRunner {
  /// How many strips should go into a panel. Short lines need several to pay for the calls, so the
  /// tile fills the L1 cache. If neighbouring strips come from beyond L1, there should also be
  /// enough to make contiguous runs of `run_bytes`, even if the tile then fits only in L2.
  [[nodiscard]] std::int64_t best_strips(std::int64_t run_bytes) const {
    constexpr std::int64_t l1_tile_bytes = 32 << 10;
    constexpr std::int64_t l2_tile_bytes = 256 << 10;
    const std::int64_t point_bytes = 2 * kernel.lanes * std::int64_t{sizeof(Real)};
    const std::int64_t strip_bytes = pass.points * point_bytes;
    return std::max({l1_tile_bytes / strip_bytes,
                     std::min(run_bytes / point_bytes, l2_tile_bytes / strip_bytes),
                     std::int64_t{1}});
  }

  /// The size of one thread's tile, in complex numbers.
  [[nodiscard]] std::int64_t tile_elements() const {
    return aligned_count<Real>(pass.results() * tile_pitch(strips) * kernel.lanes);
  }

  /// Runs the pass on `panel_at(index)` for each index below `count`. `tiles` has a tile for each
  /// thread.
  template <class PanelAt>
  void run(std::int64_t count, const PanelAt& panel_at, Real* tiles, Hints hints) const {
    const auto regions = [&](std::int64_t index) {
      const Panel<Real> next = panel_at(index);
      const auto region = [&](const auto& lines) {
        const bool even = next.strips == 1 || lines.strip_stride == next.width * lines.line_stride;
        return even ? region_of(lines, next.strips * next.width, pass.points) : Region{};
      };
      const bool fetches_target = next.source.data != next.target.data && !hints.non_temporal;
      return Regions{region(next.source), fetches_target ? region(next.target) : Region{}};
    };
    const auto run_panel = [&](std::int64_t index, int thread, Hints own_hints) {
      Panel<Real> panel = panel_at(index);
      panel.hints = own_hints;
      kernel.run(pass, panel, tiles + (2 * thread * tile_elements()));
    };
    parallel_for(count, threads, prefetches, hints, regions, run_panel);
  }

  [[nodiscard]] std::string describe(const char* lane_axis) const {
    std::string radices;
    for (const Step<Real>& step : pass.steps) {
      radices += text(radices.empty() ? ", radix " : "x", step.radix);
    }
    return text(pass.length(), pass.real ? "-point real lines" : "-point lines", radices, ", ",
                kernel.lanes, " at a time ", lane_axis);
  }

  Kernel<Real> kernel;
  Pass<Real> pass;
  /// The most strips in a panel.
  std::int64_t strips = 1;
  int threads = 1;
  /// Whether the data is too large for the caches, so that each next panel is worth prefetching.
  bool prefetches = false;
};

}  // namespace stagefft::cpu

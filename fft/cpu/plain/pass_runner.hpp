#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/pass.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Where so many points of `count` evenly spaced lines lie. Empty if they are scattered.
template <class Element>
Region region_of(const Lines<Element>& lines, std::int64_t count, std::int64_t points) {
  constexpr std::int64_t bytes = sizeof(Element);
  if (lines.line_stride == 1 && lines.part_stride == lines.point_stride / 2) {
    return {lines.data, count * bytes, 2 * points, lines.part_stride * bytes};
  }
  if (lines.line_stride == 2) {
    return {lines.data, 2 * count * bytes, points, lines.point_stride * bytes};
  }
  if (lines.point_stride != 2) return {};
  return {lines.data, 2 * points * bytes, count, lines.line_stride * bytes};
}

/// Takes panels through a pass.
template <class Real>
struct Runner {
  /// How many strips should go into a panel. Short lines need several to pay for the calls.
  /// Neighbouring strips that are not in the first cache should make runs of `run_bytes`, even if
  /// only the second cache then holds the tile.
  [[nodiscard]] std::int64_t best_strips(std::int64_t run_bytes = 0) const {
    constexpr std::int64_t near_tile_bytes = 32 << 10;
    constexpr std::int64_t far_tile_bytes = 256 << 10;
    const std::int64_t row_bytes = 2 * kernel.lanes * std::int64_t{sizeof(Real)};
    const std::int64_t strip_bytes = pass.points * row_bytes;
    return std::max({near_tile_bytes / strip_bytes,
                     std::min(run_bytes / row_bytes, far_tile_bytes / strip_bytes),
                     std::int64_t{1}});
  }

  /// For each thread, in complex numbers.
  [[nodiscard]] std::int64_t tile_elements() const {
    return aligned<Real>(pass.results() * tile_pitch(strips) * kernel.lanes);
  }

  /// Runs `panel_at(index)` for each index below `count`.
  template <class PanelAt>
  void operator()(std::int64_t count, const PanelAt& panel_at, Real* tiles, Traffic traffic) const {
    const auto aim = [&](Ahead& ahead, std::int64_t index) {
      const Panel<Real> next = panel_at(index);
      const auto region = [&](const auto& lines) {
        const bool even = next.strips == 1 || lines.strip_stride == next.width * lines.line_stride;
        return even ? region_of(lines, next.strips * next.width, pass.points) : Region{};
      };
      const bool fetches_target = next.source.data != next.target.data && !traffic.streams;
      ahead.aim(region(next.source), fetches_target ? region(next.target) : Region{});
    };
    parallel_for(count, threads, distant, traffic.ahead, aim,
                 [&](std::int64_t index, int thread, Ahead* ahead) {
                   Panel<Real> panel = panel_at(index);
                   panel.traffic = {ahead, traffic.streams};
                   kernel.run(pass, panel, tiles + (2 * thread * tile_elements()));
                 });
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
  /// The most in a panel.
  std::int64_t strips = 1;
  int threads = 1;
  /// Whether each panel's data is worth prefetching.
  bool distant = false;
};

}  // namespace stagefft::cpu

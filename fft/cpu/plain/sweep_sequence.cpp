#include "fft/cpu/plain/sweep_sequence.hpp"

#include <algorithm>
#include <utility>

#include "fft/cpu/plain/four_step.hpp"
#include "fft/cpu/plain/long_columns.hpp"
#include "fft/cpu/plain/one_pass.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {
namespace {

/// Complex columns take two passes if a strip is larger than this, which is half the L2 cache.
constexpr std::int64_t max_column_tile_bytes = 512 << 10;
/// LongColumns cannot do real columns, so their tile may outgrow the caches. Beyond this many
/// complex points, they go to FourStep.
constexpr std::int64_t longest_real_column = 1 << 15;

/// The kernel for lines that go side by side along the sweep's first loop.
template <class Real>
const Kernel<Real>& side_by_side_kernel(const Sweep& sweep,
                                        const std::vector<Kernel<Real>>& kernels) {
  const std::int64_t lines = sweep.loops.front().size;
  const std::int64_t points = sweep.packed_points();
  const auto over_half_full = [&](int lanes) { return lanes < 2 * lines; };
  if (kernels.front().has_masks) {
    if (radices_for(points).size() > 1 && (!plans::is_power_of_two(points) || !sweep.has_columns()))
      return kernels.front();
    if (lines == 1 || sweep.has_neighbouring_lines()) return widest_kernel(kernels, over_half_full);
  }
  return widest_kernel(kernels, [&](int lanes) {
    // Rows are transposed in squares. Those that are too short for one must fill it together.
    if (!sweep.has_columns() && lanes <= 2 * points) return over_half_full(lanes);
    return lanes <= lines && (sweep.has_columns() || plans::is_power_of_two(points));
  });
}

}  // namespace

template <class Real>
SweepSequence<Real>::SweepSequence(const plans::Transform& transform, int most_threads,
                                   bool is_uncached) {
  const std::vector<Kernel<Real>> kernels = best_kernels<Real>();
  for (Sweep& sweep : list_sweeps(transform)) {
    sweep.is_uncached = std::exchange(is_uncached, false) ||
                        sweep.elements() > max_cached_bytes / std::int64_t{2 * sizeof(Real)};
    if (sweep.target.array == Array::plane) plane_elements_ = aligned_count<Real>(sweep.elements());
    add(sweep, kernels, most_threads);
  }
}

template <class Real>
void SweepSequence<Real>::add(Sweep sweep, const std::vector<Kernel<Real>>& kernels,
                              int most_threads) {
  // Neighbouring columns share cache lines, so they belong in one tile even if vectors are narrow.
  const int narrowest = kernels.front().has_masks ? 2 : std::max(kernels.back().lanes, 2);
  const bool columns = sweep.has_columns() && sweep.loops.front().size >= narrowest;
  if (!columns) sweep.loops = lanes_first(sweep.loops, kernels.front().lanes);
  const plans::Axis lines = sweep.loops.front();
  const std::int64_t points = sweep.packed_points();

  // A few long columns would leave most lanes empty in both of their passes.
  const bool few_and_long = points > longest_real_column && 2 * lines.size <= kernels.front().lanes;
  const bool many_columns = lines.size >= narrowest && sweep.has_columns() && !few_and_long;
  if (!many_columns || (sweep.kind != Kind::complex && points > longest_real_column)) {
    // A lone row must get the same bits as one in a batch, where 32 points are one step. A matrix
    // takes two steps, which round the same way only in a forward transform.
    const bool never_a_matrix =
        points == 32 && sweep.kind == Kind::complex && sweep.direction == Direction::inverse;
    const bool alone =
        !never_a_matrix && lines.size < std::max(narrowest, kernels.front().lanes / 2);
    VectorWidths widths{{}, kernels.front().has_masks, 2 * sizeof(Real)};
    for (const Kernel<Real>& kernel : kernels) widths.lanes.push_back(kernel.lanes);
    if (const std::optional<Matrix> matrix = choose_matrix(points, alone, widths)) {
      sweeps_.emplace_back(sweep,
                           std::make_unique<FourStep<Real>>(sweep, *matrix, kernels, most_threads));
      return;
    }
  }

  const Kernel<Real> kernel = side_by_side_kernel(sweep, kernels);
  const std::int64_t leftover = lines.size > kernel.lanes ? lines.size % kernel.lanes : 0;
  const Sweep whole = sweep.subrange(0, lines.size - leftover);
  const std::int64_t tile_bytes = points * kernel.lanes * 2 * std::int64_t{sizeof(Real)};
  if (sweep.kind == Kind::complex && tile_bytes > max_column_tile_bytes) {
    sweeps_.emplace_back(whole, std::make_unique<LongColumns<Real>>(whole, kernel, most_threads));
  } else {
    sweeps_.emplace_back(whole, std::make_unique<OnePass<Real>>(whole, kernel, most_threads));
  }
  if (leftover > 0) add(sweep.subrange(lines.size - leftover, leftover), kernels, most_threads);
}

template <class Real>
void SweepSequence<Real>::run(Arrays<Real> arrays, Real* scratch, Hints hints) const noexcept {
  const auto writable = [&](Array array) { return array == Array::plane ? scratch : arrays.out; };
  for (const auto& [sweep, sweeper] : sweeps_) {
    const Location& source = sweep.source;
    const Real* in = source.array == Array::input ? arrays.in : writable(source.array);
    sweeper->run({in + source.offset, writable(sweep.target.array) + sweep.target.offset},
                 scratch + (2 * plane_elements_), hints);
  }
}

template <class Real>
std::int64_t SweepSequence<Real>::scratch_elements(bool in_place) const {
  std::int64_t most = 0;
  for (const auto& [sweep, sweeper] : sweeps_) {
    const Array source = sweep.source.array;
    const Array read = in_place && source == Array::input ? Array::output : source;
    most = std::max(most, sweeper->scratch_elements(read == sweep.target.array));
  }
  return plane_elements_ + aligned_count<Real>(most);
}

template <class Real>
std::string SweepSequence<Real>::describe(int copies) const {
  std::string lines;
  int number = 0;
  for (const auto& [sweep, sweeper] : sweeps_) {
    const int threads = copies * sweeper->threads();
    for (const std::string& pass : sweeper->describe()) {
      lines += text("  pass ", ++number, ": ", pass,
                    sweep.nyquist_plane ? ", in the Nyquist plane only" : "",
                    sweep.is_leftover ? ", for the lines left over" : "", ", on ",
                    counted(threads, "thread"), "\n");
    }
  }
  return lines;
}

template class SweepSequence<float>;
template class SweepSequence<double>;

}  // namespace stagefft::cpu

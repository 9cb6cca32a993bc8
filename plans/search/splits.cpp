// Splits are first drawn up in bits, as if every length were a power of two. Each pass then gets
// the best length near that which the problem allows.
#include "plans/search/splits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/passes/chunks.hpp"

namespace stagefft::plans {
namespace {

/// log2 of the length of each pass.
using Sketch = std::vector<int>;

/// Any number of bits in the first pass, and the rest shared evenly between as few passes as can
/// hold them, or one more.
std::vector<Sketch> first_and_rest(int bits, int most_first, int most_rest) {
  std::vector<Sketch> sketches;
  // After five bits, the columns that later passes work down are at least a warp wide.
  for (int first = std::min(most_first, bits - 1); first >= std::min(5, most_first); --first) {
    const int rest = bits - first;
    const auto fewest = static_cast<int>(ceil_divide(rest, most_rest));
    for (int passes = fewest; passes <= std::min(fewest + 1, rest); ++passes) {
      Sketch sketch = {first};
      for (int pass = 0; pass < passes; ++pass) sketch.push_back((rest + pass) / passes);
      sketches.push_back(sketch);
    }
  }
  return sketches;
}

/// The numbers of points after which a pass may end, in rising order. An axis of up to `most_whole`
/// points is never cut, since an axis that is cut between passes needs a workspace in place.
std::vector<std::int64_t> allowed_ends(const GpuProblem& problem, std::int64_t most_whole) {
  std::vector<std::int64_t> ends;
  std::int64_t done = 1;
  for (const std::int64_t length : problem.lengths) {
    for (const std::int64_t part : length > most_whole ? divisors(length) : std::vector{length}) {
      if (part > 1) ends.push_back(done * part);
    }
    done *= length;
  }
  return ends;
}

/// Roughly the steps that a length takes, if each has a radix of up to 32.
int rough_steps(std::int64_t length) {
  int steps = 0;
  for (; length > 1; ++steps) {
    std::int64_t radix = 1;
    for (const int prime : prime_factors(length)) {
      if (radix == 1 || radix * prime <= 32) radix *= prime;
    }
    length /= radix;
  }
  return steps;
}

/// The end of a pass that begins after `done` points, and should end after about 2^aim. Within half
/// a bit of that, it looks for few steps, and for columns that start on cache lines or sectors.
std::int64_t best_end(const std::vector<std::int64_t>& ends, std::int64_t done, double aim,
                      int most_bits) {
  const auto demerit = [&](std::int64_t end) {
    const double miss = std::abs(std::log2(static_cast<double>(end)) - aim);
    if (miss > 0.5) return std::tuple(INT32_MAX, miss);
    const std::int64_t rest = ends.back() / end;
    const auto alignment = [](std::int64_t width) { return std::min(trailing_zeros(width), 2); };
    // Later passes can join only if these columns are whole cache lines.
    const int joinable = done == 1 && end % 16 == 0 ? 3 : 0;
    return std::tuple((2 * (rough_steps(end / done) + rough_steps(rest))) - (2 * alignment(end)) -
                          joinable - (rest == 1 ? 2 : alignment(rest)),
                      miss);
  };
  std::vector<std::int64_t> reachable;
  for (const std::int64_t end : ends) {
    if (end == done || end % done != 0) continue;
    if (!reachable.empty() && end / done > two_to(most_bits)) break;
    reachable.push_back(end);
  }
  return std::ranges::min(reachable, {}, demerit);
}

/// Follows the sketch as closely as `ends` allow, and adds passes for any points that are left
/// over.
Split snapped(const Sketch& sketch, const std::vector<std::int64_t>& ends, int most_low,
              int most_high) {
  // The sketch has rounded the bits of the whole length up, so it is scaled back.
  const double all = std::log2(static_cast<double>(ends.back()));
  const double scale = all / std::reduce(sketch.begin(), sketch.end());
  Split split;
  double aim = 0;
  for (std::int64_t done = 1; done < ends.back(); done *= split.back()) {
    const bool last = split.size() + 1 >= sketch.size();
    aim = last ? all + 1 : aim + (scale * sketch[split.size()]);
    split.push_back(best_end(ends, done, aim, split.empty() ? most_low : most_high) / done);
  }
  return split;
}

}  // namespace

std::vector<Split> list_splits(const GpuProblem& problem, int most_low, int most_high) {
  const int bits = ceil_log2(problem.points());
  std::vector<Sketch> sketches = first_and_rest(bits, most_low, most_high);
  const bool several_axes = problem.axes.size() > 1;
  if (several_axes || problem.fix_up == FixUp::on_store || problem.convolves || problem.summed) {
    // Here the last pass is special too, so let it be the one with any number of bits.
    for (Sketch sketch : first_and_rest(bits, most_high, most_high)) {
      std::ranges::reverse(sketch);
      sketches.push_back(sketch);
    }
  }

  std::vector<Split> splits = {{problem.points()}};
  const auto add_splits = [&](std::int64_t most_whole, std::size_t most_passes = SIZE_MAX) {
    const std::vector<std::int64_t> ends = allowed_ends(problem, most_whole);
    for (const Sketch& sketch : sketches) {
      const Split split = snapped(sketch, ends, most_low, most_high);
      if (split.size() <= most_passes && std::ranges::count(splits, split) == 0)
        splits.push_back(split);
    }
  };
  // Among several axes, one stays whole if the largest tile holds 16 columns of it. That tile needs
  // a large cluster, which most lengths cannot have. So they are tried both ways.
  const std::int64_t most_whole = two_to(std::min(most_high, std::max(most_low - 4, 10)));
  add_splits(several_axes ? most_whole : 1);
  if (several_axes && !is_power_of_two(problem.points()))
    add_splits(std::min<std::int64_t>(most_whole, 1024));
  // A volume that is too large to join, and whose planes fit no cluster, takes three passes unless
  // its middle axis is cut.
  const std::int64_t bytes = problem.transform_bytes();
  if (several_axes && bytes > 16 << 20 && bytes <= largest_optional_workspace) add_splits(1, 2);
  return splits;
}

Chain chain_of(const GpuProblem& problem, const Split& split, const DeviceLimits& device) {
  Recipe lengths;
  for (const std::int64_t length : split)
    lengths.passes.push_back({.radices = {static_cast<int>(length)}});
  return main_chain(problem, lengths, device);
}

}  // namespace stagefft::plans

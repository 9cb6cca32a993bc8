#include "plans/passes/banks.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "plans/base/powers.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {
namespace {

/// From tile bit to colour.
using Colouring = std::map<int, int>;

/// Finds a bit of each colour among `candidates`, colouring fresh ones as needed in the order of
/// `palette`. Returns fewer if a colour cannot be had.
Bits one_of_each(Colouring& colouring, const Bits& candidates, std::vector<int> palette) {
  Bits chosen;
  for (const int bit : candidates) {
    if (colouring.contains(bit) && std::erase(palette, colouring[bit]) > 0) chosen.push_back(bit);
  }
  for (const int bit : candidates) {
    if (palette.empty() || colouring.contains(bit)) continue;
    colouring[bit] = palette.front();
    palette.erase(palette.begin());
    chosen.push_back(bit);
  }
  return chosen;
}

/// Colours the lowest thread bits of every step. The first step's get 0, 1, 2 and so on, and later
/// steps try colours in the order of `palette`. False if some step is left with two of one colour.
bool colour(Colouring& colouring, std::vector<Step>& steps, const std::vector<int>& palette) {
  const auto count = std::ssize(palette);
  for (int position = 0; position < count; ++position) {
    colouring[steps.front().threads[position]] = position;
  }
  const Bits& stored = steps.back().threads;
  one_of_each(colouring, Bits(stored.begin(), stored.begin() + count), palette);
  bool perfect = true;
  for (auto step = steps.begin() + 1; step + 1 < steps.end(); ++step) {
    const Bits lanes = one_of_each(colouring, step->threads, palette);
    perfect = perfect && std::ssize(lanes) == count;
    std::ranges::stable_partition(step->threads,
                                  [&](int bit) { return std::ranges::count(lanes, bit) > 0; });
  }
  return perfect;
}

/// Gives the bits their weights in turn. Each is the smallest that exceeds the sum of the earlier
/// ones, so that slots are distinct, and that has its bit's colour. Rounding up to a colour is
/// padding, and every later weight doubles it, so the coloured bits come as late as they can.
std::vector<int> weigh(const Step& first, const Colouring& colouring, int colours) {
  Bits order = first.threads;
  order.insert(order.end(), first.registers.begin(), first.registers.end());
  std::ranges::stable_sort(order.begin() + colours, order.end(), {}, [&](int bit) {
    return colouring.contains(bit) ? colouring.at(bit) : -1;
  });

  std::vector<int> weights(order.size() + first.blocks.size());
  int extent = 1;
  for (const int bit : order) {
    int weight = extent;
    while (colouring.contains(bit) && trailing_zeros(weight) != colouring.at(bit)) ++weight;
    weights[bit] = weight;
    extent += weight;
  }
  return weights;
}

/// A cluster's blocks are numbered by one set of bits before the first exchange, and by another
/// after it. Only one of the sets is inside a block at a time, so the two share their weights.
/// Swapping their numbers in the later steps lets the colouring treat them as one set. A second
/// call undoes it.
void swap_block_bits(std::vector<Step>& steps) {
  const Bits before = steps.front().blocks;
  for (Step& step : steps) {
    for (std::size_t each = 0; each < before.size(); ++each) {
      const int after = step.blocks[each];
      for (int& bit : step.threads) {
        if (bit == before[each] || bit == after) bit = before[each] + after - bit;
      }
    }
  }
}

}  // namespace

std::vector<int> assign_slots(std::vector<Step>& steps, int point_bytes) {
  const int colours = ceil_log2(bank_row_bytes / point_bytes);
  std::vector<int> palette(static_cast<std::size_t>(colours));
  std::iota(palette.begin(), palette.end(), 0);
  swap_block_bits(steps);
  const std::vector<Step> original = steps;
  Colouring colouring;
  while (!colour(colouring, steps, palette) && std::ranges::next_permutation(palette).found) {
    colouring.clear();
    steps = original;
  }
  swap_block_bits(steps);

  std::vector<int> weights = weigh(steps.front(), colouring, colours);
  for (std::size_t each = 0; each < steps.front().blocks.size(); ++each) {
    weights[steps.front().blocks[each]] = weights[steps.back().blocks[each]];
  }
  return weights;
}

}  // namespace stagefft::plans

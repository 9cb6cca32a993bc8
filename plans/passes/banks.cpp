#include "plans/passes/banks.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <span>

#include "plans/base/memo.hpp"
#include "plans/base/powers.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {
namespace {

/// From tile digit to colour.
using Colouring = std::map<int, int>;

/// Finds a bit of each colour among `candidates`, colouring fresh ones as needed in the order of
/// `palette`. Returns fewer if a colour cannot be had.
TileDigits one_of_each(Colouring& colouring, const TileDigits& candidates,
                       std::vector<int> palette) {
  TileDigits chosen;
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

/// Colours the lowest thread digits of every step. The first step's get 0, 1, 2 and so on, and
/// later steps try colours in the order of `palette`. False if some step is left with two of one
/// colour.
bool colour(Colouring& colouring, std::span<Step> steps, const std::vector<int>& palette) {
  const auto count = std::ssize(palette);
  for (int position = 0; position < count; ++position) {
    colouring[steps.front().threads[position]] = position;
  }
  const TileDigits& stored = steps.back().threads;
  one_of_each(colouring, TileDigits(stored.begin(), stored.begin() + count), palette);
  bool perfect = true;
  for (auto step = steps.begin() + 1; step + 1 < steps.end(); ++step) {
    const TileDigits lanes = one_of_each(colouring, step->threads, palette);
    perfect = perfect && std::ssize(lanes) == count;
    std::ranges::stable_partition(step->threads,
                                  [&](int bit) { return std::ranges::count(lanes, bit) > 0; });
  }
  return perfect;
}

/// The digits within a block, from the smallest weight to the largest, and for each the values
/// modulo the number of banks that its weight may have.
struct Nesting {
  TileDigits order;
  /// A bit mask for each tile digit.
  std::vector<unsigned> residues;
  int banks;
  /// Each weight is at least the one before times that one's radix. Most digits then continue the
  /// one before, and a kernel takes the two as one.
  bool in_products = false;

  /// Gives the digits their weights in turn, and returns the number of slots. Each weight is the
  /// smallest allowed one that exceeds all that the earlier digits can add up to, so slots are
  /// distinct.
  int weigh(const std::vector<int>& radices, std::vector<int>& weights) const {
    int slots = 1;
    for (int product = 1; const int digit : order) {
      int weight = in_products ? product : slots;
      while ((residues[digit] >> (weight % banks) & 1) == 0) ++weight;
      weights[digit] = weight;
      slots += (radices[digit] - 1) * weight;
      product = radices[digit] * weight;
    }
    return slots;
  }
};

/// Padding a weight multiplies by every later radix, so the coloured digits come as late as they
/// can.
void nest_by_colour(Nesting& nesting, std::span<Step> steps) {
  const int colours = ceil_log2(nesting.banks);
  std::vector<int> palette(static_cast<std::size_t>(colours));
  std::iota(palette.begin(), palette.end(), 0);
  const std::vector<Step> original(steps.begin(), steps.end());
  Colouring colouring;
  while (!colour(colouring, steps, palette) && std::ranges::next_permutation(palette).found) {
    colouring.clear();
    std::ranges::copy(original, steps.begin());
  }

  std::ranges::stable_sort(nesting.order.begin() + colours, nesting.order.end(), {}, [&](int bit) {
    return colouring.contains(bit) ? colouring.at(bit) : -1;
  });
  for (const auto& [bit, its_colour] : colouring) {
    nesting.residues[bit] = 0;
    for (int residue = 1 << its_colour; residue < nesting.banks; residue += 2 << its_colour) {
      nesting.residues[bit] |= 1U << residue;
    }
  }
}

/// Searches for weights and orders of thread digits that have few conflicts, by trying them on the
/// first few warps of each step.
class BankSearch {
 public:
  BankSearch(const std::vector<int>& radices, std::span<Step> steps, Nesting& nesting,
             int most_slots)
      : radices_(radices),
        steps_(steps),
        nesting_(nesting),
        most_slots_(most_slots),
        weights_(radices.size()) {}

  void run() {
    // Dense slots are the cheapest to work out, and rows of an odd length often need no others.
    reorder_threads();
    if (conflicts() == 0) return;

    // The first step's lanes stay dense. Of the other digits, those that the last step's lanes
    // depend on the most go outermost, where padding is cheapest.
    auto rest = nesting_.order.begin();
    for (int size = 1; rest != nesting_.order.end() && size % nesting_.banks != 0 && size < 64;) {
      size *= radices_[*rest++];
    }
    const TileDigits& stored = steps_.back().threads;
    std::ranges::stable_sort(rest, nesting_.order.end(), std::greater{},
                             [&](int digit) { return std::ranges::find(stored, digit); });

    for (int round = 0; round < 2 && conflicts() > 0; ++round) {
      reorder_threads();
      for (const int digit : nesting_.order) choose_residue(digit);
    }
    nesting_.weigh(radices_, weights_);
    reorder_threads();
  }

 private:
  static constexpr int sampled_threads = 160;
  /// A step with no stages works out each point's slot by itself, with a division for each gap in
  /// the weights. That takes as long as so many conflicts.
  static constexpr int turns_per_gap = 4;

  /// The extra turns that shared memory takes for one register of the sampled threads.
  [[nodiscard]] int conflicts(const TileDigits& threads) const {
    std::array<int, sampled_threads> slots{};
    int count = 1;
    for (const int digit : threads) {
      const int end = std::min(count * radices_[digit], sampled_threads);
      for (int each = count; each < end; ++each) {
        slots[each] = slots[each - count] + weights_[digit];
      }
      count = end;
    }
    int extra = 0;
    for (int first = 0; first < count; first += nesting_.banks) {
      std::array<std::uint8_t, 16> turns{};
      for (int each = first; each < std::min(first + nesting_.banks, count); ++each) {
        ++turns[slots[each] & (nesting_.banks - 1)];
      }
      extra += std::ranges::max(turns) - 1;
    }
    return extra;
  }

  /// Of all steps, with the nesting as it stands. The steps in the middle both load and store.
  [[nodiscard]] int conflicts() {
    if (nesting_.weigh(radices_, weights_) > most_slots_) return INT32_MAX;
    int total = 0;
    for (const Step& step : steps_) {
      const bool at_end = &step == &steps_.front() || &step == &steps_.back();
      total += (at_end ? 1 : 2) * conflicts(step.threads);
      if (step.stages == 0) total += turns_per_gap * gaps(step.threads);
    }
    return total;
  }

  /// How many digits have a weight that does not continue the one before.
  [[nodiscard]] int gaps(const TileDigits& threads) const {
    int count = 0;
    for (int continued = 1; const int digit : threads) {
      count += int{weights_[digit] != continued};
      continued = radices_[digit] * weights_[digit];
    }
    return count;
  }

  void choose_residue(int digit) {
    unsigned& residues = nesting_.residues[digit];
    std::pair best(conflicts(), residues);
    for (int residue = 0; residue < nesting_.banks && best.first > 0; ++residue) {
      residues = 1U << residue;
      if (const int found = conflicts(); found < best.first) best = {found, residues};
    }
    residues = best.second;
  }

  /// In each middle step, fills the lowest places in turn with the digit that does best there. It
  /// does that once from the present order, and once from the nesting's, which is dense.
  void reorder_threads() {
    nesting_.weigh(radices_, weights_);
    for (auto step = steps_.begin() + 1; step + 1 < steps_.end(); ++step) {
      TileDigits dense = step->threads;
      std::ranges::sort(dense, {}, [&](int digit) { return weights_[digit]; });
      int least = conflicts(step->threads);
      for (TileDigits order : {step->threads, dense}) {
        int found = conflicts(order);
        for (int place = 0; place < 4; ++place) {
          for (int other = place + 1; other < std::ssize(order) && found > 0; ++other) {
            TileDigits tried = order;
            std::rotate(tried.begin() + place, tried.begin() + other, tried.begin() + other + 1);
            if (const int now = conflicts(tried); now < found)
              std::tie(found, order) = std::tie(now, tried);
          }
        }
        if (found < least) std::tie(least, step->threads) = std::tie(found, order);
      }
    }
  }

  const std::vector<int>& radices_;
  std::span<Step> steps_;
  Nesting& nesting_;
  int most_slots_;
  std::vector<int> weights_;
};

/// A cluster's blocks are numbered by one set of digits before the trade, and by another
/// after it. Only one of the sets is inside a block at a time, so the two share their weights.
/// Swapping their numbers in the later steps lets the rest of this file treat them as one set. A
/// second call undoes it.
void swap_block_digits(std::span<Step> steps) {
  const TileDigits before = steps.front().blocks;
  for (Step& step : steps) {
    for (std::size_t each = 0; each < before.size(); ++each) {
      const int after = step.blocks[each];
      for (int& digit : step.threads) {
        if (digit == before[each] || digit == after) digit = before[each] + after - digit;
      }
    }
  }
}

/// Gives the steps one set of weights, and returns the slots of a block. Only the first exchange
/// may be a trade.
int share_slots(const std::vector<int>& radices, std::span<Step> steps, int point_bytes) {
  Nesting nesting{.order = steps.front().threads,
                  .residues = std::vector(radices.size(), ~0U),
                  .banks = bank_row_bytes / point_bytes};
  std::ranges::copy(steps.front().registers, std::back_inserter(nesting.order));
  std::vector<int> weights(radices.size());

  swap_block_digits(steps);
  const auto fills_a_warp = [](const Step& step) { return step.threads.size() >= 5; };
  if (std::ranges::max(radices) == 2 && std::ranges::all_of(steps, fills_a_warp)) {
    nest_by_colour(nesting, steps);
  } else {
    nesting.in_products = true;
    const int unpadded = nesting.weigh(radices, weights);
    BankSearch(radices, steps, nesting, unpadded + (max_padding_bytes / point_bytes)).run();
  }
  swap_block_digits(steps);

  const int slots = nesting.weigh(radices, weights);
  for (std::size_t each = 0; each < steps.front().blocks.size(); ++each) {
    weights[steps.front().blocks[each]] = weights[steps.back().blocks[each]];
  }
  for (Step& step : steps) step.slot_weights = weights;
  return slots;
}

/// The same for any steps. A trade is fast only if neighbouring lanes store to neighbouring slots,
/// so the step that sends sets new weights, and the steps up to that one have others.
int share_slots_around_trade(const std::vector<int>& radices, std::span<Step> steps,
                             int point_bytes) {
  const auto sender = std::ranges::adjacent_find(steps, std::not_equal_to{}, &Step::blocks);
  if (sender == steps.end() || sender == steps.begin())
    return share_slots(radices, steps, point_bytes);
  const int after = share_slots(radices, {sender, steps.end()}, point_bytes);
  return std::max(after, share_slots(radices, {steps.begin(), sender + 1}, point_bytes));
}

/// Gives a last step with no stages weights that follow its own lanes, and so the output. If the
/// step before it `may_reorder` its lanes, it also gets lanes that suit those weights.
int give_own_slots(const std::vector<int>& radices, Step& storing, Step& before, bool may_reorder,
                   int point_bytes) {
  // The first of a list of steps sets the order of the weights, and only those in the middle get
  // other lanes. So the list starts with `storing`, and may end with it too.
  std::vector<Step> steps = {storing, before};
  if (may_reorder) steps.push_back(storing);
  const int slots = share_slots(radices, steps, point_bytes);
  storing = steps[0];
  before = steps[1];
  return slots;
}

int find_slots(TileLayout& layout, int point_bytes) {
  std::vector<Step>& steps = layout.steps;
  if (steps.back().stages > 0 || std::ranges::max(layout.radices) == 2) {
    return share_slots_around_trade(layout.radices, steps, point_bytes);
  }
  Step storing = steps.back();
  steps.pop_back();
  int slots = give_own_slots(layout.radices, storing, steps.back(), steps.size() > 1, point_bytes);
  if (steps.size() > 1)
    slots = std::max(slots, share_slots_around_trade(layout.radices, steps, point_bytes));
  steps.push_back(storing);
  return slots;
}

}  // namespace

int assign_slots(TileLayout& layout, int point_bytes) {
  // A layout recurs in each variant of a schedule, and at other batch counts.
  using LayoutAnd = std::pair<TileLayout, int>;
  static auto& known = *new Memo<LayoutAnd, LayoutAnd>;
  auto [assigned, slots] = known.get({layout, point_bytes}, [&] {
    const int found = find_slots(layout, point_bytes);
    return LayoutAnd{layout, found};
  });
  layout = std::move(assigned);
  return slots;
}

}  // namespace stagefft::plans

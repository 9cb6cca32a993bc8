#include "plans/search/tilings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// The fewest points that a thread must hold.
int fewest_points(const Tiling& tiling, const Role& role) {
  int points = 1;
  for (int step = 0; step < tiling.steps(); ++step)
    points = std::max(points, step_unit(tiling, role, step));
  return points;
}

/// Finds the best radices for each number of points that a thread might hold.
class RadixSearch {
 public:
  RadixSearch(const Pass& pass, int cluster, int steps_before_trade, int most_points)
      : pass_(pass),
        length_(volume(pass.addressing.segments)),
        most_points_(most_points),
        tiling_{.cluster = cluster, .steps_before_trade = steps_before_trade} {
    for (const Axis& segment : pass.addressing.segments) lengths_.push_back(segment.size);
    for (int radix = most_points; radix > 1; --radix) {
      if (length_ % radix == 0) radices_.push_back(radix);
    }
    // Powers of two may take any number of steps. Other lengths have too many ways to.
    for (int steps = 0, fewest = max_steps_with_stages;
         steps <= max_steps_with_stages && (is_power_of_two(length_) || steps <= fewest + 1);
         ++steps) {
      extend(1, steps);
      if (!best_.empty()) fewest = std::min(fewest, steps);
    }
  }

  /// There may be two lists for each number.
  [[nodiscard]] std::vector<std::vector<int>> best() const {
    std::vector<std::vector<int>> found;
    found.reserve(2 * best_.size());
    for (const auto& [points, tiling] : best_) found.push_back(tiling.radices);
    for (const auto& [points, tiling] : busiest_) {
      if (tiling != best_.at(points) &&
          idleness(tiling, points) < idleness(best_.at(points), points))
        found.push_back(tiling.radices);
    }
    return found;
  }

 private:
  /// Tries every way to go on from `done` points with so many more steps.
  void extend(std::int64_t done, int steps) {
    if (steps == 0) {
      if (done == length_) consider();
      return;
    }
    for (const int radix : radices_) {
      std::int64_t reach = done * radix;
      for (int later = 1; later < steps; ++later) reach *= radices_.front();
      if (reach < length_) break;
      if (!can_end_at(done * radix, lengths_)) continue;
      tiling_.radices.push_back(radix);
      if (suits_cluster(done * radix, steps == 1)) extend(done * radix, steps - 1);
      tiling_.radices.pop_back();
    }
  }

  /// Whether the latest step may have its radix, which brings the points to `done`.
  [[nodiscard]] bool suits_cluster(std::int64_t done, bool last) const {
    const int cluster = tiling_.cluster;
    if (cluster == 1) return true;
    const auto steps = std::ssize(tiling_.radices);
    const int trade = tiling_.steps_before_trade;
    const bool divides = tiling_.radices.back() % cluster == 0;
    if (steps < trade) return !last;  // the trade must still come
    if (steps == trade) {
      return divides && length_ / done % cluster == 0 && shortest_run(tiling_) >= sector_bytes;
    }
    const bool sends_on_the_way_back = pass_.role.convolves && steps == trade + 1;
    return divides || !sends_on_the_way_back;
  }

  /// The neighbouring bytes that a block of a cluster loads or stores, up to a cache line.
  [[nodiscard]] std::int64_t shortest_run(const Tiling& tiling) const {
    std::int64_t bytes = cache_line_bytes;
    for (const Side side : {Side::in, Side::out}) {
      const FastLines fast = side == Side::in ? pass_.addressing.load : pass_.addressing.store;
      if (tiling.cluster == 1 || fast.count > 0) continue;
      bytes = std::min(bytes, block_run(pass_, tiling, side) * pass_.role.point_bytes);
    }
    return bytes;
  }

  void consider() {
    const int points = fewest_points(tiling_, pass_.role);
    if (points > most_points_) return;
    const auto [entry, added] = best_.try_emplace(points, tiling_);
    if (!added && rank(tiling_) < rank(entry->second)) entry->second = tiling_;
    Tiling& busiest = busiest_.try_emplace(points, tiling_).first->second;
    if (std::pair(idleness(tiling_, points), rank(tiling_)) <
        std::pair(idleness(busiest, points), rank(busiest)))
      busiest = tiling_;
  }

  /// The steps, and the places that stay empty in them if each thread has so many for points.
  [[nodiscard]] std::pair<int, int> idleness(const Tiling& tiling, int points) const {
    int empty = 0;
    for (int step = 0; step < tiling.steps(); ++step)
      empty += points % step_unit(tiling, pass_.role, step);
    return {tiling.steps(), empty};
  }

  /// Lower is better. The steps should be few, and a cluster's runs long. A last step that pairs
  /// mirror points should be large, since those share their roots. So should the first, whose
  /// twiddles may all be constants. The others should be even.
  [[nodiscard]] std::tuple<int, std::int64_t, int, int, int> rank(const Tiling& tiling) const {
    const std::vector<int>& radices = tiling.radices;
    if (radices.empty()) return {};
    const bool pairs_last =
        pass_.role.mirrors_share_threads() && pass_.role.fix_up == FixUp::on_store;
    return {tiling.steps(), -shortest_run(tiling), pairs_last ? -radices.back() : 0,
            -radices.front(), std::reduce(radices.begin(), radices.end())};
  }

  const Pass& pass_;
  std::int64_t length_;
  int most_points_;
  std::vector<std::int64_t> lengths_;
  /// Those that divide the length, largest first.
  std::vector<int> radices_;
  Tiling tiling_;
  /// By `rank`, and by `idleness`.
  std::map<int, Tiling> best_;
  std::map<int, Tiling> busiest_;
};

/// A thread holds up to 64 registers of data, or 80 if the radices are uneven. A large prime may
/// need more.
int most_points(std::int64_t length, const Role& role) {
  const int usual = (is_power_of_two(length) ? 256 : 320) / role.point_bytes;
  const int prime = largest_prime_factor(length) * (role.mirrors_share_threads() ? 2 : 1);
  return std::min(std::max(usual, prime), max_thread_bytes / role.point_bytes);
}

/// Whether some step would fill a thread that has room for this many points.
bool fills(const Tiling& tiling, const Role& role, int points) {
  for (int step = 0; step < tiling.steps(); ++step) {
    const int unit = step_unit(tiling, role, step);
    if (points % unit == 0 && (is_power_of_two(points / unit) || points / unit == 3)) return true;
  }
  return false;
}

/// Adds the tiling with every number of lines, and threads that hold at most `points` each.
void add_tile_sizes(std::vector<Tiling>& tilings, Tiling tiling, int points, const Role& role,
                    const DeviceLimits& device) {
  const bool binary = is_power_of_two(tiling.length());
  for (; (tiling.threads = threads_for(tiling, role, points)) <= max_block_threads;
       ++tiling.line_bits) {
    // A small device may have no room for a tile that two warps would fill.
    if (!binary) tiling.threads = std::max(tiling.threads, 2 * warp_threads);
    // A small tile is quicker in one block. That holds further for other lengths than powers of
    // two, whose trades are slower.
    const std::int64_t least_cluster_bytes = binary ? 64 << 10 : 128 << 10;
    if (tiling.cluster > 1 && tiling.tile_points() * role.point_bytes < least_cluster_bytes)
      continue;
    if (why_invalid(tiling, role) != nullptr) continue;
    tiling.resident_blocks = safe_blocks(tiling, role, device);
    if (tiling.resident_blocks > 0) tilings.push_back(tiling);
    tiling.resident_blocks = 1;
  }
}

/// `tiling` has its radices and its cluster.
void add_tilings(std::vector<Tiling>& tilings, const Tiling& tiling, const Role& role,
                 const DeviceLimits& device) {
  const bool binary = is_power_of_two(tiling.length());
  const int fewest = fewest_points(tiling, role);
  for (int points = std::max(fewest, 2); points <= most_points(tiling.length(), role); ++points) {
    // Smaller radices with as many points in a thread would only take more steps.
    if (binary && (!is_power_of_two(points) || (points > fewest && tiling.steps() > 1))) continue;
    if (fills(tiling, role, points)) add_tile_sizes(tilings, tiling, points, role, device);
  }
}

void add_whole_cache_lines(std::vector<Tiling>& tilings, const Role& role) {
  for (Tiling tiling : std::vector(tilings)) {
    tiling.whole_cache_lines = true;
    if (why_invalid(tiling, role) == nullptr) tilings.push_back(tiling);
  }
}

/// `radices_for(cluster, steps_before_trade)` lists the steps to try.
template <class RadicesFor>
std::vector<Tiling> tilings_with(const Pass& pass, const DeviceLimits& device,
                                 RadicesFor radices_for) {
  const std::int64_t length = volume(pass.addressing.segments);
  const Role& role = pass.role;
  std::vector<Tiling> tilings;
  for (int cluster = 1; cluster <= device.blocks_per_cluster; ++cluster) {
    if (length % (std::int64_t{cluster} * cluster) != 0) continue;
    for (int trade = 1; trade <= std::min(cluster, 2); ++trade) {
      for (const std::vector<int>& radices : radices_for(cluster, trade)) {
        add_tilings(tilings, {.radices = radices, .cluster = cluster, .steps_before_trade = trade},
                    role, device);
      }
    }
  }
  const std::int64_t row = std::ranges::min(pass.addressing.segments, {}, [](const Axis& axis) {
                             return axis.distance(Side::out);
                           }).size;
  // Short rows of other lengths split sectors, unless each warp takes whole cache lines.
  if (!is_power_of_two(length) && pass.addressing.store.count == 0 && row <= 1024 &&
      !role.convolves && !role.mirror_lines &&
      (role.fix_up != FixUp::on_store || pass.addressing.segments.size() > 1)) {
    add_whole_cache_lines(tilings, role);
  }
  return tilings;
}

}  // namespace

std::vector<Tiling> list_tilings(const Pass& pass, const DeviceLimits& device) {
  const int most = most_points(volume(pass.addressing.segments), pass.role);
  return tilings_with(pass, device, [&](int cluster, int steps_before_trade) {
    return RadixSearch(pass, cluster, steps_before_trade, most).best();
  });
}

std::vector<Tiling> list_tilings(const Pass& pass, const std::vector<int>& radices,
                                 const DeviceLimits& device) {
  return tilings_with(pass, device, [&](int, int) { return std::array{radices}; });
}

std::vector<PricedTiling> rank_tilings(Chain chain, int in_recipe, std::vector<Tiling> tilings,
                                       const std::function<double(const Pass&)>& price,
                                       const std::function<bool(const Pass&)>& suits) {
  std::vector<PricedTiling> ranked;
  for (Tiling& tiling : tilings) {
    double cost = 0;
    chain.for_each_run(in_recipe, tiling, [&](const Pass& pass) { cost += price(pass); });
    ranked.push_back({std::move(tiling), cost});
  }
  std::ranges::stable_sort(ranked, {}, &PricedTiling::cost);
  std::ranges::rotate(ranked, std::ranges::find_if(ranked, [&](const PricedTiling& each) {
                        bool all_suit = true;
                        chain.for_each_run(in_recipe, each.tiling, [&](const Pass& pass) {
                          all_suit = all_suit && suits(pass);
                        });
                        return all_suit;
                      }));
  return ranked;
}

}  // namespace stagefft::plans

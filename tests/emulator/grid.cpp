#include "tests/emulator/grid.hpp"

#include <memory>
#include <random>
#include <stdexcept>

#include "tests/emulator/cluster.hpp"

namespace stagefft::emulator {

void run(const Grid& grid, Traffic* traffic) {
  std::vector<std::unique_ptr<Cluster>> resident;
  auto next = grid.clusters.begin();
  while (resident.size() < grid.resident_clusters && next != grid.clusters.end()) {
    resident.push_back(std::make_unique<Cluster>(grid, traffic));
    resident.back()->start(*next++);
  }

  // The skewed choice lets some clusters race far ahead of others.
  std::mt19937 random(static_cast<unsigned>(grid.clusters.size()));
  constexpr int patience = 1'000'000;
  for (int turns = 0; !resident.empty(); ++turns) {
    if (turns == patience) throw std::logic_error("no block finishes: they wait for each other");
    const auto chosen =
        resident.begin() + static_cast<std::ptrdiff_t>(
                               std::min(random() % resident.size(), random() % resident.size()));
    if ((*chosen)->advance()) continue;
    turns = 0;
    if (next == grid.clusters.end()) {
      resident.erase(chosen);
    } else {
      (*chosen)->start(*next++);
    }
  }
}

}  // namespace stagefft::emulator

#include "tests/emulator/traffic.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace stagefft::emulator {

void Traffic::add_shared(std::span<const Touch> lanes) {
  // 8-byte accesses are served half a warp at a time, and 16-byte ones a quarter.
  const std::size_t together = 128 / lanes.front().bytes;
  for (std::size_t first = 0; first < lanes.size(); first += together) {
    std::array<std::set<std::uintptr_t>, 32> words_in_bank;
    std::size_t turns = 0;
    for (const Touch& touch : lanes.subspan(first, std::min(together, lanes.size() - first))) {
      for (auto word = touch.address / 4; word < (touch.address + touch.bytes) / 4; ++word) {
        words_in_bank.at(word % 32).insert(word);
        turns = std::max(turns, words_in_bank.at(word % 32).size());
      }
    }
    ++shared_requests;
    bank_conflicts += static_cast<std::int64_t>(turns) - 1;
  }
}

void Traffic::add_global(std::span<const Touch> lanes) {
  std::set<std::uintptr_t> elements;
  std::set<std::uintptr_t> sectors;
  for (const Touch& touch : lanes) {
    elements.insert(touch.address);
    sectors.insert(touch.address / 32);
    lowest = std::min(lowest, touch.address);
    highest = std::max(highest, touch.address + touch.bytes);
  }
  requested_bytes += std::ssize(elements) * lanes.front().bytes;
  sector_bytes += std::ssize(sectors) * 32;
}

}  // namespace stagefft::emulator

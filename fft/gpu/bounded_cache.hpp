#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace stagefft::gpu {

/// Shares values among their users, and keeps a bounded amount of those that no longer have any.
/// The cache always holds the last reference, so a value is destroyed only by the caller of `trim`.
/// It has no lock of its own.
template <class Key, class Value>
class BoundedCache {
 public:
  using Shared = std::shared_ptr<const Value>;

  /// Null if it is not there.
  Shared find(const Key& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++clock_;
    return found->second.value;
  }

  Shared add(const Key& key, Shared value, std::size_t bytes) {
    return entries_.insert({key, {std::move(value), bytes, ++clock_}}).first->second.value;
  }

  /// If the unused values take more than `most_bytes`, removes and returns the longest unused,
  /// until half of that is left. Releasing them waits for the GPU, so it should be rare.
  [[nodiscard]] std::vector<Shared> trim(std::size_t most_bytes) {
    std::vector<typename std::map<Key, Entry>::iterator> unused;
    std::size_t bytes = 0;
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      if (entry->second.value.use_count() > 1) continue;
      unused.push_back(entry);
      bytes += entry->second.bytes;
    }
    std::vector<Shared> removed;
    if (bytes <= most_bytes) return removed;
    std::ranges::sort(unused, {}, [](const auto& entry) { return entry->second.last_use; });
    for (auto oldest = unused.begin(); bytes > most_bytes / 2; ++oldest) {
      bytes -= (*oldest)->second.bytes;
      removed.push_back(std::move(entries_.extract(*oldest).mapped().value));
    }
    return removed;
  }

 private:
  struct Entry {
    Shared value;
    std::size_t bytes;
    std::uint64_t last_use;
  };

  std::map<Key, Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace stagefft::gpu

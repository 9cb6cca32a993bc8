#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <utility>

namespace stagefft::plans {

/// Remembers a function's results for the keys that were last asked for. A key must hold all that
/// its result depends on, and needs only `==`. Threads may share one.
template <class Key, class Value>
class Memo {
 public:
  static constexpr std::size_t capacity = 64;

  /// Calls `compute()` if the key is not there. Other threads need not wait for that.
  template <class Compute>
  Value get(const Key& key, Compute compute) {
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(entries_, key, &Entry::first);
        found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->second;
    }
    lock.unlock();
    Value value = compute();
    lock.lock();
    entries_.emplace_front(key, value);
    if (entries_.size() > capacity) entries_.pop_back();
    return value;
  }

 private:
  using Entry = std::pair<Key, Value>;

  std::mutex mutex_;
  /// The latest first.
  std::list<Entry> entries_;
};

}  // namespace stagefft::plans

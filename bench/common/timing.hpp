#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace stagefft::bench {

/// Runs `work`, and returns how long it took on the host's clock.
template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace stagefft::bench

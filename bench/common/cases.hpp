// Selects cases by name and works through them in parallel, outside Google Benchmark.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <future>
#include <regex>
#include <string>
#include <vector>

#include "bench/common/families.hpp"

namespace stagefft::bench {

/// `AnyFamily` is a type with a `name` and a list of `shapes`, such as Family.
template <class AnyFamily>
struct Case {
  /// The start of the benchmark's name, such as "r2c_2d_fp32/log2n:9/".
  std::string name;
  AnyFamily family;
  Shape shape;
};

/// Reads the filter as Google Benchmark does: a POSIX extended regular expression that is sought in
/// each name, with a leading '-' to take the cases that do not match. "" and "all" take every case.
template <class AnyFamily>
std::vector<Case<AnyFamily>> select_cases(const std::vector<AnyFamily>& families,
                                          std::string filter) {
  if (filter.empty() || filter == "all") filter = ".";
  const bool negated = filter.starts_with('-');
  const std::regex pattern(filter.substr(negated ? 1 : 0), std::regex::extended);
  std::vector<Case<AnyFamily>> cases;
  for (const AnyFamily& family : families) {
    for (const Shape& shape : family.shapes) {
      const std::string name = case_name(family.name, shape) + "/";
      if (std::regex_search(name, pattern) != negated) cases.push_back({name, family, shape});
    }
  }
  return cases;
}

/// Calls `work(family, shape)` for every case, on at least one thread, and waits for them all. A
/// case that throws does not stop the others. Returns a line for each failure.
template <class AnyFamily, class Work>
std::string attempt_in_parallel(const std::vector<Case<AnyFamily>>& cases, unsigned threads,
                                const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<std::string>> workers(std::max(threads, 1U));
  for (std::future<std::string>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      std::string failures;
      for (std::size_t index = next++; index < cases.size(); index = next++) {
        try {
          work(cases[index].family, cases[index].shape);
        } catch (const std::exception& error) {
          failures += cases[index].name + " failed: " + error.what() + "\n";
        }
      }
      return failures;
    });
  }
  std::string failures;
  for (std::future<std::string>& worker : workers) failures += worker.get();
  return failures;
}

}  // namespace stagefft::bench

// The contents of a tuning file; docs/tuning.md has the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plans/recipe/recipe.hpp"
#include "plans/tuning/key.hpp"

namespace stagefft::plans {

struct TuningEntry {
  std::string device;
  TuningKey key;
  Recipe recipe;
  /// The file and line that it was read from, if any.
  std::string origin{};
};

struct TuningTable {
  /// Whole lines, each starting with "#".
  std::vector<std::string> comments{};
  std::vector<TuningEntry> entries{};

  /// Throws Error, naming `path` and the line.
  static TuningTable parse(std::string_view contents, const std::string& path);
  [[nodiscard]] std::string format() const;

  /// Null if there is none. Device names match in any letter case and spacing.
  [[nodiscard]] const TuningEntry* find(std::string_view device, const TuningKey& key) const;
  /// Replaces any entry for the same device and key.
  void add(const TuningEntry& entry);
  /// Adds all that the other has.
  void merge(const TuningTable& other);
};

}  // namespace stagefft::plans

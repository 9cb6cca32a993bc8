// Keeps compiled kernels on disk, so that later processes need not compile them again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "plans/base/descriptor.hpp"

namespace stagefft::gpu {

/// It has one file for each kernel, and a user's threads and processes may share it. Whatever goes
/// wrong with the disk, `find` gives either what was stored under that key or nothing.
class DiskCache {
 public:
  /// Room for thousands of kernels.
  static constexpr std::int64_t default_capacity = 256 << 20;

  /// A cache that is off: it finds nothing and stores nothing.
  DiskCache() = default;
  /// Keeps its files in a folder of its own inside `root`. Since they run as code, it is off unless
  /// that folder belongs to this user and is closed to all others.
  explicit DiskCache(const std::filesystem::path& root, std::int64_t capacity = default_capacity);
  /// In STAGEFFT_CACHE_DIR, or else in the user's cache folder. It is off if that variable is
  /// "off".
  static DiskCache of_user();

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  /// Past the capacity in bytes, it deletes the entries that have gone unused for longest.
  void store(const std::string& key, const std::string& value) const;

 private:
  void trim() const;

  /// Files are reached through this, so the folder that was checked cannot be swapped for another.
  Descriptor folder_;
  std::int64_t capacity_ = 0;
};

}  // namespace stagefft::gpu

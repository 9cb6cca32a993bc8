#pragma once

#include <filesystem>
#include <string_view>

#include "plans/base/descriptor.hpp"

namespace stagefft::plans {

/// The right to replace a file, which threads and processes take in turn so that none loses
/// another's changes. Its members throw std::filesystem::filesystem_error.
class LockedFile {
 public:
  /// Follows links, even to a file that does not exist yet. It waits for the lock on a file beside
  /// that one, with ".lock" added to its name, and throws Error after a minute.
  explicit LockedFile(const std::filesystem::path& path);
  ~LockedFile();
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Whole or not at all, even if the machine stops. The file keeps its permissions.
  void replace(std::string_view contents) const;

 private:
  [[nodiscard]] bool try_lock();

  std::filesystem::path path_;
  std::filesystem::path lock_path_;
  Descriptor lock_;
};

}  // namespace stagefft::plans

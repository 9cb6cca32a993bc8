// A file is named by the hash of its key. It holds a checksum of all that follows, the key's
// length, the key and the value. It is written under another name and renamed, so no reader needs a
// lock.

#include "fft/gpu/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

#include "plans/base/text.hpp"

namespace stagefft::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_digits = 16;
constexpr std::string_view suffix = ".kernel";

std::string hash_of(std::string_view bytes) {
  return streamed(std::hex, std::setfill('0'), std::setw(hash_digits),
                  std::hash<std::string_view>{}(bytes));
}

std::string file_for(const std::string& key) { return text(hash_of(key), suffix); }
std::string heading_for(const std::string& key) { return text("\n", key.size(), "\n", key); }

/// Whether the path, or as much of it as exists, is this user's.
bool is_own(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status.st_uid == geteuid();
  return path.has_relative_path() && is_own(path.parent_path());
}

/// Empty if it is not set, or if the program runs with another user's rights.
fs::path variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

DiskCache::DiskCache(const fs::path& root, std::int64_t capacity) : capacity_(capacity) {
  const fs::path path = root / text("kernels-", geteuid());
  std::error_code ignored;
  fs::create_directories(root, ignored);
  mkdir(path.c_str(), S_IRWXU);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
      (status.st_mode & (S_IRWXG | S_IRWXO)) == 0) {
    folder_ = std::move(folder);
  }
}

DiskCache DiskCache::of_user() {
  if (const fs::path chosen = variable("STAGEFFT_CACHE_DIR"); !chosen.empty()) {
    return chosen == "off" ? DiskCache() : DiskCache(chosen);
  }
  for (const fs::path& caches : {variable("XDG_CACHE_HOME"), variable("HOME") / ".cache"}) {
    if (!caches.is_absolute()) continue;
    // If root made folders in another user's home, that user could not write to them.
    return geteuid() != 0 || is_own(caches) ? DiskCache(caches / "stagefft") : DiskCache();
  }
  return {};
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  const Descriptor file(
      openat(folder_.get(), file_for(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || status.st_size > capacity_) return std::nullopt;
  std::string contents(static_cast<std::size_t>(status.st_size), '\0');
  if (read(file.get(), contents.data(), contents.size()) != status.st_size) return std::nullopt;

  const std::string heading = heading_for(key);
  const std::string_view rest =
      std::string_view(contents).substr(std::min(hash_digits, contents.size()));
  if (!contents.starts_with(hash_of(rest)) || !rest.starts_with(heading)) return std::nullopt;
  futimens(file.get(), nullptr);  // the time of modification stands for that of the last use
  return std::string(rest.substr(heading.size()));
}

void DiskCache::store(const std::string& key, const std::string& value) const {
  if (!folder_.is_open()) return;
  const std::string rest = heading_for(key) + value;
  // The temporary name is random, since process ids repeat among containers and hosts that share a
  // folder.
  const std::string draft = text("draft-", std::random_device{}(), "-", file_for(key));
  const Descriptor file(openat(folder_.get(), draft.c_str(),
                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.is_open()) return;
  if (!file.write_all(hash_of(rest) + rest) ||
      renameat(folder_.get(), draft.c_str(), folder_.get(), file_for(key).c_str()) != 0) {
    unlinkat(folder_.get(), draft.c_str(), 0);
  }
  trim();
}

// A temporary file that a killed process left behind counts as an entry, so it too is deleted once
// it is the oldest.
void DiskCache::trim() const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openat(folder_.get(), ".", O_RDONLY | O_CLOEXEC)), closedir);
  if (!listing) return;
  std::vector<std::tuple<std::time_t, long, std::string, std::int64_t>> files;
  std::int64_t total = 0;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string name = std::data(entry->d_name);
    struct stat status{};
    if (!name.ends_with(suffix) || fstatat(folder_.get(), name.c_str(), &status, 0) != 0) continue;
    files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, name, status.st_size);
    total += status.st_size;
  }
  std::ranges::sort(files);
  for (const auto& [seconds, nanoseconds, name, bytes] : files) {
    if (total <= capacity_) break;
    unlinkat(folder_.get(), name.c_str(), 0);
    total -= bytes;
  }
}

}  // namespace stagefft::gpu

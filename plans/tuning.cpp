#include <stagefft/tuning.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>
#include <tuple>

#include "plans/text.hpp"
#include "plans/tuning_table.hpp"

namespace stagefft {
namespace {

namespace fs = std::filesystem;

/// About 25000 entries.
constexpr std::size_t max_file_bytes = 4 << 20;

std::error_code last_error() { return {errno, std::generic_category()}; }

plans::TuningTable read(const fs::path& path) {
  std::error_code error;
  std::ignore = fs::file_size(path, error);  // which only a regular file has
  if (error) fail("cannot read the tuning file ", path.string(), ": ", error.message());

  // A saver may replace the file at any time, so its size comes from the one that is open.
  std::ifstream stream(path, std::ios::binary | std::ios::ate);
  if (!stream) fail("cannot read the tuning file ", path.string(), ": ", last_error().message());
  const auto size = static_cast<std::size_t>(stream.tellg());
  if (size > max_file_bytes) {
    fail(path.string(), " has ", size, " bytes; a tuning file has at most ", max_file_bytes);
  }
  std::string contents(size, '\0');
  if (!stream.seekg(0).read(contents.data(), std::ssize(contents))) {
    fail("cannot read the tuning file ", path.string(), ": ", last_error().message());
  }
  return plans::TuningTable::parse(contents, path.string());
}

/// Makes savers take turns, so that none loses another's entries. A file system without locks
/// still gets whole files.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

/// Writes beside the file and renames.
void replace(const fs::path& path, const std::string& contents) {
  const fs::path draft = text(path.string(), ".", gettid(), ".tmp");
  std::ofstream stream(draft, std::ios::binary);
  stream << contents;
  stream.close();
  std::error_code error = stream ? std::error_code() : last_error();
  if (!error && fs::exists(path)) fs::permissions(draft, fs::status(path).permissions(), error);
  if (!error) fs::rename(draft, path, error);
  if (!error) return;
  const fs::filesystem_error failure("", error);
  fs::remove(draft, error);
  throw fs::filesystem_error(failure);
}

}  // namespace

struct Tuning::State {
  std::mutex mutex;
  plans::TuningTable table;
};

Tuning::Tuning() : state_(std::make_unique<State>()) {}
Tuning::Tuning(const fs::path& path) : Tuning() { state_->table = read(path); }
Tuning::~Tuning() = default;

void Tuning::save(const fs::path& path) const {
  try {
    const fs::path file = fs::weakly_canonical(fs::absolute(path));  // through any links
    const FolderLock lock(file.parent_path());
    plans::TuningTable saved;
    if (fs::exists(file) && fs::file_size(file) > 0) saved = read(path);
    with_table([&](const plans::TuningTable& table) { saved.merge(table); });
    const std::string contents = saved.format();
    if (contents.size() > max_file_bytes) {
      fail(path.string(), " would have ", contents.size(), " bytes; a tuning file has at most ",
           max_file_bytes);
    }
    replace(file, contents);
  } catch (const fs::filesystem_error& error) {
    fail("cannot write the tuning file ", path.string(), ": ", error.code().message());
  }
}

std::size_t Tuning::size() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->table.entries.size();
}

void Tuning::with_table(const std::function<void(plans::TuningTable&)>& action) const {
  const std::scoped_lock lock(state_->mutex);
  action(state_->table);
}

}  // namespace stagefft

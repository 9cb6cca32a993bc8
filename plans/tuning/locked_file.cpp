#include "plans/tuning/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

namespace fs = std::filesystem;

/// The umask narrows these.
constexpr mode_t read_and_write = 0666;

[[noreturn]] void throw_error(int number) {
  throw fs::filesystem_error("", std::error_code(number, std::generic_category()));
}

fs::path through_links(fs::path path) {
  constexpr int most_links = 40;  // as in Linux
  for (int links = 0; fs::is_symlink(path); ++links) {
    if (links == most_links) throw_error(ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

LockedFile::LockedFile(const fs::path& path)
    : path_(through_links(path)), lock_path_(path_.string() + ".lock") {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (!try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) {
      fail("another process has held the lock ", lock_path_.string(), " for a minute");
    }
    std::this_thread::sleep_for(2ms);
  }
}

bool LockedFile::try_lock() {
  // NFS locks only files that are open for writing, but another user's may be only readable.
  constexpr int flags = O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  lock_ = Descriptor(open(lock_path_.c_str(), O_RDWR | flags, read_and_write));
  if (!lock_.is_open() && errno == EACCES) {
    lock_ = Descriptor(open(lock_path_.c_str(), O_RDONLY | flags, read_and_write));
  }
  if (!lock_.is_open()) throw_error(errno);
  // A file system without locks still gets whole files.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK && errno != EINTR;

  // The last holder deletes the lock file, and may have done so since it was opened here.
  struct stat held{};
  struct stat named{};
  return fstat(lock_.get(), &held) == 0 && stat(lock_path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

LockedFile::~LockedFile() {
  // A file of that name with anything in it is someone's own.
  if (std::error_code error; fs::is_empty(lock_path_, error)) fs::remove(lock_path_, error);
  flock(lock_.get(), LOCK_UN);  // closing is not enough if a fork has copied the descriptor
}

void LockedFile::replace(std::string_view contents) const {
  const fs::path draft = text(path_.string(), ".", gettid(), ".tmp");
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, read_and_write));
  if (!file.is_open()) throw_error(errno);
  try {
    if (!file.write_all(contents) || fsync(file.get()) != 0) throw_error(errno);
    if (fs::exists(path_)) fs::permissions(draft, fs::status(path_).permissions());
    fs::rename(draft, path_);
  } catch (const fs::filesystem_error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace stagefft::plans

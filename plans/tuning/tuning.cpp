#include <stagefft/tuning.hpp>

#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>
#include <tuple>

#include "plans/base/text.hpp"
#include "plans/tuning/locked_file.hpp"
#include "plans/tuning/table.hpp"

namespace stagefft {
namespace {

namespace fs = std::filesystem;

/// About 25000 entries.
constexpr std::size_t max_file_bytes = 4 << 20;

std::error_code errno_code() { return {errno, std::generic_category()}; }

plans::TuningTable read(const fs::path& path) {
  std::error_code error;
  std::ignore = fs::file_size(path, error);  // which only a regular file has
  if (error) fail("cannot read the tuning file ", path.string(), ": ", error.message());

  // A saver may replace the file at any time, so its size comes from the one that is open.
  std::ifstream stream(path, std::ios::binary | std::ios::ate);
  if (!stream) fail("cannot read the tuning file ", path.string(), ": ", errno_code().message());
  const auto size = static_cast<std::size_t>(stream.tellg());
  if (size > max_file_bytes) {
    fail(path.string(), " has ", size, " bytes; a tuning file has at most ", max_file_bytes);
  }
  std::string contents(size, '\0');
  if (!stream.seekg(0).read(contents.data(), std::ssize(contents))) {
    fail("cannot read the tuning file ", path.string(), ": ", errno_code().message());
  }
  return plans::TuningTable::parse(contents, path.string());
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
    const plans::LockedFile file(path);
    plans::TuningTable saved;
    if (fs::exists(file.path()) && fs::file_size(file.path()) > 0) saved = read(path);
    with_table([&](const plans::TuningTable& table) { saved.merge(table); });
    const std::string contents = saved.format();
    if (contents.size() > max_file_bytes) {
      fail(path.string(), " would have ", contents.size(), " bytes; a tuning file has at most ",
           max_file_bytes);
    }
    file.replace(contents);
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

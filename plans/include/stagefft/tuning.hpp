#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>

namespace stagefft {

namespace plans {
struct TuningTable;
}  // namespace plans

/// The winners of Effort::measure, each for one GPU model and one problem. Pass it to plans through
/// PlanOptions. Threads may share one.
class Tuning {
 public:
  /// Empty.
  Tuning();
  /// Reads a file that `save` wrote. Throws Error, naming the line if the file is damaged.
  explicit Tuning(const std::filesystem::path& path);
  ~Tuning();
  Tuning(const Tuning&) = delete;
  Tuning& operator=(const Tuning&) = delete;

  /// Adds the entries to a file, which keeps those it has for other problems and GPUs. The file is
  /// replaced whole or not at all. Throws Error if it holds anything but a sound tuning file.
  void save(const std::filesystem::path& path) const;

  /// The number of entries, for all GPUs.
  [[nodiscard]] std::size_t size() const;

  /// For the library: TuningTable is not a public type.
  void with_table(const std::function<void(plans::TuningTable&)>& action) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stagefft

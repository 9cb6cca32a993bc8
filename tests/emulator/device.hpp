#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <stagefft/device.hpp>

#include "plans/recipe/device_limits.hpp"
#include "plans/recipe/recipe.hpp"
#include "tests/emulator/traffic.hpp"
#include "tests/support/gpus.hpp"

namespace stagefft::emulator {

enum class BlockOrder : std::uint8_t { ascending, descending, shuffled };

struct Settings {
  plans::DeviceLimits limits = test::h100;
  /// If the context has only a part of the GPU.
  std::optional<plans::DeviceLimits> context_limits{};
  /// The largest cluster that an execution's stream allows. A launch with a larger one throws.
  int stream_cluster_blocks = plans::max_cluster_blocks;
  BlockOrder order = BlockOrder::shuffled;
  /// How many clusters, or lone blocks, run at once. They interleave at random.
  unsigned resident_clusters = 3;
  /// If not zero, a launch runs only this many clusters at each end of its grid.
  unsigned ends_only = 0;
  /// If not null, every launch adds to it.
  Traffic* traffic = nullptr;
  /// If not null, every launch adds the names of the profiler ranges that it is in.
  std::vector<std::string>* ranges = nullptr;
  /// If not null, every call that loads kernels adds their keys.
  std::vector<std::set<std::string>>* loads = nullptr;
  /// The seconds that the tuner is told a launch of this kernel takes. Timed launches do not run.
  std::function<double(const std::string& kernel_name)> duration = [](const std::string& name) {
    return static_cast<double>(name.size());
  };
};

/// A GPU that runs the real kernels on the host. Its memory is the host's, and its work is done
/// when `execute` returns.
Device device(const Settings& settings = {});

}  // namespace stagefft::emulator

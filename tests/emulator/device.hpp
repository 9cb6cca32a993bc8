#pragma once

#include <cstdint>

#include <stagefft/device.hpp>

#include "plans/device_limits.hpp"
#include "tests/emulator/traffic.hpp"

namespace stagefft::emulator {

enum class BlockOrder : std::uint8_t { ascending, descending, shuffled };

struct Settings {
  plans::DeviceLimits limits = plans::h100;
  BlockOrder order = BlockOrder::shuffled;
  /// If not null, every launch adds to it.
  Traffic* traffic = nullptr;
};

/// A GPU that runs the real kernels on the host. Its memory is the host's, and its work is done
/// when `execute` returns.
Device device(const Settings& settings = {});

}  // namespace stagefft::emulator

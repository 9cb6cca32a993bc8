#pragma once

#include <cstddef>

#include <stagefft/buffer.hpp>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// Of the prepared filter of a transform that has one.
std::size_t filter_bytes(const plans::Transform& transform);

/// Reads the taps, and gives their spectra in the order in which a schedule's forward passes leave
/// the data's. Complete on return.
Buffer<std::byte> prepare_filter(const Device& device, const plans::Schedule& schedule);

}  // namespace stagefft::gpu

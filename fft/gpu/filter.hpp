// Turns a convolution's taps into the spectra that its kernel multiplies by.
#pragma once

#include <cstddef>

#include <stagefft/buffer.hpp>

#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// The size of the prepared filter. The transform must have one.
std::size_t filter_bytes(const plans::Transform& transform);

/// Reads the taps, and returns their spectra on the device. The forward passes of a convolution do
/// not put the data's spectrum in order, so these are in the same order as that. The buffer is
/// complete on return.
Buffer<std::byte> prepare_filter(const Device& device, const plans::Schedule& schedule);

}  // namespace stagefft::gpu

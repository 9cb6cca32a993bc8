// Makes the spectra that a convolution multiplies by, with ordinary plans on the same device.
#pragma once

#include <memory>
#include <vector>

#include "fft/backend.hpp"

namespace stagefft {

/// `executor` runs the lowered transform, given its spectra after these Executor::filter_copies.
/// The result supplies those: it makes them once now, and again in each execution that has other
/// taps. If the transform has no taps, this returns `executor` itself. The back end must outlive
/// the result.
std::unique_ptr<const Executor> with_spectra(const Backend& backend,
                                             const plans::Transform& transform,
                                             const std::vector<plans::Transform>& copies,
                                             std::unique_ptr<const Executor> executor,
                                             int threads = 0);

}  // namespace stagefft

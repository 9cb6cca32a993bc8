// Ties the life of the library's objects to that of the CUDA graphs that use them.
#pragma once

#include <memory>

#include "fft/cuda/driver.hpp"

namespace stagefft::cuda {

/// Has CUDA call `callback(data)` once the graph and all its copies and instances are destroyed.
/// That happens on a thread of CUDA's own, from which CUDA may not be called.
void on_destruction(CUgraph graph, CUhostFn callback, void* data);

/// If the stream is being captured, its graph shares the ownership of `held`.
void keep_for_capture(CUstream stream, const std::shared_ptr<const void>& held);

/// Lets go of what was kept for graphs that have since been destroyed.
void release_from_graphs();

}  // namespace stagefft::cuda

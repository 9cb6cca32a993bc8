#pragma once

#include <cuda_runtime_api.h>

#include <source_location>
#include <stdexcept>
#include <string>

namespace stagefft::test {

/// Ends the test if one of its own CUDA calls has failed.
inline void cuda_call(cudaError_t status,
                      const std::source_location& where = std::source_location::current()) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(where.file_name()) + ":" + std::to_string(where.line()) +
                           ": " + cudaGetErrorString(status));
}

}  // namespace stagefft::test

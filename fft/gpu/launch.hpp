// Builds the arguments of one launch, and queues it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "fft/gpu/runtime.hpp"
#include "plans/schedule/schedule.hpp"

namespace stagefft::gpu {

/// What changes from one run of a launch to the next.
struct RunArguments {
  // Where each plans::Array starts.
  const std::byte* in = nullptr;
  std::byte* out = nullptr;
  std::byte* workspace = nullptr;
  /// Added to the origin of each affine index.
  plans::IndexStrides index_offsets{};
  /// The parameters of users' functions, on the host.
  const void* parameters = nullptr;
  /// The workspace already holds the sums of earlier chunks, which this one adds to.
  bool continues_sum = false;
  bool is_first_chunk = true;
};

/// Whatever must stay alive for a launch to run.
using Holdings = std::vector<std::shared_ptr<const void>>;

/// A launch with its kernel, its tables and every argument that is not in RunArguments.
class LoadedLaunch {
 public:
  /// Adds the kernel and the tables to `holdings`.
  LoadedLaunch(const Runtime& runtime, plans::Launch launch, const plans::Transform& transform,
               const LoadedKernel& kernel, Holdings& holdings);

  [[nodiscard]] bool finishes_sum() const { return launch_.finishes_sum; }
  void run(const Runtime& runtime, const RunArguments& given, Stream stream) const;

 private:
  plans::Launch launch_;
  LoadedKernel kernel_;
  unsigned blocks_;
  std::size_t parameter_bytes_;
  /// For each pass, the bytes of its kernels::FusedArguments.
  std::vector<std::vector<std::byte>> arguments_;
};

}  // namespace stagefft::gpu

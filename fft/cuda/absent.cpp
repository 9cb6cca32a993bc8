// Stands in for the CUDA back end in a build without the toolkit.

#include "fft/backend.hpp"

namespace stagefft {

int cuda_device_count() { throw NoGpu("this build of stagefft has no CUDA support"); }

std::shared_ptr<const Backend> make_cuda_backend(int /*ordinal*/,
                                                 const plans::DeviceLimits* /*posing_as*/) {
  throw NoGpu("this build of stagefft has no CUDA support");
}

}  // namespace stagefft

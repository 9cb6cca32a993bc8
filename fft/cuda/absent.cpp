// Stands in for the CUDA back end in a build without the toolkit.

#include "fft/backend.hpp"
#include "plans/text.hpp"

namespace stagefft {

int cuda_device_count() { return 0; }

std::shared_ptr<const Backend> make_cuda_backend(int ordinal,
                                                 const plans::DeviceLimits* /*posing_as*/) {
  fail("Device::cuda(", ordinal, "): no GPU is usable, as this build has no CUDA support");
}

}  // namespace stagefft

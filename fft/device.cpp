#include <stagefft/device.hpp>

#include "fft/backend.hpp"
#include "plans/text.hpp"

namespace stagefft {

Device Device::best() {
  for (int ordinal = 0, count = cuda_device_count(); ordinal < count; ++ordinal) {
    try {
      return cuda(ordinal);
    } catch (const Error&) {
      continue;  // too old, or held by another process
    }
  }
  return cpu();
}

Device Device::cpu() { return Device(make_cpu_backend()); }
Device Device::cuda(int ordinal) { return Device(make_cuda_backend(ordinal)); }

bool Device::is_cpu() const { return backend().is_cpu(); }
std::string Device::name() const { return backend().name(); }
void Device::synchronize() const { backend().synchronize(); }

const Backend& Device::backend() const {
  if (!backend_) fail("this Device has been moved from");
  return *backend_;
}

}  // namespace stagefft

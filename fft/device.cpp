#include <stagefft/device.hpp>

#include "fft/backend.hpp"
#include "plans/base/text.hpp"

namespace stagefft {

Device Device::best() {
  std::string reasons;
  try {
    for (int ordinal = 0, count = cuda_device_count(); ordinal < count; ++ordinal) {
      try {
        return Device(make_cuda_backend(ordinal));
      } catch (const Error& error) {
        reasons += text(reasons.empty() ? "" : "\n", "GPU ", ordinal, ": ", cause_of(error));
      }
    }
  } catch (const Error& error) {
    reasons = cause_of(error);
  }
  return Device(make_cpu_backend(reasons));
}

Device Device::cpu() { return Device(make_cpu_backend()); }

Device Device::cuda(int ordinal) try {
  return Device(make_cuda_backend(ordinal));
} catch (const Error& error) {
  fail("Device::cuda(", ordinal, ") has no GPU to use: ", cause_of(error));
}

bool Device::is_cpu() const { return backend().is_cpu(); }
std::string Device::name() const { return backend().name(); }
std::string Device::why_cpu() const { return backend().why_cpu(); }
void Device::synchronize() const { backend().synchronize(); }

const Backend& Device::backend() const {
  if (!backend_) fail("this Device has been moved from");
  return *backend_;
}

}  // namespace stagefft

// Stands in for libcuda.so.1, as far as listing one GPU. STAND_IN_GPU is that GPU's compute
// capability, such as 70, or "none", or "broken" for a driver that cannot start. STAND_IN_CUDA is
// the version of CUDA that the driver supports, and defaults to the toolkit's.

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

std::string setting(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

template <class Value>
CUresult answer(Value* where, Value value) {
  *where = value;
  return CUDA_SUCCESS;
}

CUresult init(unsigned /*flags*/) {
  const std::string gpu = setting("STAND_IN_GPU", "none");
  if (gpu == "broken") return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
  return gpu == "none" ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult get_version(int* version) {
  return answer(version, std::stoi(setting("STAND_IN_CUDA", std::to_string(CUDA_VERSION))));
}

CUresult get_error_string(CUresult status, const char** words) {
  return answer<const char*>(words, status == CUDA_ERROR_NO_DEVICE ? "no device" : "a failure");
}

CUresult get_count(int* count) { return answer(count, 1); }
CUresult get_device(CUdevice* device, int ordinal) { return answer(device, ordinal); }

CUresult get_name(char* name, int room, CUdevice /*device*/) {
  std::snprintf(name, static_cast<std::size_t>(room), "A Stand-in");
  return CUDA_SUCCESS;
}

CUresult get_attribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  const int capability = std::stoi(setting("STAND_IN_GPU", ""));
  return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10
                                                                             : capability % 10);
}

CUresult anything_else() { return CUDA_ERROR_NOT_SUPPORTED; }

}  // namespace

// NOLINTNEXTLINE(readability-*)
CUresult cuGetProcAddress(const char* name, void** address, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
  const std::map<std::string, void*> functions = {
      {"cuInit", reinterpret_cast<void*>(init)},
      {"cuDriverGetVersion", reinterpret_cast<void*>(get_version)},
      {"cuGetErrorString", reinterpret_cast<void*>(get_error_string)},
      {"cuDeviceGetCount", reinterpret_cast<void*>(get_count)},
      {"cuDeviceGet", reinterpret_cast<void*>(get_device)},
      {"cuDeviceGetName", reinterpret_cast<void*>(get_name)},
      {"cuDeviceGetAttribute", reinterpret_cast<void*>(get_attribute)}};
  return answer(address, functions.contains(name) ? functions.at(name)
                                                  : reinterpret_cast<void*>(anything_else));
}

#include "fft/cuda/nvrtc.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <sys/stat.h>

#include <filesystem>
#include <vector>

#include "plans/base/text.hpp"

namespace stagefft::cuda {
namespace {

constexpr int oldest_version = 12080;

void* load(const std::string& file) {
  void* const library = dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr) fail(dlerror());
  return library;
}

/// The toolkit's own major version comes first, and then the others that the driver can run.
std::vector<std::string> files_to_try(int driver_major) {
  constexpr int built_major = CUDA_VERSION / 1000;
  const auto name = [](int major) { return text("libnvrtc.so.", major); };
  std::vector<std::string> files;
  if (built_major <= driver_major) {
    files = {name(built_major), STAGEFFT_TOOLKIT_LIBRARIES "/" + name(built_major)};
  }
  for (int major = driver_major; major >= oldest_version / 1000; --major) {
    if (major != built_major) files.push_back(name(major));
  }
  return files;
}

}  // namespace

Symbol Nvrtc::find(const char* name) const {
  const Symbol symbol{dlsym(library_, name)};
  if (symbol.address == nullptr) fail(dlerror());
  return symbol;
}

Nvrtc::Nvrtc(const std::string& file) : library_(load(file)) {
  int major = 0;
  int minor = 0;
  get_version(&major, &minor);
  version = (1000 * major) + (10 * minor);
  if (version < oldest_version) fail(file, " is of CUDA ", major, ".", minor);

  // NVRTC loads this library by name when it first compiles, and does not look beside itself.
  Dl_info own{};
  dladdr(find("nvrtcVersion").address, &own);
  load(std::filesystem::path(own.dli_fname)
           .replace_filename(text("libnvrtc-builtins.so.", major, ".", minor)));

  // NVRTC does not report its patch level, so its file identifies the build instead.
  struct stat status{};
  stat(own.dli_fname, &status);
  identity = text("NVRTC ", major, ".", minor, " of ", status.st_size, " bytes, modified at ",
                  status.st_mtime);
}

const Nvrtc& find_nvrtc(int driver_version) {
  static const Nvrtc& found = *[&] {
    std::string reasons;
    for (const std::string& file : files_to_try(driver_version / 1000)) {
      try {
        return new Nvrtc(file);
      } catch (const Error& error) {
        reasons += text("; ", cause_of(error));
      }
    }
    fail("NVRTC is missing. With this driver it must be from CUDA 12.8 to ", driver_version / 1000,
         ".x, in a folder that the dynamic linker searches", reasons);
  }();
  return found;
}

}  // namespace stagefft::cuda

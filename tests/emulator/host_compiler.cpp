#include "tests/emulator/host_compiler.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "fft/gpu/sources.hpp"
#include "plans/base/text.hpp"

namespace stagefft::emulator {

namespace {

namespace fs = std::filesystem;

/// The kernels' headers, with the emulator's in the place of any that share a path.
std::map<std::string, std::string> headers() {
  std::map<std::string, std::string> files;
  for (const EmbeddedFile& source : gpu::kernel_sources()) files[source.path] = source.text;
  for (const EmbeddedFile& source : emulator_sources()) files[source.path] = source.text;
  return files;
}

bool succeeds(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

Entry compile_for_host(const gpu::Kernel& kernel) {
  std::map<std::string, std::string> files = headers();
  files["kernel.cpp"] = text(
      // Users' functions are CUDA source, which has these, and may leave arguments unused.
      kernel.source.empty()
          ? ""
          : "#include <math.h>\n#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n",
      kernel.program(),
      "extern \"C\" [[gnu::visibility(\"default\")]]\n"
      "void entry(stagefft::emulator::Hardware* const* running, void** parameters) {\n"
      "  block::enter(",
      kernel.name, ", running, parameters);\n}\n");
  std::istringstream words(STAGEFFT_HOST_COMPILER
                           " -std=c++20 -ffp-contract=off -fvisibility=hidden -fno-exceptions"
                           " -Wall -Wextra -Wconversion -Wshadow -Werror -fPIC -shared");
  std::vector<std::string> command(std::istream_iterator<std::string>(words), {});
  std::string inputs = braced(command);
  for (const auto& [path, contents] : files) inputs += path + contents;
  const fs::path cache = fs::read_symlink("/proc/self/exe").parent_path() / "emulated_kernels";
  const fs::path library = cache / streamed(std::hex, std::hash<std::string>{}(inputs), ".so");

  if (!fs::exists(library)) {
    // Built in a folder of this thread's own and then renamed, since test shards share the cache.
    const fs::path folder = cache / text("building-", gettid());
    for (const auto& [path, contents] : files) {
      fs::create_directories((folder / path).parent_path());
      std::ofstream(folder / path) << contents;
    }
    command.insert(command.end(),
                   {"-I", folder, folder / "kernel.cpp", "-o", folder / "kernel.so"});
    if (!succeeds(command)) throw std::runtime_error("cannot compile " + kernel.name);
    fs::rename(folder / "kernel.so", library);
    fs::remove_all(folder);
  }

  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error("cannot load " + library.string());
  return reinterpret_cast<Entry>(dlsym(handle, "entry"));
}

}  // namespace stagefft::emulator

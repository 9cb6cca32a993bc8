#include "fft/cuda/compiler.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>

#include "fft/gpu/sources.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cuda {
namespace {

std::size_t hash_of_headers() {
  static const std::size_t hash = [] {
    std::string all;
    for (const EmbeddedFile& header : gpu::kernel_sources()) all += text(header.path, header.text);
    return std::hash<std::string>{}(all);
  }();
  return hash;
}

/// A user's function may include a header by its full path. The cache key would not show a change
/// to that file, so such a kernel must not be cached.
bool may_include_files(std::string_view source) {
  for (std::size_t at = source.find('#'); at != std::string_view::npos; at = source.find('#')) {
    source.remove_prefix(std::min(source.find_first_not_of(" \t", at + 1), source.size()));
    if (source.starts_with("include")) return true;
  }
  return false;
}

}  // namespace

void Compiler::check(nvrtcResult result) const {
  if (result != NVRTC_SUCCESS) fail("NVRTC failed: ", nvrtc_.get_error_string(result));
}

bool Compiler::knows_target() const {
  int count = 0;
  check(nvrtc_.get_num_supported_archs(&count));
  std::vector<int> architectures(static_cast<std::size_t>(count));
  check(nvrtc_.get_supported_archs(architectures.data()));
  return std::ranges::count(architectures, target_.architecture) > 0;
}

std::vector<std::string> Compiler::options(const gpu::Kernel& kernel) const {
  std::vector<std::string> words = {text("--gpu-architecture=sm_", target_.architecture),
                                    "--std=c++20", "--device-as-default-execution-space",
                                    "--fmad=false", "--ptxas-options=--verbose"};
  // From CUDA 12.9 NVRTC has a cache too. It never hits for these kernels, and would only grow.
  if (nvrtc_.version >= 12090) words.emplace_back("--no-cache");
  // This saves a tenth of the time. It leaves out textures, which a user's function may want.
  if (kernel.functions.empty()) words.emplace_back("--minimal");
  return words;
}

Binary Compiler::compile(const gpu::Kernel& kernel) const {
  std::vector<const char*> paths;
  std::vector<const char*> texts;
  for (const EmbeddedFile& header : gpu::kernel_sources()) {
    paths.push_back(header.path);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtc_.create_program(&program, kernel.program().c_str(), "stagefft.cu",
                              static_cast<int>(paths.size()), texts.data(), paths.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc_.destroy_program)> owner(
      &program, nvrtc_.destroy_program);
  const auto output = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };

  check(nvrtc_.add_name_expression(program, kernel.name.c_str()));
  const std::vector<std::string> words = options(kernel);
  std::vector<const char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), &std::string::c_str);
  const nvrtcResult result =
      nvrtc_.compile_program(program, static_cast<int>(arguments.size()), arguments.data());
  std::string log = output(nvrtc_.get_program_log_size, nvrtc_.get_program_log);
  std::erase(log, '\0');
  if (result != NVRTC_SUCCESS) {
    fail("NVRTC cannot compile ", kernel.functions.empty() ? kernel.name : kernel.functions,
         " for sm_", target_.architecture, ":\n", log);
  }

  const char* symbol = nullptr;
  check(nvrtc_.get_lowered_name(program, kernel.name.c_str(), &symbol));
  return {.code = target_.through_ptx ? output(nvrtc_.get_ptx_size, nvrtc_.get_ptx)
                                      : output(nvrtc_.get_cubin_size, nvrtc_.get_cubin),
          .symbol = symbol,
          .log = log};
}

std::string Compiler::cache_key(const gpu::Kernel& kernel) const {
  return text(nvrtc_.identity, "\n", braced(options(kernel)),
              target_.through_ptx ? " PTX" : " cubin", "\nheaders ", hash_of_headers(), "\n",
              kernel.name, "\n", kernel.program());
}

// An entry in the cache is the symbol, a line end and the code.
Binary Compiler::compile(const gpu::Kernel& kernel, const gpu::DiskCache& cache) const {
  if (may_include_files(kernel.source)) return compile(kernel);
  const std::string key = cache_key(kernel);
  if (const std::optional<std::string> entry = cache.find(key)) {
    const std::size_t end = entry->find('\n');
    return {.code = entry->substr(end + 1), .symbol = entry->substr(0, end)};
  }
  Binary binary = compile(kernel);
  cache.store(key, binary.symbol + "\n" + binary.code);
  return binary;
}

}  // namespace stagefft::cuda

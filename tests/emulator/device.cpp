#include "tests/emulator/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <random>

#include "fft/gpu/runtime.hpp"
#include "plans/text.hpp"
#include "tests/emulator/grid.hpp"
#include "tests/emulator/host_compiler.hpp"

namespace stagefft::emulator {
namespace {

/// Aligned like cudaMalloc's.
void* allocate_aligned(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 256, bytes) != 0) fail("cannot allocate ", bytes, " bytes");
  return memory;
}

class Pool final : public gpu::Pool {
 public:
  [[nodiscard]] void* acquire(std::size_t bytes, Stream /*stream*/) const override {
    return std::memset(allocate_aligned(bytes), 0xff, bytes);  // NaN
  }
  void release(void* memory, Stream /*stream*/) const noexcept override { std::free(memory); }
};

/// Shared by all emulated devices, which run one launch at a time.
struct Process {
  std::mutex mutex;
  std::map<std::string, Entry> kernels;
  std::map<gpu::RootTable, std::vector<std::byte>> tables;
};

Process& process() {
  static Process instance;
  return instance;
}

class Runtime final : public gpu::Runtime {
 public:
  explicit Runtime(const Settings& settings) : settings_(settings) {}

  [[nodiscard]] std::string name() const override { return "an emulated GPU"; }
  [[nodiscard]] const plans::DeviceLimits& limits() const override { return settings_.limits; }
  void synchronize() const override {}

  [[nodiscard]] void* allocate(std::size_t bytes) const override { return allocate_aligned(bytes); }
  void release(void* memory) const noexcept override { std::free(memory); }
  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    std::memcpy(to, from, bytes);
  }
  void check_memory(const char* /*argument*/, const void* /*pointer*/) const override {}

  [[nodiscard]] std::vector<gpu::LoadedKernel> load_kernels(
      std::span<const gpu::Kernel> kernels) const override {
    const std::scoped_lock lock(process().mutex);
    std::vector<gpu::LoadedKernel> loaded;
    for (const gpu::Kernel& kernel : kernels) {
      if (kernel.shared_bytes > limits().shared_bytes_per_block) {
        fail("the device has too little shared memory for ", kernel.name);
      }
      // Compiled at the first launch: a test runs in place or out of place, but a plan loads both.
      const auto entry = process().kernels.try_emplace(kernel.name).first;
      loaded.push_back({&*entry, kernel.threads, kernel.shared_bytes});
    }
    return loaded;
  }

  [[nodiscard]] const void* load_table(const gpu::RootTable& table) const override {
    const std::scoped_lock lock(process().mutex);
    std::vector<std::byte>& contents = process().tables[table];
    if (contents.empty()) contents = table.contents();
    return contents.data();
  }

  [[nodiscard]] std::shared_ptr<const gpu::Pool> pool() const override {
    return std::make_shared<const Pool>();
  }

  void launch(const gpu::LoadedKernel& kernel, unsigned blocks, const void* arguments,
              Stream /*stream*/) const override {
    const std::scoped_lock lock(process().mutex);
    const std::string& name =
        static_cast<const std::pair<const std::string, Entry>*>(kernel.handle)->first;
    Entry& entry = process().kernels.at(name);
    if (entry == nullptr) entry = compile_for_host(name);
    run({.entry = entry,
         .arguments = arguments,
         .threads = static_cast<unsigned>(kernel.threads),
         .shared_bytes = static_cast<unsigned>(kernel.shared_bytes),
         .blocks = block_order(blocks)},
        settings_.traffic);
  }

 private:
  [[nodiscard]] std::vector<unsigned> block_order(unsigned blocks) const {
    std::vector<unsigned> order(blocks);
    std::iota(order.begin(), order.end(), 0U);
    if (settings_.order == BlockOrder::descending) std::ranges::reverse(order);
    if (settings_.order == BlockOrder::shuffled) std::ranges::shuffle(order, std::mt19937(blocks));
    return order;
  }

  Settings settings_;
};

}  // namespace

Device device(const Settings& settings) {
  return Device(std::make_shared<const Runtime>(settings));
}

}  // namespace stagefft::emulator

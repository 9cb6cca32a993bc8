#include "tests/emulator/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <random>

#include "fft/gpu/runtime.hpp"
#include "plans/base/text.hpp"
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

class Memory final : public detail::Memory {
 public:
  explicit Memory(std::size_t bytes) : detail::Memory(allocate_aligned(bytes), true) {}
  ~Memory() override { std::free(address()); }
};

class Pool final : public stagefft::Pool {
 public:
  [[nodiscard]] void* acquire(std::size_t bytes, Stream /*stream*/) const override {
    return std::memset(allocate_aligned(bytes), 0xff, bytes);  // NaN
  }
  void release(void* memory, Stream /*stream*/) const override { std::free(memory); }
};

struct HostKernel {
  gpu::Kernel kernel;
  Entry entry = nullptr;
};

/// Shared by all emulated devices, which run one launch at a time.
struct Process {
  std::mutex mutex;
  std::map<std::string, HostKernel> kernels;
  std::map<gpu::RootTable, std::vector<std::byte>> tables;
};

Process& process() {
  static Process instance;
  return instance;
}

/// Not null while this thread times its launches.
thread_local double* stopwatch = nullptr;
thread_local std::vector<const std::string*> open_ranges;

class Runtime final : public gpu::Runtime {
 public:
  explicit Runtime(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string name() const override { return "an emulated GPU"; }
  [[nodiscard]] const plans::DeviceLimits& limits() const override { return settings_.limits; }
  [[nodiscard]] plans::DeviceLimits context_limits() const override {
    return settings_.context_limits.value_or(settings_.limits);
  }
  void synchronize() const override {}

  [[nodiscard]] std::shared_ptr<const detail::Memory> allocate(std::size_t bytes) const override {
    return std::make_shared<const Memory>(bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/,
            Destination /*destination*/) const override {
    std::memcpy(to, from, bytes);
  }
  void check_memory(const char* /*argument*/, const void* /*pointer*/,
                    std::optional<Stream> /*stream*/) const override {}
  void check_context(const gpu::LoadedKernel& /*kernel*/) const override {}
  [[nodiscard]] int largest_cluster(const gpu::LoadedKernel& /*kernel*/,
                                    Stream /*stream*/) const override {
    return settings_.stream_cluster_blocks;
  }

  [[nodiscard]] std::vector<gpu::LoadedKernel> load_kernels(
      std::span<const gpu::Kernel> kernels) const override {
    const std::scoped_lock lock(process().mutex);
    std::vector<gpu::LoadedKernel> loaded;
    if (settings_.loads != nullptr) settings_.loads->emplace_back();
    for (const gpu::Kernel& kernel : kernels) {
      if (settings_.loads != nullptr) settings_.loads->back().insert(kernel.key());
      if (kernel.shape.shared_bytes > limits().shared_bytes_per_block ||
          kernel.shape.blocks_per_cluster > context_limits().blocks_per_cluster) {
        fail("the device is too small for ", kernel.name);
      }
      // Compiled at the first launch: a test runs in place or out of place, but a plan loads both.
      const auto entry = process().kernels.emplace(kernel.key(), HostKernel{kernel}).first;
      loaded.push_back({.handle = &entry->second, .shape = kernel.shape});
    }
    return loaded;
  }

  [[nodiscard]] std::shared_ptr<const void> load_table(const gpu::RootTable& table) const override {
    const std::scoped_lock lock(process().mutex);
    std::vector<std::byte>& contents = process().tables[table];
    if (contents.empty()) contents = table.contents();
    return {contents.data(), [](const void* /*kept for good*/) {}};
  }

  [[nodiscard]] std::shared_ptr<const stagefft::Pool> pool() const override {
    return std::make_shared<const Pool>();
  }

  void launch(const gpu::LoadedKernel& kernel, unsigned blocks, void** arguments,
              Stream /*stream*/) const override {
    const std::scoped_lock lock(process().mutex);
    auto& [source, entry] = *static_cast<HostKernel*>(kernel.handle);
    if (stopwatch != nullptr) {
      *stopwatch += settings_.duration(source.name);
      return;
    }

    if (kernel.shape.blocks_per_cluster > settings_.stream_cluster_blocks) {
      throw std::logic_error("a launch has a larger cluster than its stream allows");
    }
    if (settings_.ranges != nullptr) {
      for (const std::string* name : open_ranges) settings_.ranges->push_back(*name);
    }
    if (entry == nullptr) entry = compile_for_host(source);
    const auto cluster = static_cast<unsigned>(kernel.shape.blocks_per_cluster);
    run({.entry = entry,
         .parameters = arguments,
         .shape = kernel.shape,
         .clusters = start_order(blocks / cluster),
         .resident_clusters = settings_.resident_clusters},
        settings_.traffic);
  }

  [[nodiscard]] double time(int /*runs*/,
                            const std::function<void(Stream)>& queue_work) const override {
    double seconds = 0;
    stopwatch = &seconds;
    queue_work(nullptr);
    stopwatch = nullptr;
    return seconds;
  }

  void push_range(const std::string& name) const noexcept override { open_ranges.push_back(&name); }
  void pop_range() const noexcept override { open_ranges.pop_back(); }

  void clear(void* memory, std::size_t bytes, Stream /*stream*/) const override {
    std::memset(memory, 0, bytes);
  }

 private:
  [[nodiscard]] std::vector<unsigned> start_order(unsigned blocks) const {
    std::vector<unsigned> order(blocks);
    std::iota(order.begin(), order.end(), 0U);
    if (const unsigned kept = settings_.ends_only; kept > 0 && blocks > 2 * kept) {
      order.erase(order.begin() + kept, order.end() - kept);
    }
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

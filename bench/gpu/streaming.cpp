// Times a StreamingPipeline on complex rows that stay on the host:
//
//   stagefft_streaming [GIB]
//
// From pinned memory, it is timed beside copies that go both ways at once. From pageable memory, it
// is timed beside a copy to the GPU, a transform and a copy back. The default is 16 GiB.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/timing.hpp"
#include "bench/gpu/gpu.hpp"

namespace stagefft::bench {
namespace {

using Single = std::complex<float>;

constexpr std::int64_t length = 4096;
constexpr int rounds = 3;

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return free;
}

std::shared_ptr<Single> pinned_array(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(Single)), "cudaMallocHost");
  return {static_cast<Single*>(memory), cudaFreeHost};
}

/// Each row is an impulse of its own height, whose spectrum is that height everywhere.
Single height_of(std::size_t element) { return static_cast<float>(1 + (element / length % 1000)); }

void compare(const char* title, const StreamingPipeline<Single>& plan, std::span<Single> in,
             std::span<Single> out, const std::function<void()>& baseline) {
  for (std::size_t at = 0; at < in.size(); ++at) in[at] = at % length == 0 ? height_of(at) : 0;
  std::ranges::fill(out, 0);
  plan.execute(in, out);
  for (std::size_t at = 0; at < out.size(); ++at) {
    if (out[at] != height_of(at)) throw std::runtime_error("the result is wrong");
  }
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    theirs.push_back(seconds_for(baseline));
    ours.push_back(seconds_for([&] { plan.execute(in, out); }));
  }
  const double gigabytes = static_cast<double>(in.size_bytes()) / 1e9;
  std::printf("| %s | %.1f | %.1f | %.2f |\n", title, gigabytes / median(theirs),
              gigabytes / median(ours), median(theirs) / median(ours));
}

void run(std::int64_t gibibytes) {
  const Gpu there;
  const Gpu back;  // for its stream
  const Device device = there.device();
  const Problem rows{
      .shape = {(gibibytes << 30) / (length * std::int64_t{sizeof(Single)}), length}};
  const auto count = static_cast<std::size_t>(rows.shape[0] * length);
  const std::size_t bytes = count * sizeof(Single);
  Buffer<Single> whole(device, count);
  const Plan<Single> at_once(device, rows);
  const std::size_t free_before = free_bytes();
  const StreamingPipeline<Single> plan(device, rows);

  std::printf("%s\n| Baseline | Its GB/s each way | Streamed | Speed |\n|:--|--:|--:|--:|\n",
              plan.describe().c_str());
  {
    const std::shared_ptr<Single> in = pinned_array(count);
    const std::shared_ptr<Single> out = pinned_array(count);
    compare("Two-way copy, pinned", plan, {in.get(), count}, {out.get(), count}, [&] {
      check(cudaMemcpyAsync(whole.data(), in.get(), bytes, cudaMemcpyDefault, there.stream()),
            "a copy");
      check(cudaMemcpyAsync(out.get(), whole.data(), bytes, cudaMemcpyDefault, back.stream()),
            "a copy");
      device.synchronize();
    });
  }
  std::vector<Single> in(count);
  std::vector<Single> out(count);
  compare("Copy, transform, copy, pageable", plan, in, out, [&] {
    whole.copy_from_host(in);
    at_once.execute(whole, whole);
    whole.copy_to_host(out);
  });
  std::printf("\nStreaming took %zu MiB of the GPU's memory.\n",
              (free_before - free_bytes()) >> 20);
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  stagefft::bench::run(argc > 1 ? std::stoll(argv[1]) : 16);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

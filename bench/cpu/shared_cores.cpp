// Times the CPU back end while several processes share the cores:
//
//   taskset -c 0,1 stagefft_shared_cores
//
// Three processes run the same plan in a loop, first with one thread each and then with the default
// count. The last column is the slowest one's speed with the default, over the slowest one's with
// one thread. Each figure is the median of five rounds.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/timing.hpp"

namespace stagefft::bench {
namespace {

using Complex32 = std::complex<float>;

constexpr std::size_t processes = 3;

double microseconds_per_call(const Problem& problem, int threads) {
  const Plan<Complex32> plan(Device::cpu(), problem, {.threads = threads});
  const auto size = static_cast<std::size_t>(problem.shape[0] * problem.shape[1]);
  const Buffer<Complex32> in(Device::cpu(), std::vector<Complex32>(size, 1));
  Buffer<Complex32> out(Device::cpu(), size);
  plan.execute(in, out);
  double seconds = 0;
  int calls = 0;
  for (; seconds < 2; ++calls) seconds += seconds_for([&] { plan.execute(in, out); });
  return 1e6 * seconds / calls;
}

/// Starts one process for each element of `times`, which must be in shared memory. Returns the
/// microseconds per call of the slowest.
double slowest_process(const Problem& problem, int threads, std::span<double> times) {
  for (double& time : times) {
    if (fork() != 0) continue;
    time = microseconds_per_call(problem, threads);
    _exit(EXIT_SUCCESS);
  }
  for (int status = 0; wait(&status) > 0;) {
    if (status != 0) std::exit(EXIT_FAILURE);
  }
  return std::ranges::max(times);
}

}  // namespace
}  // namespace stagefft::bench

int main() {
  namespace bench = stagefft::bench;
  const std::span times(
      static_cast<double*>(mmap(nullptr, bench::processes * sizeof(double), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
      bench::processes);
  std::puts("         shape   one thread, us   default, us   speed");
  for (const auto& [rows, length] :
       {std::pair{32, 1024}, {256, 1024}, {1, 1 << 18}, {2048, 4096}}) {
    std::vector<double> alone;
    std::vector<double> threaded;
    for (int round = 0; round < 5; ++round) {
      alone.push_back(bench::slowest_process({.shape = {rows, length}}, 1, times));
      threaded.push_back(bench::slowest_process({.shape = {rows, length}}, 0, times));
    }
    std::printf("%5d x %6d %16.1f %13.1f %7.2f\n", rows, length, bench::median(alone),
                bench::median(threaded), bench::median(alone) / bench::median(threaded));
  }
}

// Times default planning beside Effort::measure, on layouts that are drawn at random:
//
//   stagefft_efforts FILE [--seed=N]
//
// FILE keeps the measured recipes, so a stopped run can go on, and a later one only times them.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "bench/common/cases.hpp"
#include "bench/common/drawn.hpp"
#include "bench/common/timing.hpp"
#include "bench/gpu/gpu.hpp"

namespace stagefft::bench {
namespace {

/// Adds the fastest recipe for each case to the file. Returns a line for each failure.
std::string tune_all(const Device& device, const std::vector<Case<Family>>& cases,
                     const std::filesystem::path& path) {
  Tuning tuning(path);
  constexpr unsigned threads = 4;  // Some problems compile while another is timed.
  return attempt_in_parallel(cases, threads, [&](const Family& family, const Shape& shape) {
    std::ignore = family.task(shape).plan(device, {.effort = Effort::measure, .tuning = &tuning});
    tuning.save(path);
  });
}

/// The median seconds of the default plan, the measured one, and a copy of as many bytes.
std::array<double, 3> time_plans(const Gpu& gpu, const Task& task, Tuning& tuning) {
  const std::array plans = {task.plan(gpu.device(), {}),
                            task.plan(gpu.device(), {.tuning = &tuning})};
  Buffer<std::byte> in(gpu.device(), task.in().bytes());
  Buffer<std::byte> out(gpu.device(), task.out().bytes());
  fill_with_noise(task.in(), in.data(), gpu.stream());
  const auto run = [&](std::size_t which) {
    if (which == plans.size()) {
      gpu.copy(out.data(), in.data(), task.signal().bytes());
    } else {
      plans.at(which).execute({in.data()}, {out.data()}, {.stream = gpu.stream()});
    }
  };
  constexpr int rounds = 11;
  constexpr int executions = 3;
  std::array<std::vector<double>, 3> seconds;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t which = 0; which < seconds.size(); ++which) {
      seconds.at(which).push_back(gpu.time([&] {
        for (int each = 0; each < executions; ++each) run(which);
      }));
    }
  }
  return {median(seconds[0]), median(seconds[1]), median(seconds[2])};
}

void compare(const Gpu& gpu, const std::vector<Case<Family>>& cases,
             const std::filesystem::path& path) {
  Tuning tuning(path);
  std::puts("Times over that of a copy, and the first over the second:");
  std::puts(" default measured    ratio   problem");
  double logarithms = 0;
  double worst = 0;
  for (const auto& [name, family, shape] : cases) {
    const auto [estimated, measured, copy] = time_plans(gpu, family.task(shape), tuning);
    std::printf("%8.2f %8.2f %8.3f   %s\n", estimated / copy, measured / copy, estimated / measured,
                name.c_str());
    logarithms += std::log(estimated / measured);
    worst = std::max(worst, estimated / measured);
  }
  std::printf("%s: geometric mean %.3f, worst %.3f\n", gpu.device().name().c_str(),
              std::exp(logarithms / static_cast<double>(cases.size())), worst);
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  namespace bench = stagefft::bench;
  const auto cases = bench::select_cases(bench::drawn_layouts(bench::take_seed(argc, argv)), "all");
  if (argc != 2 || argv[1][0] == '-') {
    std::fputs("usage: stagefft_efforts FILE [--seed=N]\n", stderr);
    return 2;
  }
  stagefft::Tuning{}.save(argv[1]);  // An unusable path fails here, before any tuning.
  const bench::Gpu gpu;
  const std::string failures = bench::tune_all(gpu.device(), cases, argv[1]);
  std::fputs(failures.c_str(), stderr);
  if (!failures.empty()) return EXIT_FAILURE;
  bench::compare(gpu, cases, argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

// Times a process's very first GPU plan, with an empty disk cache and then with the one that this
// leaves:
//
//   stagefft_first_plans [COUNT [SEED]]
//
// The problems are drawn at random. Each is planned in a process of its own, after Device::cuda has
// returned. A convolution's time includes its filter, which "again" repeats in the same process.

#include <sys/wait.h>
#include <unistd.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/common/timing.hpp"
#include "plans/base/text.hpp"

namespace stagefft::bench {
namespace {

using Complex32 = std::complex<float>;

/// Draws one to three transformed axes of up to 2^26 points in all, and a batch axis before or
/// after them.
Problem draw_problem(std::mt19937& random) {
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const int rank = between(1, 3);
  const bool batch_last = between(0, 3) == 0;
  Problem problem;
  std::int64_t points = 1;
  for (int axis = 0; axis < rank; ++axis) {
    problem.shape.push_back(std::int64_t{1} << between(3, 26 / rank));
    problem.axes.push_back(axis + (batch_last ? 0 : 1));
    points *= problem.shape.back();
  }
  problem.shape.insert(batch_last ? problem.shape.end() : problem.shape.begin(),
                       between(1, static_cast<int>((1 << 27) / points)));
  return problem;
}

int batch_axis_of(const Problem& problem) {
  return problem.axes.front() == 0 ? problem.axes.back() + 1 : 0;
}

/// Makes a plan of one of six kinds, and returns the kind's name.
const char* make_plan(const Device& device, Problem problem, unsigned kind) {
  const std::vector<float> tap{1};
  const Operand taps(tap, std::vector<std::int64_t>(problem.shape.size(), 1));
  const int batch_axis = batch_axis_of(problem);
  switch (kind % 6) {
    case 0:
      return Plan<Complex32>(device, problem), "complex fp32";
    case 1:
      return Plan<std::complex<double>>(device, problem), "complex fp64";
    case 2:
      return Plan<float, Complex32>(device, problem), "real-to-complex";
    case 3:
      problem.direction = Direction::inverse;
      return Plan<Complex32, float>(device, problem), "complex-to-real";
    case 4:
      return Pipeline<std::int16_t, float>(device, problem, {Fft{}, Power{}, Sum{batch_axis}}),
             "summed powers";
    default:
      return Pipeline<float>(device, problem, {Convolve{taps}}), "convolution";
  }
}

/// Runs `work` in a child process and waits for it. The parent never starts CUDA.
template <class Work>
void in_new_process(const Work& work) {
  std::fflush(stdout);
  if (fork() == 0) {
    work(Device::cuda());
    std::exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (wait(&status) < 0 || status != 0) std::exit(EXIT_FAILURE);
}

void time_problem(Problem problem, unsigned kind, const std::filesystem::path& cache) {
  const char* name = "";
  const auto print_time = [&](const Device& device) {
    std::printf("%10.3f", 1e3 * seconds_for([&] { name = make_plan(device, problem, kind); }));
  };
  std::filesystem::remove_all(cache);
  in_new_process(print_time);
  in_new_process([&](const Device& device) {
    print_time(device);
    print_time(device);
    ++problem.shape[batch_axis_of(problem)];
    print_time(device);
    --problem.shape[batch_axis_of(problem)];
    std::puts(
        text("   ", name, " ", braced(problem.shape), " along ", braced(problem.axes)).c_str());
  });
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) try {
  const auto count = static_cast<unsigned>(argc > 1 ? std::stoul(argv[1]) : 24);
  std::mt19937 random(argc > 2 ? std::stoul(argv[2]) : 1);
  const std::filesystem::path cache =
      std::filesystem::temp_directory_path() / stagefft::text("stagefft-first-plans-", getpid());
  setenv("STAGEFFT_CACHE_DIR", cache.c_str(), 1);
  std::puts("  empty ms cached ms  again ms  count ms   problem");
  for (unsigned kind = 0; kind < count; ++kind) {
    stagefft::bench::time_problem(stagefft::bench::draw_problem(random), kind, cache);
  }
  std::filesystem::remove_all(cache);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

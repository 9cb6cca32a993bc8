// Times the CPU back end beside FFTW_MEASURE, and MKL if the build found it. bench/cpu_report.py
// reads the JSON output:
//
//   stagefft_cpu_bench --benchmark_out=cpu.json [--wisdom=PREFIX]
//
// --benchmark_filter=REGEX selects cases, whose names begin like "rows/fp32/cached/log2n:9/".
// --benchmark_filter=drawn selects the families of drawn sizes, and --seed=N draws other sizes.
// --wisdom keeps FFTW's plans in PREFIX.fp32 and PREFIX.fp64, so that a second run is much shorter.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "bench/common/drawn.hpp"
#include "bench/common/families.hpp"
#include "bench/common/measure.hpp"
#include "bench/common/timing.hpp"
#include "bench/cpu/cpu.hpp"
#include "bench/cpu/jobs.hpp"
#include "bench/cpu/libraries.hpp"
#include "plans/base/factors.hpp"

namespace stagefft::bench {
namespace {

constexpr int cached_rounds = 15;
/// One execution on 128 MiB can take seconds, so there are few rounds.
constexpr int streamed_rounds = 5;
/// Two virtual cores may differ in speed, or share a real core, for seconds on end. This many
/// rounds outlast that.
constexpr int thread_rounds = 6001;
/// A timing repeats a small task until it has transformed this much, which takes milliseconds.
constexpr std::size_t bytes_per_timing = 8 * mebibyte;

/// Every contender is bound to the arena's arrays when it plans, so it ignores the pointers.
Contender contender_of(const std::string& name, const BoundPlan& plan) {
  return {name, [plan](void* /*in*/, void* /*out*/) { plan(); }};
}

Contender plan_stagefft(const std::string& name, const Arena& arena, const Task& task,
                        int threads) {
  const detail::UntypedPlan plan = task.plan(Device::cpu(), {.threads = threads});
  Contender made = contender_of(
      name, [plan, in = arena.input(), out = arena.output()] { plan.execute(in, out, {}); });
  made.workspace_bytes = plan.workspace_bytes();
  return made;
}

/// The first contender is the reference. The last is the one whose time is printed.
void compare(benchmark::State& state, Arena& arena, const Task& task,
             std::vector<Contender> contenders, double tolerance) {
  for (Contender& contender : contenders) {
    contender.tolerance = tolerance;
    if (task.kind == Kind::complex_to_real) contender.input = Input::restored_per_timing;
  }
  arena.fill([&](void* array) { Cpu::make_input(task, array); }, contenders.front());
  // Each contender leaves its data in the caches for the next one, so the order must change.
  measure(state, arena, contenders,
          {.executions = std::max(static_cast<int>(bytes_per_timing / task.signal().bytes()), 1),
           .counters = {Counter::median_us, Counter::least_us},
           .printed = contenders.back().name,
           .permute = true});
}

/// Times "fftw", "mkl" and "stagefft" on one thread. It also sets the counters plan_ms and
/// workspace_bytes for stagefft, and `points` to the size of the whole batch.
void compare_libraries(benchmark::State& state, Arena& arena, const Task& task) {
  std::vector contenders{contender_of("fftw", plan_fftw(task, arena.input(), arena.output()))};
  if constexpr (STAGEFFT_MKL) {
    contenders.push_back(contender_of("mkl", plan_mkl(task, arena.input(), arena.output())));
  }
  state.counters["plan_ms"] =
      1e3 * seconds_for([&] { contenders.push_back(plan_stagefft("stagefft", arena, task, 1)); });
  state.counters["points"] = static_cast<double>(product(task.problem.shape));
  state.counters["workspace_bytes"] = static_cast<double>(contenders.back().workspace_bytes);
  const double epsilon = task.precision == Precision::fp32 ? std::numeric_limits<float>::epsilon()
                                                           : std::numeric_limits<double>::epsilon();
  // Either library may use Bluestein's algorithm for a large prime, which doubles its error.
  const bool rough = plans::largest_prime_factor(product(task.shape())) > 13;
  compare(state, arena, task, contenders, (rough ? 16 : 8) * epsilon);
}

/// Times stagefft on "one" thread and on "two". Their results must be equal.
void compare_threads(benchmark::State& state, Arena& arena, const Task& task) {
  compare(state, arena, task,
          {plan_stagefft("one", arena, task, 1), plan_stagefft("two", arena, task, 2)}, 0);
}

/// Times "fftw" and "stagefft" on 2^15 points in rows.
void compare_job(benchmark::State& state, const Job& job, std::int64_t length) {
  const std::int64_t rows = (1 << 15) / length;
  const Task noise{Precision::fp32, Kind::complex, {.shape = {rows, length}, .axes = {1}}};
  const Cpu cpu;
  Arena arena(cpu);
  arena.resize(noise.in(), noise.out(), Scalar::fp32);
  const PlannedJob planned = job.plan({rows, length, arena.input(), arena.output()});
  arena.resize(noise.in(), {Scalar::fp32, planned.results}, Scalar::fp32);
  compare(state, arena, noise,
          {contender_of("fftw", planned.fftw), contender_of("stagefft", planned.stagefft)}, 1e-6);
}

void register_family(const Family& family, const std::string& size, int rounds,
                     void (*run)(benchmark::State&, Arena&, const Task&)) {
  const std::string name =
      family.name + (family.precision == Precision::fp32 ? "/fp32/" : "/fp64/") + size;
  register_cases(name, family.shapes, rounds, [=](benchmark::State& state, const Shape& shape) {
    // Each case has a new arena, so its arrays are allocated as a program of that size would have.
    const Task task = family.task(shape);
    const Cpu cpu;
    Arena arena(cpu);
    arena.resize(task.in(), task.out(), task.out().type);
    run(state, arena, task);
  });
}

void register_families(Precision precision, std::uint64_t seed) {
  using enum Kind;
  const std::vector<Shape> lengths = powers_of_two(4, 22);
  const std::vector<Shape> squares = powers_of_two(2, 11, 2);
  std::vector<Family> families{
      {"rows", precision, complex, lengths},
      {"r2c_1d", precision, real_to_complex, lengths},
      {"c2r_1d", precision, complex_to_real, lengths},
      {"columns", precision, complex, lengths, Batch::last},
      {"c2c_2d", precision, complex, squares},
      {"r2c_2d", precision, real_to_complex, squares},
      {"c2r_2d", precision, complex_to_real, squares},
  };
  for (Family& family : families) {
    family.bytes = 128 * mebibyte;
    register_family(family, "streamed", streamed_rounds, compare_libraries);
    family.bytes = mebibyte / 4;
    // A single column is the same as a row, so those cases are left out.
    std::erase_if(family.shapes, [&](const Shape& shape) {
      return family.batch == Batch::last && family.task(shape).problem.shape.back() == 1;
    });
    register_family(family, "cached", cached_rounds, compare_libraries);
  }
  for (Family& family : drawn_families(precision, seed)) {
    family.bytes = mebibyte / 4;
    register_family(family, "cached", streamed_rounds, compare_libraries);
  }
  for (const Family& family : drawn_everyday(precision, seed))
    register_family(family, "cached", cached_rounds, compare_libraries);
  register_family({"threads", precision, complex, {{4096}}, Batch::first, mebibyte / 2}, "cached",
                  thread_rounds, compare_threads);
  register_family({"threads", precision, complex, {{1 << 22}}, Batch::first, 0}, "alone",
                  thread_rounds / 10, compare_threads);
}

void register_jobs(std::uint64_t seed) {
  for (const Job& job : jobs()) {
    register_cases("drawn_job_" + job.name + "/fp32/cached", drawn_mixture(seed++, {16}, {4096}, 9),
                   cached_rounds, [job](benchmark::State& state, const Shape& shape) {
                     compare_job(state, job, shape.front());
                   });
  }
}

}  // namespace
}  // namespace stagefft::bench

int main(int argc, char** argv) {
  namespace bench = stagefft::bench;
  benchmark::Initialize(&argc, argv);
  const std::uint64_t seed = bench::take_seed(argc, argv);
  benchmark::AddCustomContext("seed", std::to_string(seed));
  constexpr std::string_view wisdom = "--wisdom=";
  if (argc == 2 && std::string_view(argv[1]).starts_with(wisdom)) {
    bench::keep_fftw_wisdom(argv[1] + wisdom.size());
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return EXIT_FAILURE;
  }
  benchmark::AddCustomContext("stagefft", stagefft::Device::cpu().name());
  benchmark::AddCustomContext("fftw", bench::fftw_build());
  if constexpr (STAGEFFT_MKL) benchmark::AddCustomContext("mkl", bench::mkl_build());
  bench::register_families(stagefft::Precision::fp32, seed);
  bench::register_families(stagefft::Precision::fp64, seed);
  bench::register_jobs(seed);
  return bench::run_cases();
}

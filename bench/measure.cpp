#include "bench/measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>

#include "bench/kernels.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"

namespace stagefft::bench {
namespace {

/// The GPU idles while plans compile, and its clocks need this long to rise again.
constexpr double warm_up_milliseconds = 50;
/// In units of u sqrt(log2 N). Sound results differ by under 2; one wrong element in 2^27, by 400.
constexpr double tolerance_units = 8;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

template <class Work>
double host_milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The arrays of one problem, on which contenders are checked and timed.
template <class Real>
class Arena {
 public:
  using Complex = std::complex<Real>;

  Arena(const Gpu& gpu, const Problem& problem, const Contender<Real>& judge)
      : gpu_(gpu),
        tolerance_(tolerance_units *
                   reference::error_unit<Real>(reference::transform_length(problem))),
        input_(gpu.device(), reference::Layout::input(problem).size()),
        output_(gpu.device(), size()),
        expected_(gpu.device(), size()) {
    fill_with_noise(input_.data(), size(), gpu.stream());
    fill_with_nan(expected_);
    judge.queue(input_.data(), expected_.data());
    if (error(input_) <= tolerance_) throw std::logic_error("the check accepts the input itself");
  }

  [[nodiscard]] std::size_t size() const { return input_.size(); }

  /// Throws unless the contender's result is the judge's.
  void verify(const Contender<Real>& contender, Placement placement) {
    fill_with_nan(output_);
    contender.queue(prepare_input(placement), output_.data());
    const double measured = error(output_);
    if (measured <= tolerance_) return;
    std::ostringstream message;
    message << contender.name << " is wrong: its relative error is " << measured << ", above "
            << tolerance_;
    throw std::runtime_error(message.str());
  }

  /// The mean time of so many executions, queued back to back.
  double milliseconds(const Contender<Real>& contender, Placement placement, int executions) {
    const Complex* in = prepare_input(placement);
    // An untimed execution hides the first launch's latency, and displaces from L2 whatever the
    // previous contender left to be written back.
    contender.queue(in, output_.data());
    const double total = gpu_.milliseconds([&] {
      for (int count = 0; count < executions; ++count) contender.queue(in, output_.data());
    });
    return total / executions;
  }

 private:
  /// In place, each execution multiplies the data by sqrt(N); starting afresh keeps it finite.
  const Complex* prepare_input(Placement placement) {
    if (placement == Placement::out_of_place) return input_.data();
    gpu_.copy(input_.data(), output_.data(), size());
    return output_.data();
  }

  void fill_with_nan(Buffer<Complex>& buffer) const {
    check(cudaMemsetAsync(buffer.data(), 0xff, size() * sizeof(Complex), gpu_.stream()),
          "cudaMemsetAsync");
  }

  /// The relative L2 distance from the judge's result.
  [[nodiscard]] double error(const Buffer<Complex>& actual) const {
    Buffer<SquaredNorms> sums(gpu_.device(), std::vector<SquaredNorms>(1), gpu_.stream());
    add_squared_norms(actual.data(), expected_.data(), size(), sums.data(), gpu_.stream());
    const SquaredNorms norms = sums.to_host(gpu_.stream()).front();
    return std::sqrt(norms.difference / norms.expected);
  }

  const Gpu& gpu_;
  double tolerance_;
  Buffer<Complex> input_;
  Buffer<Complex> output_;
  Buffer<Complex> expected_;
};

/// Plans the library's contender, and records how long that takes the first time and later.
template <class Real>
Contender<Real> time_planning(benchmark::State& state, const Gpu& gpu, const Problem& problem) {
  Contender<Real> first;
  state.counters["plan_ms"] = host_milliseconds([&] { first = ours<Real>(gpu, problem); });
  std::vector<double> later(5);
  for (double& time : later) time = host_milliseconds([&] { ours<Real>(gpu, problem); });
  state.counters["replan_ms"] = median(later);
  return first;
}

}  // namespace

template <class Real>
void measure(benchmark::State& state, const Gpu& gpu, const Family<Real>& family, int stages) {
  const Problem problem = family.problem(std::int64_t{1} << stages);
  const Contender<Real> judge = cufft<Real>(gpu, problem);
  std::vector contenders{time_planning<Real>(state, gpu, problem), judge};
  for (const auto make : family.others) contenders.push_back(make(gpu, problem));

  Arena<Real> arena(gpu, problem, judge);
  for (const Contender<Real>& contender : contenders) {
    arena.verify(contender, family.placement);
    state.counters[contender.name + "_workspace_bytes"] =
        static_cast<double>(contender.workspace_bytes);
  }

  const Contender<Real> copy{"copy",
                             [&](const auto* in, auto* out) { gpu.copy(in, out, arena.size()); }};
  const auto time_copy = [&] {
    return arena.milliseconds(copy, Placement::out_of_place, family.executions);
  };
  for (double busy = 0; busy < warm_up_milliseconds;) busy += family.executions * time_copy();

  std::vector<double> copy_times;
  std::vector<std::vector<double>> times(contenders.size());
  for ([[maybe_unused]] const auto iteration : state) {
    copy_times.push_back(time_copy());
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      times[index].push_back(
          arena.milliseconds(contenders[index], family.placement, family.executions));
    }
    state.SetIterationTime(times.front().back() / 1000);
  }
  state.counters[copy.name + "_ms"] = median(copy_times);
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    state.counters[contenders[index].name + "_ms"] = median(times[index]);
  }
}

template void measure(benchmark::State&, const Gpu&, const Family<float>&, int);
template void measure(benchmark::State&, const Gpu&, const Family<double>&, int);

}  // namespace stagefft::bench

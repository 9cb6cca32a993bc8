#include "bench/cpu/measure.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "bench/cpu/contenders.hpp"
#include "bench/timing.hpp"

namespace stagefft::bench {
namespace {

struct Contender {
  std::string name;
  Execute execute;
  std::vector<double> seconds{};
};

/// The arrays that all contenders share.
template <class Real>
class Arena {
 public:
  explicit Arena(const Task& task)
      : task_(task),
        in_(Device::cpu(), task.in_bytes() / sizeof(Real)),
        out_(Device::cpu(), task.out_bytes() / sizeof(Real)) {}

  [[nodiscard]] detail::UntypedPlan plan(int threads) const {
    return task_.plan(Device::cpu(), {.threads = threads});
  }
  void add(const std::string& name, const detail::UntypedPlan& plan) {
    contenders_.push_back({name, [this, plan] { plan.execute(in_.data(), out_.data(), {}); }});
  }
  void add(const std::string& name, Execute (*planner)(const Task&, void*, void*)) {
    contenders_.push_back({name, planner(task_, in_.data(), out_.data())});
  }

  /// `tolerance` is for the relative L2 difference from the first contender's result.
  void race(benchmark::State& state, double tolerance) {
    make_input();
    check(tolerance);
    std::vector<std::size_t> order(contenders_.size());
    std::iota(order.begin(), order.end(), 0);
    for ([[maybe_unused]] auto iteration : state) {
      // Each leaves the caches dirty for the next, so the order changes.
      for (const std::size_t each : order) time(contenders_[each]);
      std::ranges::next_permutation(order);
      state.SetIterationTime(contenders_.back().seconds.back());
    }
    for (const Contender& contender : contenders_) {
      state.counters[contender.name + "_us"] = 1e6 * median(contender.seconds);
      state.counters[contender.name + "_least_us"] = 1e6 * std::ranges::min(contender.seconds);
    }
  }

 private:
  /// Noise, or for complex-to-real its spectrum.
  void make_input() {
    std::minstd_rand engine;
    std::vector<Real> noise(task_.data_bytes() / sizeof(Real));
    for (Real& value : noise) value = (static_cast<Real>(engine()) * Real{0x1p-30}) - 1;
    input_ = std::move(noise);
    if (task_.kind != Kind::complex_to_real) return;
    const Problem forward{.shape = task_.problem.shape, .axes = task_.problem.axes};
    Task{task_.precision, Kind::real_to_complex, forward}
        .plan(Device::cpu(), {})
        .execute(input_.data(), in_.data(), {});
    input_ = in_.to_host();
  }

  void check(double tolerance) {
    std::vector<Real> expected;
    for (const Contender& contender : contenders_) {
      in_.copy_from_host(input_);
      std::fill_n(out_.data(), out_.size(), std::numeric_limits<Real>::quiet_NaN());
      contender.execute();
      if (expected.empty()) expected = out_.to_host();
      double error = 0;
      double signal = 0;
      for (std::size_t index = 0; index < expected.size(); ++index) {
        error += std::pow(out_.data()[index] - expected[index], 2);
        signal += std::pow(expected[index], 2);
      }
      if (std::sqrt(error / signal) <= tolerance) continue;
      throw std::runtime_error(contender.name + "'s result is not " + contenders_[0].name + "'s");
    }
  }

  /// Small data is first brought into the cache, and then run for some milliseconds.
  void time(Contender& contender) {
    if (task_.kind == Kind::complex_to_real) in_.copy_from_host(input_);
    const std::size_t runs = std::max<std::size_t>((32 << 20) / task_.data_bytes(), 1);
    if (runs > 1) contender.execute();
    const double seconds = seconds_for([&] {
      for (std::size_t run = 0; run < runs; ++run) contender.execute();
    });
    contender.seconds.push_back(seconds / static_cast<double>(runs));
  }

  Task task_;
  Buffer<Real> in_;
  Buffer<Real> out_;
  std::vector<Real> input_;
  std::vector<Contender> contenders_;
};

template <class Real>
void libraries(benchmark::State& state, const Task& task) {
  Arena<Real> arena(task);
  arena.add("fftw", plan_fftw);
  if constexpr (STAGEFFT_MKL) arena.add("mkl", plan_mkl);
  state.counters["plan_ms"] = 1e3 * seconds_for([&] { arena.add("stagefft", arena.plan(1)); });
  state.counters["points"] = static_cast<double>(task.data_bytes()) /
                             static_cast<double>(point_bytes(task.precision, task.kind));
  state.counters["workspace_bytes"] = static_cast<double>(arena.plan(1).workspace_bytes());
  arena.race(state, 8 * std::numeric_limits<Real>::epsilon());
}

template <class Real>
void threads(benchmark::State& state, const Task& task) {
  Arena<Real> arena(task);
  arena.add("one", arena.plan(1));
  arena.add("two", arena.plan(2));
  arena.race(state, 0);
}

}  // namespace

void measure_libraries(benchmark::State& state, const Task& task) {
  (task.precision == Precision::fp32 ? libraries<float> : libraries<double>)(state, task);
}

void measure_threads(benchmark::State& state, const Task& task) {
  (task.precision == Precision::fp32 ? threads<float> : threads<double>)(state, task);
}

}  // namespace stagefft::bench

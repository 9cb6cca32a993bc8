// Clusters and joined passes on a real GPU, many times over and from several threads.

#include <algorithm>
#include <array>
#include <future>

#include "tests/cuda/cuda_call.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

struct Layout {
  Kind kind;
  /// With a batch axis of size 0, which is then made large enough to overflow L2.
  Problem problem;
};

/// The hundreds of a number pick rows, columns, real rows, their spectra, or images. The rest is
/// the stages along an axis.
Layout layout_of(int number) {
  const std::int64_t length = std::int64_t{1} << (number % 100);
  const Problem dense{.shape = {0, length}};
  return std::array<Layout, 5>{{{Kind::complex, dense},
                                {Kind::complex, {.shape = {length, 0}, .axes = {0}}},
                                {Kind::real_to_complex, dense},
                                {Kind::complex_to_real, directed(dense, Kind::complex_to_real)},
                                {Kind::complex, {.shape = {0, length, length}, .axes = {1, 2}}}}}
      .at(static_cast<std::size_t>(number / 100));
}

Cases cooperative() {
  return {.cuda = {{15, 16, 17, 18, 20, 22, 25, 112, 115, 216, 218, 224, 316, 318, 408, 409},
                   {14, 17}}};
}

/// A plan, two inputs, and what separate launches make of them. Alternating the inputs shows any
/// value left over from the run before.
template <class Real>
class StressTrial {
 public:
  using Complex = std::complex<Real>;

  StressTrial(const Device& device, int number)
      : kind_(layout_of(number).kind),
        problem_(problem_of(number, runtime_of(device).limits())),
        plan_(plan_of<Real>(device, problem_, kind_)) {
    plans::Schedule schedule =
        default_schedule(problem_, precision_of<Real>, runtime_of(device).limits(), {}, kind_);
    const auto cooperates = [](const plans::Launch& launch) {
      return launch.join || launch.passes.at(0).tiling.cluster > 1;
    };
    if (runtime_of(device).limits().architecture == 90) {
      EXPECT_TRUE(std::ranges::any_of(schedule.out_of_place.at(0).launches, cooperates))
          << plan_.describe();
    }
    schedule = plans::make_schedule(schedule.problem, {schedule.recipe.passes},
                                    runtime_of(device).limits());
    for (std::uint64_t seed = 0; seed < 2; ++seed) {
      inputs_.emplace_back(device, noise<Real>(size(), seed));
      Buffer<Complex> output(device, size());
      solver_for<Real>(device, schedule)(inputs_.back().data(), output.data());
      clear_padding(expected_.emplace_back(output.to_host()));
    }
  }

  [[nodiscard]] std::size_t size() const { return spectrum().size(); }

  /// Runs take each input out of place, and then each in place.
  void queue(int run, Buffer<Complex>& data, cudaStream_t stream) const {
    const Complex* input = inputs_[static_cast<std::size_t>(run % 2)].data();
    if (run % 4 >= 2) {
      cuda_call(
          cudaMemcpyAsync(data.data(), input, size() * sizeof(Complex), cudaMemcpyDefault, stream));
      input = data.data();
    }
    plan_.execute(input, data.data(), {.stream = stream});
  }

  [[nodiscard]] testing::AssertionResult is_right(int run, const Buffer<Complex>& data,
                                                  Values<Real>& scratch,
                                                  cudaStream_t stream) const {
    scratch.resize(size());
    data.copy_to_host(scratch, stream);
    clear_padding(scratch);
    return same_bits(scratch, expected_[static_cast<std::size_t>(run % 2)]) << " in run " << run;
  }

 private:
  static Problem problem_of(int number, const plans::DeviceLimits& limits) {
    auto [kind, problem] = layout_of(number);
    const std::int64_t bytes = reference::transform_length(problem) * std::int64_t{sizeof(Real)} *
                               (kind == Kind::complex ? 2 : 1);
    const std::int64_t count = 3 * limits.l2_bytes / 2 / bytes;
    std::ranges::replace(
        problem.shape, 0,
        problem.shape.back() == 0 ? count / 32 * 32 : std::max<std::int64_t>(count, 1));
    return padded(problem, kind);
  }

  [[nodiscard]] reference::Layout spectrum() const {
    return reference::Layout::output(problem_,
                                     kind_ == Kind::complex ? kind_ : Kind::real_to_complex);
  }

  /// What follows each row of real output is not defined.
  void clear_padding(Values<Real>& values) const {
    if (kind_ != Kind::complex_to_real) return;
    const auto pitch = static_cast<std::size_t>(spectrum().shape().back());
    for (std::size_t end = pitch; end <= values.size(); end += pitch) values[end - 1] = {};
  }

  Kind kind_;
  Problem problem_;
  detail::UntypedPlan plan_;
  std::vector<Buffer<Complex>> inputs_;
  std::vector<Values<Real>> expected_;
};

/// Runs each trial many times, on a thread and a stream of its own.
template <class Real>
void run_side_by_side(const Device& device, const std::vector<const StressTrial<Real>*>& trials,
                      const auto& make_stream) {
  const int runs = trials.front()->size() > 1 << 24 ? 8 : 32;
  std::vector<std::future<void>> threads;
  threads.reserve(trials.size());
  for (const StressTrial<Real>* trial : trials) {
    threads.push_back(std::async(std::launch::async, [&, trial] {
      const auto stream = make_stream();
      Buffer<std::complex<Real>> data(device, trial->size());
      Values<Real> scratch;
      for (int run = 0; run < runs; ++run) {
        // The unchecked runs keep the GPU busy while the other threads' checked ones run.
        for (int each = 1; each <= 4; ++each) trial->queue(run + each, data, stream.get());
        ASSERT_TRUE(trial->is_right(run, data, scratch, stream.get()));
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

DEVICE_TEST(Stress, OnePlanOnFourStreamsKeepsItsBits, cooperative()) {
  const StressTrial<Real> trial(device(), number());
  run_side_by_side<Real>(device(), {&trial, &trial, &trial, &trial}, [&] { return make_stream(); });
}

// The neighbours are a join and a cluster, whose blocks leave gaps of other sizes.
DEVICE_TEST(Stress, APlanBesideOtherKernelsKeepsItsBits, {.cuda = {{17, 22, 113, 216}}}) {
  const StressTrial<Real> trial(device(), number());
  const StressTrial<Real> first(device(), 21);
  const StressTrial<Real> second(device(), 15);
  run_side_by_side<Real>(device(), {&trial, &first, &second}, [&] { return make_stream(); });
}

DEVICE_TEST(Stress, ReplaysOfAGraphKeepTheirBits, cooperative()) {
  const StressTrial<Real> trial(device(), number());
  const auto stream = make_stream();
  std::vector<Buffer<Complex>> data;
  data.reserve(4);
  for (int run = 0; run < 4; ++run) data.emplace_back(device(), trial.size());

  cuda_call(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  for (int run = 0; run < 4; ++run) trial.queue(run, data[run], stream.get());
  cudaGraph_t graph = nullptr;
  cuda_call(cudaStreamEndCapture(stream.get(), &graph));
  cudaGraphExec_t replay = nullptr;
  cuda_call(cudaGraphInstantiate(&replay, graph));

  Values<Real> scratch;
  for (int round = 0; round < 3; ++round) {
    for (Buffer<Complex>& each : data) {
      cuda_call(cudaMemsetAsync(each.data(), 0xff, each.size() * sizeof(Complex), stream.get()));
    }
    for (int launch = 0; launch < 10; ++launch) cuda_call(cudaGraphLaunch(replay, stream.get()));
    for (int run = 0; run < 4; ++run) {
      EXPECT_TRUE(trial.is_right(run, data[run], scratch, stream.get()));
    }
  }
  cuda_call(cudaGraphExecDestroy(replay));
  cuda_call(cudaGraphDestroy(graph));
}

}  // namespace
}  // namespace stagefft::test

// What one execution of a Pipeline reads, calls and leaves behind.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <thread>

#include "plans/base/text.hpp"
#include "tests/pipelines/pipeline_features.hpp"

#if STAGEFFT_CUDA
#include "tests/cuda/cuda_call.hpp"
#endif

namespace stagefft::test {
namespace {

using enum Scalar;

/// With the library's workspace unless `options` has one. It does not wait.
void execute(const Runnable& runnable, Trial& trial, const ExecuteOptions& options = {}) {
  runnable.execute(trial.input().data(), trial.output().data(), options, &trial.parameters());
}

bool has_bytes(const TypedArray& array, const Snapshot& expected) {
  return array.snapshot().bytes == expected.bytes;
}

// Operands

DEVICE_TEST(PipelineOperands, AreReadAnewByEachExecution, everywhere({.fp32 = {8}})) {
  const PipelineCase pipeline = with<Real>(reshaping(target()), uneven_batch(), kind());
  Trial trial(device(), pipeline);
  const Runnable plan = trial.plan();
  EXPECT_TRUE(trial.run(plan));
  trial.operand(0).fill({}, 100);
  trial.operand(pipeline.steps.size() - 1).fill({}, 101);
  EXPECT_TRUE(trial.run(plan));
}

DEVICE_TEST(PipelineOperands, TapsAreReadOnceFromTheHostOrTheDevice,
            {.cpu = {.fp32 = {6}}, .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {6, 16}}}) {
  for (const bool on_host : {false, true}) {
    const step::Filter filter{.taps = {complex_of(fp32), {9}, {-2}}, .on_host = on_host};
    Trial trial(device(), {.problem = batch(3), .steps = {filter}});
    trial.operand(0).fill({}, 100);
    const Runnable plan = trial.plan();
    trial.operand(0).fill({}, 101);
    execute(plan, trial);
    device().synchronize();
    trial.operand(0).fill({}, 100);
    EXPECT_TRUE(trial.verdict());
  }
}

DEVICE_TEST(PipelineOperands, AreNotNeededForAnEmptyBatch, everywhere(once())) {
  const Operand missing(static_cast<const float*>(nullptr), {64});
  const Pipeline<std::complex<float>, float> plan(
      device(), {.shape = {0, 5, 64}}, {Multiply{missing}, Convolve{missing}, Power{}, Sum{1}});
  EXPECT_EQ(plan.workspace_bytes(), 0U);
  EXPECT_NO_THROW(plan.execute(nullptr, nullptr));
}

// State

/// Expects the same bits in every row of the output but row 1, whatever row 1 of the input holds.
void expect_rows_apart(const Device& device, const PipelineCase& pipeline) {
  const reference::Layout input = pipeline.input_layout();
  const reference::Layout output = pipeline.output_layout();
  const Values<double> values = noise<double>(input.size(), 1);
  Trial trial(device, pipeline);
  const Runnable plan = trial.plan();
  const auto other_rows = [&](double row_one) {
    trial.input().fill(
        [&](std::int64_t at) { return at / input.stride(0) == 1 ? row_one : values[at]; }, 0);
    execute(plan, trial);
    Snapshot result = trial.output().snapshot();
    const std::int64_t row = output.stride(0) * reference::size_of(pipeline.out);
    std::fill_n(result.bytes.begin() + result.origin + row, row, std::byte{});
    return result.bytes;
  };
  const std::vector<std::byte> expected = other_rows(1);
  EXPECT_TRUE(trial.verdict());
  for (const double value : {std::nan(""), HUGE_VAL, 1e30}) {
    EXPECT_TRUE(other_rows(value) == expected) << value << " in " << pipeline;
  }
}

DEVICE_TEST(PipelineRows, DoNotAffectEachOther,
            {.cpu = short_and_long(), .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {6, 16}}}) {
  for (const Kind data : {Kind::complex, Kind::real_to_complex}) {
    expect_rows_apart(device(), with<Real>({.filter = Taps::shared}, batch(3), data));
  }
  PipelineCase summed = with<Real>({.power = true}, {.shape = {3, 5, length()}}, kind());
  summed.steps.emplace_back(Sum{1});
  expect_rows_apart(device(), summed);
}

// Each run finds the leftovers of one on other data.
DEVICE_TEST(PipelineSums, GiveTheSameBitsEveryTime,
            {.cpu = {.fp32 = {6, 16}}, .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {6, 17}}}) {
  const std::int64_t terms = (target() == Target::cuda ? 1 << 23 : 1 << 17) / length();
  PipelineCase pipeline = with<Real>({.power = true}, {.shape = {1, terms + 1, length()}}, kind());
  pipeline.steps.emplace_back(Sum{1});
  Trial trial(device(), pipeline);
  ++pipeline.seed;
  Trial other(device(), pipeline);
  const Runnable plan = trial.plan();
  ASSERT_TRUE(trial.run(plan));
  const Snapshot first = trial.output().snapshot();

  Buffer<std::byte> workspace(device(), plan.workspace_bytes);
  const ExecuteOptions dirty{.workspace = {workspace.data(), workspace.size()}};
  for (int run = 0; run < (target() == Target::cuda ? 500 : 4); ++run) {
    const ExecuteOptions options = run % 4 == 3 ? ExecuteOptions{} : dirty;
    trial.output().restore();
    execute(plan, other, options);
    execute(plan, trial, options);
    ASSERT_TRUE(has_bytes(trial.output(), first)) << "run " << run;
  }
}

DEVICE_TEST(PipelineThreads, ShareOnePlan, {.cpu = {.fp32 = {8, 15}}, .cuda = {.fp32 = {14, 17}}}) {
  PipelineCase pipeline = with<Real>(integrating(target()), uneven_batch(), kind());
  Trial owner(device(), pipeline);
  const Runnable plan = owner.plan();
  std::vector<Trial> trials;
  std::vector<Snapshot> serial;
  for (; pipeline.seed <= 8; ++pipeline.seed) {
    Trial& trial = trials.emplace_back(device(), pipeline);
    execute(plan, trial);
    serial.push_back(trial.output().snapshot());
    trial.output().restore();
  }
  {
    std::vector<std::jthread> threads;
    threads.reserve(trials.size());
    for (Trial& trial : trials) {
      threads.emplace_back([&, stream = make_stream()] {
        for (int run = 0; run < 10; ++run) execute(plan, trial, {.stream = stream.get()});
      });
    }
  }
  device().synchronize();
  for (std::size_t each = 0; each < trials.size(); ++each) {
    EXPECT_TRUE(has_bytes(trials[each].output(), serial[each])) << "thread " << each;
  }
}

DEVICE_TEST(PipelineWorkspace, StopsGrowingWithTheBatch,
            {.cpu = {.fp32 = {10, 20}}, .emulated = {.fp32 = {10, 20}}}) {
  const std::vector<float> taps(3, 1);
  const std::int64_t gibibyte = (1 << 27) / length();
  const Sizes half{length() / 2};
  for (const std::vector<Operation>& operations :
       std::vector<std::vector<Operation>>{{Pad{half}, Fft{}, Crop{half}, Power{}},
                                           {Convolve{taps}, Power{}},
                                           {Fft{}, Power{}, Sum{0}},
                                           {Fft{}, Power{}, Sum{1}}}) {
    const auto bytes = [&](std::int64_t count) {
      return Pipeline<stagefft::Complex<Half>, float>(device(), {.shape = {count, 3, length()}},
                                                      operations)
          .workspace_bytes();
    };
    EXPECT_EQ(bytes(1024 * gibibyte), bytes(4096 * gibibyte));
    EXPECT_LE(bytes(1024 * gibibyte), 256U << 20);
  }
}

// Functions

/// A Function that counts its calls for each element of rows of this length, and changes nothing.
/// The count before the first element's is for calls with a wrong index.
Function counting(bool complex, const Sizes& shape) {
  const char* const type = complex ? "float2" : "float";
  return {text(type, " apply(", type, " value, long long batch, long long index, int* calls) {\n",
               "  const bool valid = 0 <= batch && batch < ", shape[0],
               " && 0 <= index && index < ", shape[1], ";\n  ++calls[valid ? 1 + batch * ",
               shape[1], " + index : 0];\n  return value;\n}\n")};
}

DEVICE_TEST(Functions, SeeEachOutputOnce,
            of_kind(Kind::real_to_complex, {.emulated = {.fp32 = {6}}}),
            every_kind({.cuda = {.fp32 = {6, 17}}})) {
  // A whole half spectrum has the bins that are their own mirror images.
  const Features features{.crop = kind() != Kind::real_to_complex};
  const PipelineCase pipeline = with<Real>(features, batch(3), kind());
  const reference::Layout output = pipeline.output_layout();
  Buffer<int> calls(device(), std::vector<int>(1 + output.size()));
  const Factory counted = [&](detail::Signature signature, const Problem& problem,
                              std::vector<Operation> operations) {
    operations.emplace_back(counting(pipeline.out.complex, output.shape()));
    signature.parameter_bytes = sizeof(int*);
    Runnable plan = library_factory(device())(signature, problem, operations);
    plan.execute = [run = plan.execute, counts = calls.data()](
                       const void* in, void* out, const ExecuteOptions& options, const void*) {
      run(in, out, options, static_cast<const void*>(&counts));
    };
    return plan;
  };
  EXPECT_TRUE(matches_unfused(device(), pipeline, counted));
  const std::vector<int> counts = calls.to_host();
  EXPECT_EQ(counts[0], 0);
  EXPECT_EQ(std::ranges::count(counts, 1), std::ssize(counts) - 1);
}

DEVICE_TEST(Functions, TakeParametersByValueAtEachExecution, {.emulated = once(), .cuda = once()}) {
  struct Levels {
    std::array<float, max_parameter_bytes / sizeof(float)> of_row;
  };
  const Function decibels{R"(
    struct Levels { float of_row[256]; };
    __device__ float apply(float power, long long batch, long long, Levels levels) {
      return 10 * log10f(power) + levels.of_row[batch];
    })"};
  const Pipeline<std::complex<float>, float, Levels> plan(device(), {.shape = {256, 16}},
                                                          {Pad{{1}}, Fft{}, Power{}, decibels});
  const Buffer<std::complex<float>> in(device(), std::vector(256, std::complex<float>(6, 8)));
  Buffer<float> out(device(), 3 * 4096);
  Levels levels{};
  for (std::size_t run = 0; run < 3; ++run) {
    std::iota(levels.of_row.begin(), levels.of_row.end(), static_cast<float>(256 * run));
    plan.execute(in.data(), out.data() + (4096 * run), levels);
    levels.of_row.fill(NAN);
  }
  const std::vector<float> output = out.to_host();
  for (std::size_t at = 0; at < output.size(); ++at) {
    const std::size_t row = at / 16;
    ASSERT_FLOAT_EQ(output[at], static_cast<float>(20 + row)) << "element " << at;
  }
}

DEVICE_TEST(Functions, CountBatchesBeyondTheGridLimit, {.cuda = {.fp32 = {1}}}) {
  const Features features{.load_function = true, .modulate = true, .store_function = true};
  EXPECT_TRUE(matches_unfused(
      device(), with<Real>(features, {.shape = {65537, 3, length(), 2}, .axes = {2}}, kind())));
}

#if STAGEFFT_CUDA
// The graph keeps the parameters that it was captured with, and reads its operands at each replay.
DEVICE_TEST(CudaGraphs, CaptureAPipelinesFirstRun, {.cuda = {.fp32 = {14, 15}}}) {
  for (const Features& features :
       {filtered(reshaping(target()), Taps::per_channel, true), integrating(target())}) {
    Trial trial(device(), with<Real>(features, uneven_batch(), kind()));
    const Runnable plan = trial.plan();
    const auto stream = make_stream();
    FunctionParameters passed = trial.parameters();
    cuda_call(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(plan.execute(trial.input().data(), trial.output().data(),
                                 {.stream = stream.get()}, &passed));
    cudaGraph_t graph = nullptr;
    cuda_call(cudaStreamEndCapture(stream.get(), &graph));
    const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
    passed = {};
    cudaGraphExec_t replay = nullptr;
    cuda_call(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    const std::shared_ptr<CUgraphExec_st> replay_owner(replay, cudaGraphExecDestroy);

    for (std::uint64_t seed = 100; seed < 106; seed += 2) {
      trial.input().fill({}, seed);
      trial.operand(0).fill({}, seed + 1);
      trial.output().restore();
      cuda_call(cudaGraphLaunch(replay, stream.get()));
      device().synchronize();
      EXPECT_TRUE(trial.verdict());
    }
  }
}
#endif

}  // namespace
}  // namespace stagefft::test

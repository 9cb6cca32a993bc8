// StreamingPipeline. The cases for the CPU run on a PosingGpu, since the CPU itself needs no
// chunks.

#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <span>

#include "plans/problem/validate.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"
#include "tests/support/posing_gpu.hpp"

namespace stagefft::test {
namespace {

Device streaming_device(const Device& device) {
  return device.is_cpu() ? Device(std::make_shared<const PosingGpu>()) : device;
}

/// A Trial has its arrays on its device, so this runs on copies of them in the host's memory.
Factory streaming_factory(const Device& device, std::int64_t chunk_bytes) {
  return [=](const detail::Signature& signature, const Problem& problem,
             const std::vector<Operation>& operations) {
    const detail::UntypedPlan plan(streaming_device(device), signature, problem, operations, {},
                                   chunk_bytes);
    const plans::Transform transform = plans::validate(problem, signature, operations);
    return Runnable{
        [=](const void* in, void* out, const ExecuteOptions& options, const void* parameters) {
          plans::Extent input = transform.extent(plans::Side::in);
          plans::Extent output = transform.extent(plans::Side::out);
          if (in == out)
            input = output = {std::min(input.begin, output.begin), std::max(input.end, output.end)};
          const auto on_host = [&](const void* array, plans::Extent extent) {
            std::vector<std::byte> bytes(extent.end - extent.begin);
            if (bytes.empty()) return bytes;
            device.backend().copy(bytes.data(), static_cast<const std::byte*>(array) + extent.begin,
                                  bytes.size(), nullptr, Destination::unused);
            return bytes;
          };
          const std::vector<std::byte> source = on_host(in, input);
          std::vector<std::byte> target = on_host(out, output);
          plan.execute((in == out ? target : source).data() - input.begin,
                       target.data() - output.begin, options, parameters);
          if (target.empty()) return;
          device.backend().copy(static_cast<std::byte*>(out) + output.begin, target.data(),
                                target.size(), nullptr, Destination::in_use);
        }};
  };
}

DEVICE_TEST(Streaming, MatchesAtRandom,
            {.cpu = {.fp32 = range(0, 7), .fp64 = {8, 9}},
             .emulated = {.fp32 = {0, 1}},
             .cuda = {.fp32 = range(0, 19), .fp64 = range(20, 23)}}) {
  const int count = target() == Target::cpu ? 100 : 1;
  const PipelineLimits limits{.problem = {8, 2, 3, 1 << 13, true, true},
                              .fp64 = std::same_as<Real, double>,
                              .functions = target() != Target::cpu};
  for (int seed = number() * count; seed < (number() + 1) * count; ++seed) {
    EXPECT_TRUE(matches_unfused(device(), random_pipeline(seed, limits),
                                streaming_factory(device(), 50 << seed % 9)));
  }
}

// The number is the samples in a chunk.
DEVICE_TEST(Streaming, CutsOneSignalBetweenItsFrames,
            {.cpu = {.fp32 = {1, 40, 41, 100, 333}}, .cuda = {.fp32 = {41, 333}}}) {
  constexpr ElementType real = real_of(Scalar::fp32);
  const step::Multiply gains{{real, {150, 1}}};
  for (const Edges edges : {Edges::zeros, Edges::reflect}) {
    for (const std::int64_t first : {0, -8, -301}) {
      const Frames frames{.axis = 0, .hop = 7, .length = 700, .first = first, .edges = edges};
      for (const std::vector<Step>& steps : {std::vector<Step>{frames, gains, Fft{}, Power{}},
                                             {frames, gains, Fft{}, Power{}, Sum{0}, Log{1e-3}}}) {
        EXPECT_TRUE(matches_unfused(device(), {real, real, {.shape = {150, 16}}, steps},
                                    streaming_factory(device(), 4 * number())));
      }
    }
  }
}

// The number is the samples in a chunk.
DEVICE_TEST(Streaming, CutsAnOverlapAddBetweenItsHops,
            {.cpu = {.fp32 = {1, 100, 333}}, .cuda = {.fp32 = {333}}}) {
  constexpr ElementType real = real_of(Scalar::fp32);
  const step::Multiply gains{{real, {90, 1}}};
  for (const auto& [first, length] : {std::pair{0, 639}, {-8, 600}, {301, 1500}, {-400, 99}}) {
    const OverlapAdd overlap{.axis = 0, .hop = 7, .length = length, .first = first};
    const step::Multiply envelope{{real, {length}}};
    const Frames frames{.axis = 0, .hop = 5, .length = 450, .first = -8, .edges = Edges::reflect};
    for (const PipelineCase& pipeline :
         {PipelineCase{{},
                       real,
                       {.shape = {90, 16}, .direction = Direction::inverse},
                       {Fft{}, gains, overlap, envelope}},
          {real, real, {.shape = {90, 16}}, {frames, gains, Dct{2}, overlap}}}) {
      EXPECT_TRUE(matches_unfused(device(), pipeline, streaming_factory(device(), 4 * number())));
    }
  }
}

DEVICE_TEST(Streaming, AddsUpALongSumBeforeItTransforms, everywhere(once())) {
  constexpr ElementType real = real_of(Scalar::fp32);
  const step::Multiply weights{{real, {300, 1}}};
  const Frames frames{.axis = 1, .hop = 9, .length = 2700, .first = -3};
  for (const PipelineCase& pipeline :
       {PipelineCase{
            complex_of(Scalar::int8), {}, {.shape = {3, 300, 16}}, {weights, Sum{1}, Fft{}}},
        {real,
         real,
         {.shape = {3, 300, 16}},
         {frames, Power{}, Sum{1}, Pad{{12}}, Fft{}, Power{}, Sum{0}}}}) {
    EXPECT_TRUE(matches_unfused(device(), pipeline, streaming_factory(device(), 1000)));
    if (target() == Target::emulated) return;  // the second takes many kernels
  }
}

DEVICE_TEST(Streaming, SumsAPolyphaseSpectrometerAcrossChunks, everywhere(once())) {
  const step::Multiply weights{{real_of(Scalar::fp32), {4, 32}}};
  EXPECT_TRUE(matches_unfused(device(),
                              {complex_of(Scalar::int8),
                               real_of(Scalar::fp32),
                               {.shape = {200, 4, 32}, .in_strides = {32, 32, 1}},
                               {weights, Sum{1}, Fft{}, Power{}, Sum{0}}},
                              streaming_factory(device(), 1 << 14)));
}

DEVICE_TEST(Streaming, TakesAFileThatIsMappedToMemory, {.cpu = once(), .cuda = once()}) {
  const Problem rows{.shape = {300, 100}};
  const Values<float> input = noise<float>(30000, 1);
  const std::size_t bytes = std::span(input).size_bytes();
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  ASSERT_EQ(std::fwrite(input.data(), 1, bytes, file.get()), bytes);
  ASSERT_EQ(std::fflush(file.get()), 0);
  void* const mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  ASSERT_NE(mapped, MAP_FAILED);

  const StreamingPipeline<std::complex<float>> plan(streaming_device(device()), rows, {Fft{}}, {},
                                                    9000);
  EXPECT_THAT(plan.describe(), testing::HasSubstr("from the host in 28 chunks"));
  Values<float> output(input.size());
  plan.execute(static_cast<const std::complex<float>*>(mapped), output);
  EXPECT_TRUE(is_transform_of(output, input, rows));
  munmap(mapped, bytes);
}

DEVICE_TEST(Streaming, UsesPinnedArraysAsTheyAre, {.cpu = once(), .cuda = once()}) {
  const Device gpu = streaming_device(device());
  const Problem rows{.shape = {300, 100}};
  const Values<float> input = noise<float>(30000, 1);
  const auto pinned = gpu.backend().allocate_pinned(std::span(input).size_bytes());
  EXPECT_EQ(gpu.backend().place_of(pinned->address()), Place::pinned);
  const std::span data(static_cast<std::complex<float>*>(pinned->address()), input.size());
  std::ranges::copy(input, data.begin());
  StreamingPipeline<std::complex<float>>(gpu, rows, {Fft{}}, {}, 9000).execute(data, data);
  EXPECT_TRUE(is_transform_of(Values<float>(data.begin(), data.end()), input, rows));
}

// The last chunk is one transform, and only its plan refuses.
TEST(StreamingRefusal, OfTheLastChunkComesBeforeAnyIsWritten) {
  using Single = std::complex<float>;
  struct Case {
    Problem problem;
    Operation operation;
    /// Between the last chunk's count of lines and the others'.
    std::int64_t smallest_batch;
  };
  const std::vector<Single> taps(5, 1);
  const std::vector<Case> cases = {
      {{.shape = {5, 256}}, Fft{}, 2},
      {{.shape = {5, 1009}}, Fft{}, 2},                      // as a convolution
      {{.shape = {5, 67, 67}, .axes = {1, 2}}, Fft{}, 100},  // in two parts
      {{.shape = {5, 1 << 17}}, Convolve{taps}, 800}};       // in overlap-save blocks
  for (const auto& [problem, operation, smallest_batch] : cases) {
    const auto gpu = std::make_shared<const PosingGpu>();
    const std::int64_t points =
        std::reduce(problem.shape.begin(), problem.shape.end(), std::int64_t{1}, std::multiplies{});
    const StreamingPipeline<Single> plan(Device(gpu), problem, {operation}, {},
                                         2 * points / 5 * std::int64_t{sizeof(Single)});
    SCOPED_TRACE(plan.describe());
    std::vector<Single> data(static_cast<std::size_t>(points), 1);
    gpu->smallest_batch = smallest_batch;
    EXPECT_TRUE(refuses([&] { plan.execute(data, data); }, {"too small"}));
    EXPECT_THAT(data, testing::Each(Single(1)));
  }
}

DEVICE_TEST(Streaming, RefusesTheDevicesMemoryAndBadChunks, {.cpu = once(), .cuda = once()}) {
  using Single = std::complex<float>;
  const Device gpu = streaming_device(device());
  const StreamingPipeline<Single> plan(gpu, {.shape = {8, 16}});
  Buffer<Single> on_gpu(gpu, 128);
  std::vector<Single> host(128, 1);
  EXPECT_TRUE(refuses([&] { plan.execute(on_gpu, host); }, {"in (", "a GPU's memory"}));
  EXPECT_TRUE(refuses([&] { plan.execute(host, on_gpu); }, {"out (", "a GPU's memory"}));
  EXPECT_TRUE(refuses([&] { plan.execute(host, std::span(host).first(9)); }, {"out has 9"}));
  EXPECT_THAT(host, testing::Each(Single(1)));
  EXPECT_TRUE(refuses([&] { StreamingPipeline<Single>(gpu, {.shape = {8}}, {Fft{}}, {}, 0); },
                      {"chunk_bytes is 0"}));
}

TEST(StreamingMemory, DoesNotGrowWithTheBatch) {
  const auto gpu = std::make_shared<const PosingGpu>();
  const auto bytes_for = [&](std::int64_t count) {
    const Frames frames{0, 256, count * 256, -512, Edges::reflect};
    std::vector<std::size_t> bytes;
    for (const std::vector<Operation>& operations : {std::vector<Operation>{frames, Fft{}, Power{}},
                                                     {frames, Fft{}, Power{}, Sum{0}},
                                                     {Sum{0}, Fft{}, Power{}},
                                                     {Dct{2}, OverlapAdd{0, 256, count * 256}}}) {
      const StreamingPipeline<float> plan(Device(gpu), {.shape = {count, 1024}}, operations, {},
                                          1 << 20);
      bytes.push_back(gpu->device_bytes);
    }
    return bytes;
  };
  EXPECT_EQ(bytes_for(1 << 14), bytes_for(1 << 22));
  EXPECT_THAT(bytes_for(1 << 22), testing::Each(testing::Le(8U << 20)));
}

TEST(StreamingMemory, IsLeftAloneAfterAFailure) {
  const auto gpu = std::make_shared<const PosingGpu>();
  const StreamingPipeline<std::complex<float>> plan(Device(gpu), {.shape = {64, 16}}, {Fft{}}, {},
                                                    128);
  const auto pinned = gpu->allocate_pinned(8 << 10);
  const std::span data(static_cast<std::complex<float>*>(pinned->address()), 1024);
  std::ranges::fill(data, 1);
  gpu->launches_left = 9;
  EXPECT_TRUE(refuses([&] { plan.execute(data, data); }, {"cannot launch"}));
  std::ranges::fill(data, 2);
  gpu->synchronize();
  EXPECT_THAT(data, testing::Each(std::complex<float>(2)));
}

}  // namespace
}  // namespace stagefft::test

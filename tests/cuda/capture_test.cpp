// The library's calls beside, and inside, the capture of a graph.

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "reference/norms.hpp"
#include "tests/cuda/scenes.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

using Complex32 = std::complex<float>;

/// Makes, uses and destroys each kind of object, all on the default stream.
void use_everything(const Device& device, std::int64_t length) {
  Values<float> values = noise<float>(static_cast<std::size_t>(length), 1);
  Buffer<Complex32> data(device, values);
  const std::vector<float> delay{0, 1};
  const Buffer<float> delay_on_gpu(device, delay);
  const auto stream = stream_with(cudaStreamNonBlocking);
  for (const Operand& taps : {Operand(delay), Operand(delay_on_gpu)}) {
    Pipeline<Complex32>(device, {.shape = {length}}, {Convolve{taps}})
        .execute(data.data(), data.data(), {.stream = stream.get()});
  }
  std::ranges::rotate(values, values.end() - 2);
  EXPECT_LE(reference::relative_error(data.to_host(stream.get()), values), 1e-6);
  data.copy_from_host(values);
  EXPECT_EQ(data.to_host(), values);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

// The number is the captured stream's flags. A blocking one bars any use of the default stream.
DEVICE_TEST(CudaCaptures, SurviveAnotherThreadsCalls,
            {.cuda = {.fp32 = {cudaStreamDefault, cudaStreamNonBlocking}}}) {
  const auto stream = stream_with(static_cast<unsigned>(number()));
  for (const std::int64_t length : {256, 1 << 17}) {
    capture(stream.get(), [&] {
      std::async(std::launch::async, [&] { use_everything(Device::cuda(), length); }).get();
    });
  }
}

DEVICE_TEST(CudaCaptures, SurviveTheirOwnThreadsCalls,
            {.cuda = {.fp32 = {cudaStreamDefault, cudaStreamNonBlocking}}}) {
  capture(stream_with(static_cast<unsigned>(number())).get(),
          [&] { use_everything(device(), 256); });
}

DEVICE_TEST(CudaCaptures, SurviveMeasuring, {.cuda = once()}) {
  capture(stream_with(cudaStreamDefault).get(), [&] {
    const Plan<Complex> plan(device(), {.shape = {1000, 4}}, {.effort = Effort::measure});
  });
}

DEVICE_TEST(CudaCaptures, MayBeginWhileAnotherThreadMakesObjects, {.cuda = once()}) {
  const std::vector<float> taps{0, 1};
  auto maker = std::async(std::launch::async, [&] {
    for (int round = 0; round < 300; ++round) {
      const Buffer<float> buffer(device(), taps);
      const Pipeline<Complex> pipeline(device(), {.shape = {256}}, {Convolve{taps}});
    }
  });
  const auto stream = stream_with(cudaStreamDefault);
  while (maker.wait_for(std::chrono::microseconds(20)) != std::future_status::ready) {
    capture(stream.get(), [] { std::this_thread::sleep_for(std::chrono::microseconds(20)); });
  }
  EXPECT_NO_THROW(maker.get());
}

DEVICE_TEST(CudaCaptures, LeaveTheDefaultStreamWaitingForBlockingOnes, {.cuda = once()}) {
  const std::vector<int> zeros(1000);
  Buffer<int> buffer(device(), zeros);
  const auto writer = stream_with(cudaStreamDefault);
  const auto dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(300)); };
  cuda_call(cudaLaunchHostFunc(writer.get(), dawdle, nullptr));
  cuda_call(cudaMemsetAsync(buffer.data(), 0xff, sizeof(int) * zeros.size(), writer.get()));
  capture(stream_with(cudaStreamDefault).get(),
          [&] { EXPECT_THAT(buffer.to_host(), testing::Each(-1)); });
}

DEVICE_TEST(CudaCaptures, RefuseACopyOnTheirStreamAndGoOn, {.cuda = once()}) {
  const Buffer<int> buffer(device(), 10);
  const auto stream = make_stream();
  capture(stream.get(), [&] {
    EXPECT_TRUE(refuses([&] { std::ignore = buffer.to_host(stream.get()); }, {"being captured"}));
  });
}

// One graph allocates the input, the workspace and a factor, and it or a later one uses them.
DEVICE_TEST(CudaGraphs, MayAllocateThePlansArrays, {.cuda = {.fp32 = {8, 17}}}) {
  const Problem problem{.shape = {3, length()}};
  const Values<Real> input = noise<Real>(static_cast<std::size_t>(3 * length()), 1);
  const std::size_t bytes = input.size() * sizeof(Complex);
  const Buffer<Complex> source(device(), input);
  const Buffer<Real> one(device(), std::vector<Real>{1});
  const auto stream = make_stream();
  const auto allocate_copy = [&](const void* from, std::size_t size) {
    void* memory = nullptr;
    cuda_call(cudaMallocAsync(&memory, size, stream.get()));
    cuda_call(cudaMemcpyAsync(memory, from, size, cudaMemcpyDeviceToDevice, stream.get()));
    return memory;
  };

  Complex* data = nullptr;
  Real* factor = nullptr;
  Buffer<Complex> same_graph(device(), input.size());
  Buffer<Complex> later_graph(device(), input.size());
  std::optional<Pipeline<Complex>> pipeline;
  const auto first = capture(stream.get(), [&] {
    data = static_cast<Complex*>(allocate_copy(source.data(), bytes));
    factor = static_cast<Real*>(allocate_copy(one.data(), sizeof(Real)));
    pipeline.emplace(device(), problem, std::vector<Operation>{Multiply{{factor, {1}}}, Fft{}});
    void* workspace = nullptr;
    const std::size_t room = pipeline->workspace_bytes() + 1;
    cuda_call(cudaMallocAsync(&workspace, room, stream.get()));
    pipeline->execute(data, same_graph.data(),
                      {stream.get(), {static_cast<std::byte*>(workspace), room}});
    cuda_call(cudaFreeAsync(workspace, stream.get()));
  });
  const auto second = capture(stream.get(), [&] {
    if (pipeline) pipeline->execute(data, later_graph.data(), {.stream = stream.get()});
  });
  const std::array instances = {instantiate(first), instantiate(second)};
  for (const auto& instance : instances) cuda_call(cudaGraphLaunch(instance.get(), stream.get()));
  EXPECT_TRUE(is_transform_of(same_graph.to_host(stream.get()), input, problem));
  EXPECT_TRUE(is_transform_of(later_graph.to_host(stream.get()), input, problem));
  cuda_call(cudaFree(data));
  cuda_call(cudaFree(factor));
}

DEVICE_TEST(CudaGraphs, StillRefusePageableMemory, {.cuda = once()}) {
  const Plan<Complex> plan(device(), {.shape = {256}});
  Values<Real> host(256);
  const auto stream = make_stream();
  capture(stream.get(), [&] {
    EXPECT_TRUE(refuses([&] { plan.execute(host.data(), host.data(), {.stream = stream.get()}); },
                        {"pageable"}));
  });
}

DEVICE_TEST(CudaMemory, MustNotHaveBeenFreed, {.cuda = once()}) {
  Buffer<Complex> data(device(), 256);
  std::optional<Buffer<Complex>> window(std::in_place, device(), 1 << 20);
  Complex* const freed = window->data();
  const Pipeline<Complex> pipeline(device(), {.shape = {256}}, {Multiply{{freed, {256}}}, Fft{}});
  window.reset();
  EXPECT_TRUE(refuses([&] { pipeline.execute(freed, data.data()); }, {": in ", "freed"}));
  EXPECT_TRUE(refuses([&] { pipeline.execute(data.data(), data.data()); }, {"Multiply", "freed"}));
}

}  // namespace
}  // namespace stagefft::test

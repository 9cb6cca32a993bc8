// Buffers, vectors and spans, where a pointer would also do.

#include <span>

#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

template <class Argument>
constexpr bool is_input = std::convertible_to<Argument, Pointer<const float>>;
template <class Argument>
constexpr bool is_output = std::convertible_to<Argument, Pointer<float>>;

static_assert(is_input<const Buffer<float>&> && is_input<std::span<const float>>);
static_assert(is_output<Buffer<float>&> && is_output<std::vector<float>&> &&
              is_output<std::span<float>> && is_output<const std::span<float, 4>&>);
static_assert(!is_output<const Buffer<float>&> && !is_output<std::span<const float>>);
static_assert(!is_input<Buffer<double>&> && !is_input<Buffer<std::complex<float>>&>);
static_assert(!is_input<Buffer<float>>, "a GPU would read it after it has gone");

DEVICE_TEST(ShortArrays, AreRefused, everywhere(once())) {
  const Plan<Real, Complex> plan(device(), {.shape = {4, 256}});
  const Buffer<Real> in(device(), std::vector<Real>(4 * 256, 1));
  const Values<Real> before(4 * 128, 7);
  Buffer<Complex> without_nyquist(device(), before);
  EXPECT_TRUE(
      refuses([&] { plan.execute(in, without_nyquist); }, {"out has 512 elements", "needs 516"}));
  EXPECT_EQ(without_nyquist.to_host(), before);

  Buffer<Complex> out(device(), 4 * 129);
  EXPECT_TRUE(refuses([&] { plan.execute(std::span(in.data(), 1023), out); },
                      {"in has 1023 elements", "needs 1024"}));
  EXPECT_TRUE(refuses([&] { plan.execute(std::span<Real>(), out); }, {"in has 0 elements"}));
  plan.execute(in, out);
  EXPECT_EQ(out.to_host().at(3 * 129), Complex(256));
}

TEST(WholeArrays, NeedWhatTheStridesAndOperationsReach) {
  std::vector<float> in(100 + 40);
  std::vector<float> out(9);
  const Pipeline<float> welch(Device::cpu(), {.shape = {3, 64}, .in_strides = {50, 1}},
                              {Pad{{40}}, Fft{}, Crop{{9}}, Power{}, Sum{0}});
  EXPECT_NO_THROW(welch.execute(in, out));
  EXPECT_TRUE(refuses([&] { welch.execute(std::span(in).first(139), out); }, {"needs 140"}));
  EXPECT_TRUE(refuses([&] { welch.execute(in, std::span(out).first(8)); }, {"needs 9"}));

  Values<float> data(64);
  const Plan<std::complex<float>> reversed(Device::cpu(), {.shape = {64}, .in_strides = {-1}});
  EXPECT_TRUE(refuses([&] { reversed.execute(data, data); }, {"63 elements before", "a pointer"}));
}

TEST(WholeArrays, OnAGpuAreRefusedByACpuPlan) {
  Buffer<float> on_gpu(emulator::device(), 64);
  const std::vector<float> taps{1};
  const Problem row{.shape = {64}};
  EXPECT_TRUE(refuses(
      [&] { Pipeline<float>(Device::cpu(), row, {Convolve{taps}}).execute(on_gpu, on_gpu); },
      {"in is a Buffer on a GPU"}));
  EXPECT_TRUE(refuses([&] { Pipeline<float>(Device::cpu(), row, {Convolve{on_gpu}}); },
                      {"operations[0] (Convolve) is a Buffer on a GPU"}));
}

TEST(WholeArrays, ThatAreTapsAreNotKept) {
  std::optional<Buffer<float>> taps(std::in_place, Device::cpu(), std::vector<float>{1});
  const std::weak_ptr memory = Operand(*taps).memory;
  const Pipeline<float> pipeline(Device::cpu(), {.shape = {64}}, {Convolve{*taps}});
  taps.reset();
  EXPECT_TRUE(memory.expired());
}

}  // namespace
}  // namespace stagefft::test

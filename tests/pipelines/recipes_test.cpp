// The code of docs/recipes.md, against plain loops.

#include <array>
#include <cmath>
#include <numbers>

#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {
namespace recipes {

namespace sf = stagefft;
using C = std::complex<float>;

#include "recipes.inc"

using Wide = std::complex<double>;

Cases on_real_devices() { return {.cpu = once(), .cuda = once()}; }

/// exp(-2πi·turns / period)
Wide root(std::int64_t turns, std::int64_t period) {
  return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(turns % period) /
                             static_cast<double>(period));
}

/// Σ term(each), for each from 0 to count - 1.
Wide sum_of(std::int64_t count, const auto& term) {
  Wide sum;
  for (std::int64_t each = 0; each < count; ++each) sum += Wide(term(each));
  return sum;
}

template <class Type>
std::vector<Type> tabulate(std::int64_t count, const auto& value) {
  std::vector<Type> values;
  values.reserve(count);
  for (std::int64_t each = 0; each < count; ++each)
    values.push_back(static_cast<Type>(value(each)));
  return values;
}

std::vector<float> real_noise(std::int64_t count) {
  const Values<float> values = noise<float>(count, 1);
  return tabulate<float>(count, [&](std::int64_t each) { return values[each].real(); });
}

/// Whether the pipeline's output has `count` elements, of which each is `expected(index)`.
template <class In, class Out>
testing::AssertionResult gives(const Device& device, const Pipeline<In, Out>& pipeline,
                               const std::vector<In>& input, std::int64_t count,
                               const auto& expected) {
  const Buffer<In> in(device, input);
  Buffer<Out> out(device, count);
  pipeline.execute(in, out);
  const double error = reference::relative_error(out.to_host(), tabulate<Wide>(count, expected));
  return error < 1e-6 ? testing::AssertionSuccess()
                      : testing::AssertionFailure() << "the error is " << error;
}

/// Bin k of a centred frame of one reflected clip.
Wide stft_bin(std::span<const float> clip, const std::vector<float>& window, std::int64_t centre,
              std::int64_t k) {
  const std::int64_t last = std::ssize(clip) - 1;
  const std::int64_t n = std::ssize(window);
  return sum_of(n, [&](std::int64_t each) {
    return root(each * k, n) * double{window[each]} *
           double{clip[last - std::abs(last - std::abs(centre + each - (n / 2)))]};
  });
}

DEVICE_TEST(Recipes, WhispersStft, on_real_devices()) {
  const std::vector<float> clips = real_noise(2L * 1600);
  const std::vector<float> window = hann(400);
  EXPECT_TRUE(gives(device(), whisper_stft(device(), 2, 1600), clips, 2L * 10 * 201,
                    [&](std::int64_t each) {
                      return std::norm(stft_bin(std::span(clips).subspan(each / 2010 * 1600, 1600),
                                                window, each / 201 % 10 * 160, each % 201));
                    }));
}

DEVICE_TEST(Recipes, InverseStft, on_real_devices()) {
  const std::vector<float> clip = real_noise(1279);
  const std::vector<float> window = hann(1024);
  const auto spectra = tabulate<C>(5L * 513, [&](std::int64_t each) {
    return stft_bin(clip, window, each / 513 * 256, each % 513);
  });
  EXPECT_TRUE(gives(device(), inverse_stft(device(), 1, 1279, window, 256), spectra, 1279,
                    [&](std::int64_t each) { return clip[each]; }));

  // Frames that do not overlap leave out the sample under the window's zero.
  const Buffer<C> in(device(), spectra);
  Buffer<float> out(device(), 1279);
  inverse_stft(device(), 1, 1279, window, 1024).execute(in, out);
  EXPECT_EQ(out.to_host()[512], 0);
}

DEVICE_TEST(Recipes, PolyphaseSpectrometer, on_real_devices()) {
  using Sample = stagefft::Complex<std::int8_t>;
  const std::vector<float> weights = real_noise(4L * 32);
  const Values<float> values = noise<float>(12UL * 32, 2);
  const auto samples = tabulate<Sample>(12L * 32, [&](std::int64_t each) {
    return Sample{static_cast<std::int8_t>(100 * values[each].real()),
                  static_cast<std::int8_t>(100 * values[each].imag())};
  });
  EXPECT_TRUE(gives(device(), spectrometer(device(), {device(), weights}, 9, 4, 32), samples, 32,
                    [&](std::int64_t k) {
                      return sum_of(9, [&](std::int64_t spectrum) {
                        return std::norm(sum_of(4L * 32, [&](std::int64_t n) {
                          const Sample sample = samples[(32 * spectrum) + n];
                          return Wide(sample.x, sample.y) * double{weights[n]} * root(n * k, 32);
                        }));
                      });
                    }));
}

DEVICE_TEST(Recipes, LongFirFilter, on_real_devices()) {
  const std::vector<float> signal = real_noise(100001);
  const std::vector<float> taps = hann(33);
  EXPECT_TRUE(
      gives(device(), fir_filter(device(), taps, 100001), signal, 100001, [&](std::int64_t n) {
        return sum_of(std::min(n + 1, 33L),
                      [&](std::int64_t m) { return taps[m] * signal[n - m]; });
      }));
}

DEVICE_TEST(Recipes, RgbBlur, on_real_devices()) {
  constexpr std::int64_t rows = 150;
  constexpr std::int64_t columns = 201;
  const std::vector<float> kernel = real_noise(25);
  const auto photo = tabulate<std::uint8_t>(rows * columns * 3,
                                            [](std::int64_t each) { return each * each % 251; });
  EXPECT_TRUE(gives(
      device(), blur(device(), kernel, 5, rows, columns), photo, std::ssize(photo),
      [&](std::int64_t each) {
        return sum_of(25, [&](std::int64_t tap) {
          const std::int64_t y = (each / 3 / columns) + 2 - (tap / 5);
          const std::int64_t x = (each / 3 % columns) + 2 - (tap % 5);
          const bool inside = y >= 0 && y < rows && x >= 0 && x < columns;
          return inside ? double{kernel[tap]} * photo[(((y * columns) + x) * 3) + (each % 3)] : 0;
        });
      }));
}

DEVICE_TEST(Recipes, CentredTransform, on_real_devices()) {
  const Values<float> samples = noise<float>(2UL * 6 * 5, 3);
  EXPECT_TRUE(
      gives(device(), centred_inverse(device(), 2, 6, 5), samples, 60, [&](std::int64_t pixel) {
        return sum_of(30, [&](std::int64_t k) {
          return Wide(samples[(pixel / 30 * 30) + k]) / std::sqrt(30.0) /
                 root(((k / 5) - 3) * ((pixel % 30 / 5) - 3), 6) /
                 root(((k % 5) - 2) * ((pixel % 5) - 2), 5);
        });
      }));
}

DEVICE_TEST(Recipes, SplitStep, on_real_devices()) {
  const Values<float> wave = noise<float>(36, 4);
  const Values<float> potential = noise<float>(36, 5);
  const Values<float> propagator = noise<float>(36, 6);
  const auto phase = [](std::int64_t a, std::int64_t b) {
    return root(((a / 6) * (b / 6)) + ((a % 6) * (b % 6)), 6);
  };
  EXPECT_TRUE(
      gives(device(), split_step(device(), {device(), potential}, {device(), propagator}, 6), wave,
            36, [&](std::int64_t point) {
              return sum_of(36, [&](std::int64_t k) {
                const Wide bin = sum_of(
                    36, [&](std::int64_t n) { return Wide(wave[n] * potential[n]) * phase(n, k); });
                return bin * Wide(propagator[k]) / phase(k, point) / 36.0;
              });
            }));
}

DEVICE_TEST(Recipes, PoissonWithWalls, on_real_devices()) {
  constexpr std::int64_t n = 31;
  const std::vector<float> sources = real_noise(n * n);
  Buffer<double> data(device(), std::vector<double>(sources.begin(), sources.end()));
  for (const Pipeline<double>& half : poisson_with_walls(device(), n)) half.execute(data, data);
  const std::vector<double> solution = data.to_host();
  const auto u = [&](std::int64_t y, std::int64_t x) {
    return y < 0 || y == n || x < 0 || x == n ? 0 : solution[(y * n) + x];
  };
  const auto laplacian = tabulate<double>(n * n, [&](std::int64_t each) {
    const auto [y, x] = std::pair(each / n, each % n);
    return u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - (4 * u(y, x));
  });
  EXPECT_LT(reference::relative_error(laplacian, sources), 1e-13);
}

}  // namespace recipes
}  // namespace
}  // namespace stagefft::test

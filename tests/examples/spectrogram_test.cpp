// Runs the spectrogram program as a user would.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numbers>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "tests/examples/programs.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {
namespace {

namespace fs = std::filesystem;
using std::numbers::pi;
using testing::HasSubstr;
using Signal = std::vector<std::int16_t>;

constexpr std::size_t frame_length = 1024;
constexpr std::size_t hop = 256;
constexpr std::size_t bins = 513;

Outcome spectrogram(const std::vector<std::string>& arguments) {
  return run_example("spectrogram", arguments);
}

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Spectrogram : public WithFiles {};

class SpectrogramOn : public Spectrogram, public testing::WithParamInterface<std::string> {
 protected:
  /// The image's shades: a column after another, each from its lowest frequency.
  [[nodiscard]] std::vector<int> draw(std::vector<std::string> arguments,
                                      std::size_t frames) const {
    const bool on_cpu = GetParam() == "cpu";
    arguments.push_back(path("image.pgm"));
    if (on_cpu) arguments.emplace_back("--cpu");
    const Outcome outcome = spectrogram(arguments);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.text, HasSubstr((on_cpu ? Device::cpu() : Device::best()).name()));

    const std::string header = "P5\n" + std::to_string(frames) + " 513\n255\n";
    const std::string image = contents(path("image.pgm"));
    EXPECT_EQ(image.substr(0, header.size()), header);
    EXPECT_EQ(image.size(), header.size() + (frames * bins));
    std::vector<int> shades(frames * bins);
    for (std::size_t index = 0; index < shades.size(); ++index) {
      const std::size_t row = bins - 1 - (index % bins);
      shades[index] =
          static_cast<unsigned char>(image.at(header.size() + (row * frames) + (index / bins)));
    }
    return shades;
  }
};

INSTANTIATE_TEST_SUITE_P(, SpectrogramOn, testing::Values("best", "cpu"),
                         [](const auto& device) { return device.param; });

/// By the definition.
double decibels(const std::int16_t* frame, std::size_t bin) {
  std::complex<double> sum;
  for (std::size_t sample = 0; sample < frame_length; ++sample) {
    const double angle = 2 * pi * static_cast<double>(sample) / frame_length;
    sum += std::polar(1 - std::cos(angle), -angle * static_cast<double>(bin)) *
           static_cast<double>(frame[sample]);
  }
  return 10 * std::log10(std::norm(sum));
}

TEST_P(SpectrogramOn, ShadesAFileByItsPowers) {
  constexpr std::size_t frames = 3;
  Signal signal;  // a tone over noise, one sample short of another frame
  for (const auto value : noise<double>(frame_length + (frames * hop) - 1, 1)) {
    const double tone = 30000 * std::sin(0.7 * static_cast<double>(signal.size()));
    signal.push_back(static_cast<std::int16_t>(tone + (200 * value.real())));
  }
  std::vector<double> expected(frames * bins);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    expected[index] = decibels(&signal[index / bins * hop], index % bins);
  }
  const double peak = std::ranges::max(expected);
  for (double& shade : expected) shade = 255 * std::max(1 + ((shade - peak) / 80), 0.0);

  // Half a shade is rounding. At 80 dB below the peak, fp32's error is under a twentieth of one.
  EXPECT_THAT(draw({"--raw", write("tone", signal)}, frames),
              testing::Pointwise(testing::DoubleNear(0.55), expected));
}

/// A WAV file of one frame, with a tone at bin 102 whose sign alternates from channel to channel.
std::vector<char> wave_file(int channels, int sample_bytes) {
  std::vector<char> bytes;
  const auto put = [&](std::int64_t value, int size) {
    for (int byte = 0; byte < size; ++byte) bytes.push_back(static_cast<char>(value >> (8 * byte)));
  };
  const auto put_name = [&](std::string_view name) {
    bytes.insert(bytes.end(), name.begin(), name.end());
  };
  const int stride = channels * sample_bytes;
  put_name("RIFF");
  put(36 + (1024 * stride), 4);
  put_name("WAVEfmt ");
  for (const auto& [value, size] : {std::pair{16, 4},
                                    {1, 2},
                                    {channels, 2},
                                    {8000, 4},
                                    {8000 * stride, 4},
                                    {stride, 2},
                                    {8 * sample_bytes, 2}}) {
    put(value, size);
  }
  put_name("data");
  put(1024 * stride, 4);
  for (int sample = 0; sample < 1024; ++sample) {
    for (int channel = 0; channel < channels; ++channel) {
      const double tone = std::sin((2 * pi * 102 * sample / 1024) + (pi * channel));
      const std::int64_t zero = sample_bytes == 1 ? 128 : 0;
      put(zero + std::lround(std::ldexp(tone, (8 * sample_bytes) - 2)), sample_bytes);
    }
  }
  return bytes;
}

TEST_P(SpectrogramOn, ReadsAnyWidthOfSampleAndCountOfChannels) {
  for (const auto& [channels, sample_bytes] : {std::pair{1, 2}, {2, 2}, {1, 1}, {1, 3}, {6, 4}}) {
    const std::vector<int> shades = draw({write("tone.wav", wave_file(channels, sample_bytes))}, 1);
    EXPECT_EQ(std::ranges::max_element(shades) - shades.begin(), 102)
        << channels << " channels of " << sample_bytes << " bytes";
  }
}

TEST_P(SpectrogramOn, DrawsSilenceBlack) {
  EXPECT_THAT(draw({"--raw", write("silence", Signal(frame_length))}, 1), testing::Each(0));
}

TEST_P(SpectrogramOn, SynthesisesARisingTone) {
  constexpr std::size_t frames = 1024;
  const std::vector<int> shades = draw({}, frames);
  for (std::size_t frame = 0; frame < frames; frame += 31) {
    const int* column = &shades[frame * bins];
    const auto brightest = static_cast<double>(std::max_element(column, column + bins) - column);
    EXPECT_NEAR(brightest, static_cast<double>(frame + 2) * 512 / (frames + 3), 1) << frame;
  }
}

TEST_F(Spectrogram, ExplainsItsArguments) {
  const std::string image = path("image.pgm");
  for (const Outcome& outcome : {spectrogram({"--cpu"}), spectrogram({"--gpu", image}),
                                 spectrogram({"one", "two", image})}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.text, testing::StartsWith("usage: "));
  }
  EXPECT_EQ(spectrogram({"--help"}).status, 0);
}

void expect_error(std::vector<std::string> arguments, const char* message) {
  arguments.emplace_back("--cpu");
  const Outcome outcome = spectrogram(arguments);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.text, HasSubstr(message));
}

TEST_F(Spectrogram, SaysWhatIsWrongWithAFile) {
  const std::string image = path("image.pgm");
  expect_error({path("absent"), image}, "No such file");
  expect_error({"--raw", path("absent"), image}, "absent: No such file");
  expect_error({write("bare", Signal(2000)), image}, "add --raw");
  expect_error({"--raw", write("odd", std::vector<char>(4001)), image},
               "whole number of 2-byte samples");
  expect_error({"--raw", write("short", Signal(1023)), image},
               "short: 1023 samples; a frame needs 1024");
  EXPECT_FALSE(fs::exists(image));
  expect_error({path("absent/image.pgm")}, "image.pgm: the file cannot be written");
}

TEST_F(Spectrogram, DoesNotOverwriteItsInput) {
  const std::string samples = write("samples", Signal(frame_length, 7));
  const std::string before = contents(samples);
  fs::create_symlink(samples, path("soft.pgm"));
  fs::create_hard_link(samples, path("hard.pgm"));
  expect_error({samples}, "samples: the image's name must end in .pgm");
  expect_error({path("hard.pgm"), path("hard.pgm")}, "would overwrite the samples");
  expect_error({samples, path("hard.pgm")}, "would overwrite the samples");
  expect_error({samples, path("soft.pgm")}, "would overwrite the samples");
  EXPECT_EQ(contents(samples), before);
}

}  // namespace
}  // namespace stagefft::test

// Draws a spectrogram. One Pipeline takes the 16-bit samples to the picture's powers: strides make
// the overlapping frames, and others turn the spectra into the picture's columns.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numbers>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "command.hpp"
#include "files.hpp"

namespace {

namespace sf = stagefft;
using std::numbers::pi;
using Signal = std::vector<std::int16_t>;

constexpr const char* usage = R"(usage: spectrogram [--cpu] [SAMPLES] IMAGE

  SAMPLES  raw little-endian 16-bit samples of one channel, at least 1024 of them;
           without it, a rising tone and a wavering one are synthesised
  IMAGE    the binary PGM file to write, whose name ends in .pgm
  --cpu    run on the CPU even if there is a GPU

Each column is a frame of 1024 samples under a Hann window, 256 samples after the one before.
Frequency rises from 0 in the bottom row to half the sample rate in the top one. White is the
greatest power, and black is 80 dB below that.
)";

constexpr std::int64_t frame_length = 1024;
constexpr std::int64_t hop = 256;
constexpr std::int64_t bins = (frame_length / 2) + 1;
constexpr float decibel_range = 80;

/// A tone that rises from 0 to half the sample rate, and a softer one around a quarter of the rate.
Signal synthesise() {
  constexpr int length = frame_length + (1023 * hop);
  Signal signal;
  for (int sample = 0; sample < length; ++sample) {
    const double time = sample;
    const double rising = std::sin(pi / 2 * time * time / length);
    const double wavering = std::sin((pi / 2 * time) + (1000 * std::sin(16 * pi * time / length)));
    signal.push_back(static_cast<std::int16_t>(std::lround((20000 * rising) + (2000 * wavering))));
  }
  return signal;
}

Signal read_signal(const std::string& path) {
  Signal signal = files::read<std::int16_t>(path);
  if (std::ssize(signal) < frame_length) {
    files::reject(path, signal.size(), " samples; a frame needs ", frame_length);
  }
  return signal;
}

std::vector<float> hann_window() {
  std::vector<float> window(frame_length);
  for (std::size_t sample = 0; sample < window.size(); ++sample) {
    const double angle = 2 * pi * static_cast<double>(sample) / frame_length;
    window[sample] = static_cast<float>(0.5 - (0.5 * std::cos(angle)));
  }
  return window;
}

/// Row-major, with a column for each whole frame and the highest frequency in the first row.
std::vector<float> powers_of(const sf::Device& device, const Signal& signal) {
  const std::int64_t frames = ((std::ssize(signal) - frame_length) / hop) + 1;
  const sf::Buffer<float> window(device, hann_window());
  const sf::Pipeline<std::int16_t, float> pipeline(
      device,
      {.shape = {frames, frame_length}, .in_strides = {hop, 1}, .out_strides = {1, -frames}},
      {sf::Multiply{window}, sf::Fft{}, sf::Power{}});

  const sf::Buffer<std::int16_t> samples(device, signal);
  sf::Buffer<float> powers(device, static_cast<std::size_t>(bins * frames));
  float* const bottom_row = powers.data() + ((bins - 1) * frames);
  pipeline.execute(samples.data(), bottom_row);
  return powers.to_host();
}

/// A byte for each power, on a logarithmic scale. Silence is black.
std::string shades_of(const std::vector<float>& powers) {
  const float peak = std::ranges::max(powers);
  std::string shades;
  for (const float power : powers) {
    const float level = power > 0 ? 1 + (10 * std::log10(power / peak) / decibel_range) : 0;
    shades.push_back(static_cast<char>(std::lround(255 * std::max(level, 0.0F))));
  }
  return shades;
}

void run(const sf::Device& device, const std::vector<std::string>& paths) {
  const std::string& image = paths.back();
  const bool reads = paths.size() == 2;
  // The name guards a recording that is given alone, or second.
  if (!image.ends_with(".pgm")) files::reject(image, "the image's name must end in .pgm");
  if (std::error_code absent; reads && std::filesystem::equivalent(paths[0], image, absent)) {
    files::reject(image, "the image would overwrite the samples, ", paths[0]);
  }

  const std::string shades =
      shades_of(powers_of(device, reads ? read_signal(paths[0]) : synthesise()));
  const std::int64_t frames = std::ssize(shades) / bins;
  std::ofstream file(image, std::ios::binary);
  file << "P5\n" << frames << ' ' << bins << "\n255\n" << shades;
  file.close();
  if (!file) files::reject(image, "the file cannot be written");
  std::cout << "device: " << device.name() << '\n';
  std::cout << "image:  " << image << ", " << frames << " x " << bins << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return Command{
      .name = "spectrogram", .usage = usage, .fewest_paths = 1, .most_paths = 2, .run = run}(argc,
                                                                                             argv);
}

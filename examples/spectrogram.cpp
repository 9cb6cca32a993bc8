// Draws a spectrogram. One Pipeline takes the samples to the picture's powers: Frames cuts the
// overlapping frames, a Sum adds the channels, and strides turn the spectra into columns.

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

#include "audio.hpp"
#include "command.hpp"
#include "files.hpp"

namespace {

namespace sf = stagefft;
using std::numbers::pi;

constexpr const char* usage = R"(usage: spectrogram [--cpu] [--raw] [AUDIO] IMAGE

  AUDIO  a sound file, such as WAV, FLAC or Ogg, with at least 1024 samples in each channel;
         without it, a rising tone and a wavering one are synthesised
  IMAGE  the binary PGM file to write, whose name ends in .pgm
  --raw  AUDIO has no header, and holds little-endian 16-bit samples of one channel
  --cpu  run on the CPU even if there is a GPU

Each column is a frame of 1024 samples under a Hann window, 256 samples after the one before.
Frequency rises from 0 in the bottom row to half the sample rate in the top one. White is the
greatest power, and black is 80 dB below that. The powers of the channels are added.
)";

constexpr std::int64_t frame_length = 1024;
constexpr std::int64_t hop = 256;
constexpr std::int64_t bins = (frame_length / 2) + 1;
constexpr float decibel_range = 80;

/// A tone that rises from 0 to half the sample rate, and a softer one around a quarter of the rate.
Audio synthesise() {
  constexpr int length = frame_length + (1023 * hop);
  Audio audio;
  for (int sample = 0; sample < length; ++sample) {
    const double time = sample;
    const double rising = std::sin(pi / 2 * time * time / length);
    const double wavering = std::sin((pi / 2 * time) + (1000 * std::sin(16 * pi * time / length)));
    audio.samples.push_back(static_cast<float>((0.6 * rising) + (0.06 * wavering)));
  }
  return audio;
}

Audio read_audio(const std::string& path, bool raw) {
  Audio audio = raw ? Audio::from_raw(path) : Audio::from_sound_file(path);
  if (audio.length() < frame_length) {
    files::reject(path, audio.length(), " samples; a frame needs ", frame_length);
  }
  return audio;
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
std::vector<float> powers_of(const sf::Device& device, const Audio& audio) {
  const std::int64_t frames = ((audio.length() - frame_length) / hop) + 1;
  const sf::Buffer<float> window(device, hann_window());
  const sf::Pipeline<float> pipeline(device,
                                     {.shape = {audio.channels, frames, frame_length},
                                      .in_strides = {1, 0, audio.channels},
                                      .out_strides = {0, 1, -frames}},
                                     {sf::Frames{.axis = 1, .hop = hop, .length = audio.length()},
                                      sf::Multiply{window}, sf::Fft{}, sf::Power{}, sf::Sum{0}});

  const sf::Buffer<float> samples(device, audio.samples);
  sf::Buffer<float> powers(device, static_cast<std::size_t>(bins * frames));
  float* const bottom_row = powers.data() + ((bins - 1) * frames);
  pipeline.execute(samples, bottom_row);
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

void run(const Arguments& arguments) {
  const auto& [device, paths, raw] = arguments;
  const std::string& image = paths.back();
  const bool reads = paths.size() == 2;
  // The name guards a recording that is given alone, or second.
  if (!image.ends_with(".pgm")) files::reject(image, "the image's name must end in .pgm");
  if (std::error_code absent; reads && std::filesystem::equivalent(paths[0], image, absent)) {
    files::reject(image, "the image would overwrite the samples, ", paths[0]);
  }

  const std::string shades =
      shades_of(powers_of(device, reads ? read_audio(paths[0], raw) : synthesise()));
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
  return Command{.name = "spectrogram",
                 .usage = usage,
                 .fewest_paths = 1,
                 .most_paths = 2,
                 .option = "--raw",
                 .run = run}(argc, argv);
}

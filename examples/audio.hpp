// Reads sound files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct Audio {
  // These throw std::runtime_error with the cause.

  /// In any format that libsndfile reads.
  static Audio from_sound_file(const std::string& path);
  /// Little-endian 16-bit samples of one channel, with no header.
  static Audio from_raw(const std::string& path);

  /// Of each channel.
  [[nodiscard]] std::int64_t length() const { return std::ssize(samples) / channels; }

  std::int64_t channels = 1;
  /// The channels are interleaved, and full scale is 1.
  std::vector<float> samples{};
};

#include "audio.hpp"

#include <sndfile.hh>

#include <algorithm>
#include <cmath>

#include "files.hpp"

Audio Audio::from_sound_file(const std::string& path) {
  SndfileHandle file(path);
  if (file.error() == SF_ERR_UNRECOGNISED_FORMAT) {
    files::reject(path, "this is no known kind of sound file; for bare 16-bit samples, add --raw");
  }
  if (file.error() != SF_ERR_NO_ERROR) files::reject(path, file.strError());

  // A header may give no length, or a wrong one, so this reads until the samples end.
  Audio audio{.channels = file.channels()};
  std::vector<float> block(static_cast<std::size_t>(4096 * audio.channels));
  while (const sf_count_t count = file.read(block.data(), std::ssize(block))) {
    audio.samples.insert(audio.samples.end(), block.begin(), block.begin() + count);
    if (file.error() != SF_ERR_NO_ERROR) files::reject(path, file.strError());
  }
  if (!std::ranges::all_of(audio.samples, [](float sample) { return std::isfinite(sample); })) {
    files::reject(path, "a sample is infinite or not a number");
  }
  return audio;
}

Audio Audio::from_raw(const std::string& path) {
  Audio audio;
  for (const std::int16_t sample : files::read<std::int16_t>(path)) {
    audio.samples.push_back(static_cast<float>(sample) / 32768);
  }
  return audio;
}

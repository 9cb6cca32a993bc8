// Finds a gravitational wave in LIGO strain, such as the Gravitational Wave Open Science Center
// (gwosc.org) publishes. This file reads and reports; signal_search.cpp does the transforms.

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>

#include "command.hpp"
#include "files.hpp"
#include "signal_search.hpp"

namespace {

using files::reject;

constexpr const char* usage = R"(usage: matched_filter [--cpu] STRAIN TEMPLATE

  STRAIN    raw little-endian doubles at 4096 Hz: a power of two of them, and at least 16384
  TEMPLATE  as many complex doubles (plus + i cross), for a source at 1 Mpc that peaks mid-file
  --cpu     run on the CPU even if there is a GPU
)";

template <class Sample>
std::vector<Sample> read_series(const std::string& path) {
  std::vector<Sample> samples = files::read<Sample>(path);
  const auto bad = std::ranges::find_if_not(samples, [](Sample sample) {
    return std::isfinite(std::real(sample)) && std::isfinite(std::imag(sample));
  });
  if (bad != samples.end()) {
    reject(path, "sample ", bad - samples.begin(), " is ", *bad, "; every sample must be finite");
  }
  return samples;
}

void run(const Arguments& arguments) {
  const auto& [device, paths, has_option] = arguments;
  const std::string& strain_path = paths[0];
  const std::string& template_path = paths[1];
  const auto strain = read_series<double>(strain_path);
  const auto waveform = read_series<std::complex<double>>(template_path);
  if (!std::has_single_bit(strain.size()) || strain.size() < ligo::frame_length) {
    reject(strain_path, strain.size(), " samples; the strain needs a power of two, and at least ",
           ligo::frame_length);
  }
  if (waveform.size() != strain.size()) {
    reject(template_path, waveform.size(), " complex samples; the template must match the ",
           strain.size(), " real samples of the strain, ", strain_path);
  }

  const ligo::Peak peak = ligo::search(device, strain, waveform);
  const double seconds = static_cast<double>(peak.index) / ligo::sample_rate;
  std::cout << std::fixed;
  std::cout << "device:     " << device.name() << '\n';
  std::cout << "peak index: " << peak.index << '\n';
  std::cout << "time:       " << std::setprecision(4) << seconds << " s\n";
  std::cout << "SNR:        " << std::setprecision(3) << peak.signal_to_noise << '\n';
  std::cout << "distance:   " << std::setprecision(2) << peak.distance << " Mpc\n";
}

}  // namespace

int main(int argc, char** argv) {
  return Command{
      .name = "matched_filter", .usage = usage, .fewest_paths = 2, .most_paths = 2, .run = run}(
      argc, argv);
}

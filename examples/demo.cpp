// A batched transform on the best device: its plan, its error against FFTW and its throughput.

#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <random>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "reference/fftw.hpp"
#include "reference/norms.hpp"

namespace sf = stagefft;
using Complex = std::complex<float>;

int main() try {
  const sf::Device device = sf::Device::best();
  if (device.is_cpu()) std::cout << "no GPU is used: " << device.why_cpu() << '\n';
  // 64 MiB or 256 MiB, so that the data does not stay in a cache.
  constexpr std::int64_t length = 4096;
  const sf::Problem problem{.shape = {device.is_cpu() ? 2048 : 8192, length}};
  const sf::Plan<Complex> plan(device, problem);
  std::cout << plan.describe();

  std::vector<Complex> input(static_cast<std::size_t>(problem.shape[0] * length));
  std::minstd_rand engine(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::ranges::generate(input, [&] { return Complex{uniform(engine), uniform(engine)}; });
  const sf::Buffer<Complex> in(device, input);
  sf::Buffer<Complex> out(device, input.size());
  plan.execute(in, out);

  const double error =
      sf::reference::relative_error(out.to_host(), sf::reference::wider_fftw(problem, input));
  const double units = error / sf::reference::error_unit<float>(length);
  std::cout << std::setprecision(2) << "error against FFTW in double: " << error << " = " << units
            << " u sqrt(log2 N)\n";

  const int runs = device.is_cpu() ? 20 : 200;
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) plan.execute(in, out);
  device.synchronize();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
  const auto bytes = static_cast<double>(2 * input.size() * sizeof(Complex));
  std::cout << std::fixed << "throughput: " << bytes / seconds / 1e9 << " GB/s read and written, "
            << seconds * 1e3 << " ms a batch\n";
  return units <= 0.9 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "demo: " << error.what() << '\n';
  return EXIT_FAILURE;
}

#include <complex>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <stagefft/stagefft.hpp>

namespace sf = stagefft;
using Complex = std::complex<float>;

#ifdef __CUDACC__
#include <cuda_fp16.h>

void takes_cudas_types(const sf::Plan<Complex>& plan, const sf::Pipeline<__half2, float>& pipeline,
                       float2* data, const __half2* samples, float* powers, cudaStream_t stream) {
  plan.execute(data, data, {.stream = stream});
  pipeline.execute(samples, powers, {.stream = stream});
}
#endif

int main() {
  const sf::Device device = sf::Device::best();
  const sf::Plan<Complex> plan(device, {.shape = {4}});
  sf::Buffer<Complex> data(device, std::vector<Complex>{1, 2, 3, 4});
  plan.execute(data.data(), data.data());

  const sf::Plan<float, Complex> real_plan(device, {.shape = {2, 2}, .axes = {0, 1}});
  const sf::Buffer<float> image(device, std::vector<float>{1, 2, 3, 4});
  sf::Buffer<Complex> spectrum(device, 4);
  real_plan.execute(image.data(), spectrum.data());

  const std::vector<float> taps{0, 1};
  sf::Buffer<float> rotated(device, 2);
  sf::Pipeline<float>(device, {.shape = {2}}, {sf::Convolve{taps}})
      .execute(image.data(), rotated.data());

  bool refused = false;
  try {
    const sf::Plan<Complex> impossible(device, {.shape = {0}});
  } catch (const sf::Error&) {
    refused = true;
  }

  std::cout << plan.describe() << real_plan.describe();
  const bool right = sf::Tuning().size() == 0 && sf::next_fast_length(1) == 1 &&
                     rotated.to_host() == std::vector<float>{2, 1} &&
                     data.to_host() == std::vector<Complex>{{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}} &&
                     spectrum.to_host() == std::vector<Complex>{10, -2, -4, 0};
  return right && refused ? EXIT_SUCCESS : EXIT_FAILURE;
}

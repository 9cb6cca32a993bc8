#include <complex>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <stagefft/stagefft.hpp>

int main() {
  namespace sf = stagefft;
  using Complex = std::complex<float>;

  const sf::Device device = sf::Device::best();
  const sf::Plan<Complex> plan(device, {.shape = {4}});
  sf::Buffer<Complex> data(device, std::vector<Complex>{1, 2, 3, 4});
  plan.execute(data.data(), data.data());

  std::cout << plan.describe();
  const std::vector<Complex> expected{{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}};
  return data.to_host() == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}

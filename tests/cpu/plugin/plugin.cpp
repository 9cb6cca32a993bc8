// A shared object with a copy of the library inside it.

#include <vector>

#include <stagefft/stagefft.hpp>

extern "C" [[gnu::visibility("default")]] float transform_on_two_threads() {
  std::vector<std::complex<float>> data(256 * 1024, 1);
  stagefft::Plan<std::complex<float>>(stagefft::Device::cpu(), {.shape = {256, 1024}},
                                      {.threads = 2})
      .execute(data, data);
  return data[0].real();
}

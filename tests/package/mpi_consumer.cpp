#include <complex>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <stagefft/mpi.hpp>

namespace sf = stagefft;
using Complex = std::complex<float>;

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  // It outlives MPI, as a plan in main often will.
  sf::DistributedPlan<Complex> plan(MPI_COMM_SELF, sf::Device::cpu(),
                                    {.shape = {4, 4}, .axes = {0, 1}});
  std::vector<Complex> data(static_cast<std::size_t>(plan.in_box().count()), 1);
  plan.execute(data, data);
  const bool right = data[0] == Complex(16) && plan.out_box() == plan.in_box() &&
                     !plan.describe().empty() && plan.workspace_bytes() < 1 << 20;
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

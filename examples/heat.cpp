// Solves the heat equation u_t = ∇²u in a periodic box of side 2π, on any number of MPI ranks:
//
//   mpiexec -n 4 heat
//
// Each wave of wavenumber k decays by exp(-k²·t), so a time step is a transform, a product and the
// inverse. The program compares its result with the exact one, and fails if they differ.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numbers>
#include <vector>

#include <stagefft/mpi.hpp>

namespace {

namespace sf = stagefft;
using Complex = std::complex<double>;
using Index = std::array<std::int64_t, 3>;

constexpr Index shape{96, 80, 100};
constexpr int steps = 10;
constexpr double time_step = 0.005;

/// `value(index)` for each element of a rank's box, in the order of its memory.
template <class Value>
std::vector<double> values_in(const sf::Box& box, Value value) {
  std::vector<double> values;
  for (std::int64_t x = 0; x < box.sizes[0]; ++x) {
    for (std::int64_t y = 0; y < box.sizes[1]; ++y) {
      for (std::int64_t z = 0; z < box.sizes[2]; ++z)
        values.push_back(value(Index{box.first[0] + x, box.first[1] + y, box.first[2] + z}));
    }
  }
  return values;
}

double exact(const Index& index, double time) {
  const auto at = [&](std::size_t axis) {
    return 2 * std::numbers::pi * static_cast<double>(index.at(axis)) /
           static_cast<double>(shape.at(axis));
  };
  return (std::exp(-14 * time) * std::sin(at(0)) * std::cos(2 * at(1)) * std::sin(3 * at(2))) +
         (std::exp(-41 * time) * std::cos((5 * at(0)) - (4 * at(1))));
}

double decay(const Index& frequency) {
  double squared = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    squared += std::pow(std::min(frequency.at(axis), shape.at(axis) - frequency.at(axis)), 2);
  return std::exp(-squared * time_step);
}

/// Returns this rank's largest error.
double solve(const sf::Device& device) {
  sf::Problem problem{.shape = {shape.begin(), shape.end()}, .axes = {0, 1, 2}};
  // A product does not care where each frequency is, so the spectrum stays transposed.
  sf::DistributedPlan<double, Complex> forward(MPI_COMM_WORLD, device, problem,
                                               {.transposed = true});
  problem.direction = sf::Direction::inverse;
  problem.scale = 1 / static_cast<double>(shape[0] * shape[1] * shape[2]);
  sf::DistributedPlan<Complex, double> inverse(MPI_COMM_WORLD, device, problem,
                                               {.transposed = true});

  sf::Buffer<double> heat(device,
                          values_in(forward.in_box(), [](Index at) { return exact(at, 0); }));
  sf::Buffer<Complex> spectrum(device, static_cast<std::size_t>(forward.out_box().count()));
  // A transform of one point changes nothing, so this pipeline only multiplies.
  const sf::Buffer<double> factors(device, values_in(forward.out_box(), decay));
  const std::vector<std::int64_t> points{forward.out_box().count(), 1};
  const sf::Pipeline<Complex> damp(device, {.shape = points},
                                   {sf::Multiply{{factors, points}}, sf::Fft{}});

  for (int step = 0; step < steps; ++step) {
    forward.execute(heat, spectrum);
    damp.execute(spectrum, spectrum);
    inverse.execute(spectrum, heat);
  }

  const std::vector<double> found = heat.to_host();
  double error = 0;
  const auto at_end = [](Index at) { return exact(at, steps * time_step); };
  for (auto each = found.begin(); const double expected : values_in(forward.in_box(), at_end)) {
    const double difference = std::abs(*each++ - expected);
    error = std::isnan(difference) ? HUGE_VAL : std::max(error, difference);
  }
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double error = HUGE_VAL;
  try {
    const sf::Device device = sf::Device::best();
    error = solve(device);
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
      std::cout << steps << " steps on " << ranks << " x " << device.name()
                << ": the largest error is " << error << '\n';
    }
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
  return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}

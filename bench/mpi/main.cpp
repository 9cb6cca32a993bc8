// Times DistributedPlan on the CPU beside FFTW-MPI with FFTW_MEASURE, on cubes of complex and of
// real doubles, with one thread for each rank:
//
//   mpiexec -n 2 stagefft_mpi_bench [SIDE]...
//
// It prints a Markdown table. On one rank, the table also has an ordinary Plan.

#include <fftw3-mpi.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <stagefft/mpi.hpp>

namespace {

namespace sf = stagefft;
using Complex = std::complex<double>;

constexpr int rounds = 13;

double over_all_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// The median milliseconds of each, on the slowest rank. They take turns in a changing order, and
/// `prepare` comes before each turn.
std::vector<double> times_of(const std::vector<std::function<void()>>& contenders,
                             const std::function<void()>& prepare) {
  std::vector<std::vector<double>> times(contenders.size());
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < rounds; ++round, std::ranges::next_permutation(order)) {
    for (const std::size_t each : order) {
      prepare();
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      contenders[each]();
      times[each].push_back(1e3 * over_all_ranks(MPI_Wtime() - start, MPI_MAX));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[rounds / 2]);
  }
  return medians;
}

/// The libraries may share the data out differently, so a constant input checks them: its spectrum
/// must add up to the number of points.
void check(const char* name, std::span<const Complex> spectrum, double points) {
  const double total = over_all_ranks(
      std::transform_reduce(
          spectrum.begin(), spectrum.end(), 0.0, std::plus{},
          [](Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }),
      MPI_SUM);
  if (std::abs((total / points) - 1) < 1e-6) return;
  std::fprintf(stderr, "%s gave a wrong spectrum\n", name);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

template <class In>
void compare(std::int64_t side, bool transposed, int rank, int ranks) {
  constexpr bool real = std::is_same_v<In, double>;
  const sf::Device cpu = sf::Device::cpu();
  const sf::Problem problem{.shape = {side, side, side}, .axes = {0, 1, 2}};
  sf::DistributedPlan<In, Complex> ours(MPI_COMM_WORLD, cpu, problem,
                                        {.transposed = transposed, .local = {.threads = 1}});
  const std::int64_t row = real ? (side / 2) + 1 : side;
  std::ptrdiff_t planes = 0;
  std::ptrdiff_t first = 0;
  const std::int64_t room = std::max<std::int64_t>(
      fftw_mpi_local_size_3d(side, side, row, MPI_COMM_WORLD, &planes, &first),
      ours.out_box().count());
  sf::Buffer<In> in(cpu, room * (real ? 2 : 1));
  sf::Buffer<Complex> out(cpu, room);

  const unsigned flags = FFTW_MEASURE | (transposed ? FFTW_MPI_TRANSPOSED_OUT : 0);
  auto* const spectrum = reinterpret_cast<fftw_complex*>(out.data());
  const std::shared_ptr<fftw_plan_s> theirs(
      real ? fftw_mpi_plan_dft_r2c_3d(side, side, side, reinterpret_cast<double*>(in.data()),
                                      spectrum, MPI_COMM_WORLD, flags)
           : fftw_mpi_plan_dft_3d(side, side, side, reinterpret_cast<fftw_complex*>(in.data()),
                                  spectrum, MPI_COMM_WORLD, FFTW_FORWARD, flags),
      fftw_destroy_plan);

  std::vector<std::function<void()>> contenders{[&] { fftw_execute(theirs.get()); },
                                                [&] { ours.execute(in, out); }};
  if (ranks == 1) {
    contenders.emplace_back(
        [&, plan = sf::Plan<In, Complex>(cpu, problem, {.threads = 1})] { plan.execute(in, out); });
  }
  const auto fill = [&] { std::fill_n(in.data(), in.size(), In{1}); };
  const double points = std::pow(side, 3);
  fill();
  contenders[0]();
  check("FFTW", std::span(out.data(), planes * side * row), points);
  fill();
  contenders[1]();
  check("stagefft", std::span(out.data(), ours.out_box().count()), points);

  const std::vector<double> times = times_of(contenders, fill);
  const double memory = over_all_ranks(static_cast<double>(ours.workspace_bytes()) /
                                           static_cast<double>(ours.in_box().count() * sizeof(In)),
                                       MPI_MAX);
  if (rank != 0) return;
  std::printf("| %d | %ld³ %s | %s | %.0f | %.0f | %.2f | %.2f |", ranks, side,
              real ? "real" : "complex", transposed ? "transposed" : "like the input", times[0],
              times[1], times[0] / times[1], memory);
  if (ranks == 1) std::printf(" %.3f |", times[1] / times[2]);
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<std::string> sides(argv + 1, argv + argc);
  if (sides.empty()) sides = {"256", "384"};
  if (rank == 0) {
    std::printf(
        "%s, %s\n\n| Ranks | Cube | Output | FFTW, ms | stagefft, ms | Speed | Extra memory, in "
        "shares |%s\n",
        sf::Device::cpu().name().c_str(), &fftw_version[0],
        ranks == 1 ? " Time over a Plan's |" : "");
    std::printf("|--:|:--|:--|--:|--:|--:|--:|%s\n", ranks == 1 ? "--:|" : "");
  }
  for (const std::string& side : sides) {
    for (const bool transposed : {false, true})
      compare<Complex>(std::stoll(side), transposed, rank, ranks);
    for (const bool transposed : {false, true})
      compare<double>(std::stoll(side), transposed, rank, ranks);
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

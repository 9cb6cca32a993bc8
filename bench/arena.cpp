#include "bench/arena.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "bench/kernels.hpp"
#include "reference/norms.hpp"

namespace stagefft::bench {
namespace {

/// In units of u sqrt(log2 N). Sound results differ by under 2; one wrong element in 2^27, by 400.
constexpr double tolerance_units = 8;

enum ArrayNumber : std::uint8_t {
  input_array,
  output_array,
  expected_array,
  norms_array,
  first_disposable_array,
};

double error_unit(const Task& task) {
  return task.precision == Precision::fp32 ? reference::error_unit<float>(task.points())
                                           : reference::error_unit<double>(task.points());
}

/// The distance of which `queue` adds the squared norms to `sums`.
template <class Queue>
double relative_distance(const Gpu& gpu, SquaredNorms* sums, const Queue& queue) {
  check(cudaMemsetAsync(sums, 0, sizeof(SquaredNorms), gpu.stream()), "cudaMemsetAsync");
  queue();
  SquaredNorms norms;
  check(cudaMemcpyAsync(&norms, sums, sizeof(norms), cudaMemcpyDeviceToHost, gpu.stream()),
        "cudaMemcpyAsync");
  check(cudaStreamSynchronize(gpu.stream()), "cudaStreamSynchronize");
  return std::sqrt(norms.difference / norms.expected);
}

void check_error(const Contender& contender, double error, double tolerance) {
  if (std::isnan(error) || error > tolerance) {
    std::ostringstream message;
    message << contender.name << " is wrong: its relative error is " << error << ", above "
            << tolerance;
    throw std::runtime_error(message.str());
  }
}

/// All ones are a NaN in every floating-point type.
void fill_with_nan(const Gpu& gpu, void* array, std::size_t bytes) {
  check(cudaMemsetAsync(array, 0xff, bytes, gpu.stream()), "cudaMemsetAsync");
}

}  // namespace

void* Arrays::reserve(int number, std::size_t bytes) {
  const auto found = buffers_.find(number);
  if (found != buffers_.end() && found->second.size() < bytes) buffers_.erase(found);
  return buffers_.try_emplace(number, gpu_.device(), bytes).first->second.data();
}

Arena::Arena(const Gpu& gpu, Arrays& arrays, const Task& task, const Contender& judge)
    : gpu_(gpu),
      arrays_(arrays),
      task_(task),
      tolerance_(tolerance_units * error_unit(task)),
      input_(arrays.reserve(input_array, task.in_bytes())),
      output_(arrays.reserve(output_array, std::max(task.in_bytes(), task.out_bytes()))),
      expected_(arrays.reserve(expected_array, task.out_bytes())),
      norms_(static_cast<SquaredNorms*>(arrays.reserve(norms_array, sizeof(SquaredNorms)))) {
  fill_with_input(input_);
  fill_with_nan(gpu, expected_, task.out_bytes());
  judge.queue(prepare_inputs(judge, Placement::out_of_place, 1).front(), expected_);
  verify_input(judge);
  if (distance(input_, expected_, task.data_bytes()) <= tolerance_) {
    throw std::logic_error("the check accepts the input itself");
  }
}

void Arena::verify(const Contender& contender, Placement placement) {
  fill_with_nan(gpu_, output_, task_.out_bytes());
  contender.queue(prepare_inputs(contender, placement, 1).front(), output_);
  check_error(contender, distance(output_, expected_, task_.out_bytes()), tolerance_);
  verify_input(contender);
}

void Arena::verify_input(const Contender& suspect) {
  fill_with_input(output_);
  if (distance(input_, output_, task_.in_bytes()) != 0) {
    throw std::runtime_error("the input has changed after a run of " + suspect.name);
  }
}

double Arena::milliseconds(const Contender& contender, Placement placement, int executions) {
  const std::vector<void*> inputs = prepare_inputs(contender, placement, 1 + executions);
  // An untimed execution hides the first launch's latency, and displaces from L2 whatever earlier
  // work left to be written back.
  contender.queue(inputs.front(), output_);
  const double total = gpu_.milliseconds([&] {
    for (std::size_t run = 1; run < inputs.size(); ++run) contender.queue(inputs[run], output_);
  });
  return total / executions;
}

std::vector<void*> Arena::prepare_inputs(const Contender& contender, Placement placement,
                                         int executions) {
  std::vector<void*> inputs(static_cast<std::size_t>(executions), input_);
  if (placement == Placement::in_place) {
    // Each execution multiplies the data by sqrt(N); starting afresh keeps it finite.
    gpu_.copy(output_, input_, task_.in_bytes());
    std::ranges::fill(inputs, output_);
  } else if (contender.overwrites_input) {
    int number = first_disposable_array;
    for (void*& input : inputs) {
      input = arrays_.reserve(number++, task_.in_bytes());
      gpu_.copy(input, input_, task_.in_bytes());
    }
  }
  return inputs;
}

void Arena::fill_with_input(void* array) const {
  if (task_.kind == Kind::complex_to_real) {
    const Cube cube{.rank = static_cast<int>(task_.problem.axes.size()),
                    .length_bits = std::countr_zero(static_cast<std::uint64_t>(task_.length()))};
    fill_with_hermitian_noise(task_.precision, array, task_.in_bytes(), cube, gpu_.stream());
  } else {
    fill_with_noise(task_.precision, array, task_.in_bytes(), gpu_.stream());
  }
}

double Arena::distance(const void* actual, const void* expected, std::size_t bytes) const {
  return relative_distance(gpu_, norms_, [&] {
    add_squared_norms(task_.precision, actual, expected, bytes, norms_, gpu_.stream());
  });
}

WorkloadArena::WorkloadArena(const Gpu& gpu, Arrays& arrays, const Baselines& baselines)
    : gpu_(gpu),
      out_(baselines.out),
      expected_scalars_{baselines.judge ? Scalar::fp32 : out_.type, out_.count},
      copy_bytes_((baselines.in.bytes() + out_.bytes()) / 2),
      input_(arrays.reserve(input_array, std::max(baselines.in.bytes(), copy_bytes_))),
      output_(arrays.reserve(output_array, std::max(out_.bytes(), copy_bytes_))),
      expected_(arrays.reserve(expected_array, expected_scalars_.bytes())),
      norms_(static_cast<SquaredNorms*>(arrays.reserve(norms_array, sizeof(SquaredNorms)))) {
  fill_with_noise(baselines.in, input_, gpu.stream());
  fill_with_nan(gpu, expected_, expected_scalars_.bytes());
  baselines.judge.value_or(baselines.unfused).queue(input_, expected_);
}

double WorkloadArena::verify(const Contender& contender, double tolerance) const {
  fill_with_nan(gpu_, output_, out_.bytes());
  contender.queue(input_, output_);
  const double error = relative_distance(gpu_, norms_, [&] {
    add_squared_norms(out_, output_, expected_scalars_.type, expected_, norms_, gpu_.stream());
  });
  check_error(contender, error, tolerance);
  return error;
}

double WorkloadArena::milliseconds(const Contender& contender, int executions) const {
  contender.queue(input_, output_);  // untimed, as in Arena
  const double total = gpu_.milliseconds([&] {
    for (int run = 0; run < executions; ++run) contender.queue(input_, output_);
  });
  return total / executions;
}

Contender WorkloadArena::device_copy() const {
  return {"copy",
          [&gpu = gpu_, bytes = copy_bytes_](void* in, void* out) { gpu.copy(out, in, bytes); }};
}

}  // namespace stagefft::bench

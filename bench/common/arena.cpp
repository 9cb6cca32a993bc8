#include "bench/common/arena.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "plans/base/text.hpp"

namespace stagefft::bench {
namespace {

enum ArrayNumber : std::uint8_t {
  input_array,
  output_array,
  expected_array,
  original_array,
  first_input_copy,
};

/// An array with all bits set holds NaNs in every floating-point type.
constexpr int nan_byte = 0xff;

}  // namespace

void Arena::resize(Scalars in, Scalars out, Scalar expected_type) {
  in_ = in;
  out_ = out;
  expected_scalars_ = {expected_type, out.count};
  const std::size_t larger = std::max(in.bytes(), out.bytes());
  input_ = reserve(input_array, larger);
  output_ = reserve(output_array, std::max(larger, expected_scalars_.bytes()));
  expected_ = reserve(expected_array, expected_scalars_.bytes());
  original_ = reserve(original_array, in.bytes());
}

void Arena::fill(const std::function<void(void*)>& make_input, const Contender& reference) {
  make_input(original_);
  processor_.copy(input_, original_, in_.bytes());
  run_once(reference);
  processor_.copy(expected_, output_, expected_scalars_.bytes());

  // A comparison that cannot tell the input from the result would pass any contender.
  if (in_.type != expected_scalars_.type) return;
  const Scalars overlap{in_.type, std::min(in_.count, out_.count)};
  if (processor_.relative_error(overlap, original_, in_.type, expected_) <= reference.tolerance) {
    throw std::logic_error("the check accepts the input itself");
  }
}

double Arena::verify(const Contender& contender) {
  run_once(contender);
  const double error = processor_.relative_error(out_, output_, expected_scalars_.type, expected_);
  if (std::isnan(error) || error > contender.tolerance) {
    throw std::runtime_error(text(contender.name, " is wrong: its relative error is ", error,
                                  ", above ", contender.tolerance));
  }
  return error;
}

double Arena::time(const Contender& contender, int executions) {
  // An untimed execution comes first. It displaces from the caches what earlier work left to be
  // written back, and on a GPU it hides the latency of the first launch. A case that is timed one
  // execution at a time is long enough not to need it.
  const std::size_t untimed = executions > 1 ? 1 : 0;
  const std::vector<void*> inputs =
      prepare_inputs(contender, executions + static_cast<int>(untimed));
  if (untimed > 0) contender.execute(inputs.front(), output_);
  const double seconds = processor_.time([&] {
    for (std::size_t run = untimed; run < inputs.size(); ++run) {
      contender.execute(inputs[run], output_);
    }
  });
  return seconds / executions;
}

void* Arena::reserve(int number, std::size_t bytes) {
  const auto found = buffers_.find(number);
  if (found != buffers_.end() && found->second.size() < bytes) buffers_.erase(found);
  return buffers_.try_emplace(number, processor_.device(), bytes).first->second.data();
}

std::vector<void*> Arena::prepare_inputs(const Contender& contender, int executions) {
  std::vector<void*> inputs(executions, input_);
  switch (contender.input) {
    case Input::preserved:
      break;
    case Input::in_place:
      // Each execution multiplies the data by sqrt(N). Starting afresh keeps it finite.
      processor_.copy(output_, input_, in_.bytes());
      std::ranges::fill(inputs, output_);
      break;
    case Input::copied_per_execution:
      for (int run = 0; run < executions; ++run) {
        inputs[run] = reserve(first_input_copy + run, in_.bytes());
        processor_.copy(inputs[run], input_, in_.bytes());
      }
      break;
    case Input::restored_per_timing:
      processor_.copy(input_, original_, in_.bytes());
      break;
  }
  return inputs;
}

void Arena::run_once(const Contender& contender) {
  processor_.set_bytes(output_, nan_byte, std::max(out_.bytes(), expected_scalars_.bytes()));
  contender.execute(prepare_inputs(contender, 1).front(), output_);
  if (contender.input == Input::restored_per_timing) {
    processor_.copy(input_, original_, in_.bytes());
  } else if (processor_.relative_error(in_, input_, in_.type, original_) != 0) {
    throw std::runtime_error("the input has changed after a run of " + contender.name);
  }
}

}  // namespace stagefft::bench

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include <stagefft/buffer.hpp>

#include "bench/common/contender.hpp"
#include "bench/common/processor.hpp"
#include "bench/common/scalars.hpp"

namespace stagefft::bench {

/// Owns the arrays that all the contenders of a case run on. For each case, call `resize`, then
/// `fill`, and then `verify` and `time` in any order. Arrays only grow, so an arena that serves
/// many cases seldom allocates.
class Arena {
 public:
  explicit Arena(const Processor& processor) : processor_(processor) {}

  /// `expected_type` is the type of the reference's result, which may be wider than that of `out`.
  void resize(Scalars in, Scalars out, Scalar expected_type);

  // These are for libraries that plan on given arrays. Either has room for the input or the output.
  [[nodiscard]] void* input() const { return input_; }
  [[nodiscard]] void* output() const { return output_; }

  /// Lets `make_input` write the input, and keeps the reference's result as the expected one.
  void fill(const std::function<void(void* array)>& make_input, const Contender& reference);

  /// Runs the contender once, and returns the relative L2 error of its result. Throws if that
  /// exceeds its tolerance, or if it has changed an input that it should preserve.
  double verify(const Contender& contender);

  /// Runs the contender so many times back to back, and returns the mean time in seconds.
  [[nodiscard]] double time(const Contender& contender, int executions);

 private:
  /// Returns the array with this number, after replacing it if it is too small.
  void* reserve(int number, std::size_t bytes);
  /// Returns the input array for each execution, after any copying that the contender needs.
  std::vector<void*> prepare_inputs(const Contender& contender, int executions);
  /// Runs the contender on an output full of NaNs, and checks that it preserves the input.
  void run_once(const Contender& contender);

  const Processor& processor_;
  std::map<int, Buffer<std::byte>> buffers_;
  Scalars in_;
  Scalars out_;
  Scalars expected_scalars_;
  void* input_ = nullptr;
  void* output_ = nullptr;
  void* expected_ = nullptr;
  /// A copy of the input that no contender is given.
  void* original_ = nullptr;
};

}  // namespace stagefft::bench

// Runs a Pipeline on a few values from the host, for tests whose results are known.
#pragma once

#include <cstddef>
#include <vector>

#include <stagefft/stagefft.hpp>

namespace stagefft::test {

/// The output has `count` elements, or by default as many as the input.
template <class Out, class In>
std::vector<Out> results_of(const Device& device, const Problem& problem,
                            const std::vector<Operation>& operations, const std::vector<In>& values,
                            std::size_t count = 0) {
  const Buffer<In> in(device, values);
  Buffer<Out> out(device, count > 0 ? count : values.size());
  Pipeline<In, Out>(device, problem, operations).execute(in, out);
  return out.to_host();
}

}  // namespace stagefft::test

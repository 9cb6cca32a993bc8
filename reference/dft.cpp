#include "reference/dft.hpp"

#include <cstddef>
#include <numbers>

namespace stagefft::reference {

LongComplex root_of_unity(std::int64_t power, std::int64_t length, Direction direction) {
  const long double turns = static_cast<long double>(power % length) / length;
  const long double angle = 2 * std::numbers::pi_v<long double> * turns;
  return std::polar(1.0L, direction == Direction::forward ? -angle : angle);
}

std::vector<LongComplex> dft(std::span<const LongComplex> points, Direction direction) {
  const std::size_t length = points.size();
  std::vector<LongComplex> roots;
  roots.reserve(length);
  for (std::int64_t power = 0; power < std::ssize(points); ++power) {
    roots.push_back(root_of_unity(power, std::ssize(points), direction));
  }

  std::vector<LongComplex> bins(length);
  for (std::size_t bin = 0; bin < length; ++bin) {
    for (std::size_t point = 0; point < length; ++point) {
      bins[bin] += points[point] * roots[bin * point % length];
    }
  }
  return bins;
}

}  // namespace stagefft::reference

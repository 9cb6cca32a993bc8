// Families whose sizes are drawn at random, so that no tuning can have seen them.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/common/families.hpp"

namespace stagefft::bench {

/// The figures in the docs are for this seed.
inline constexpr std::uint64_t published_seed = 20270401;

/// Their names begin with "drawn_". Each has `count` sizes, spread evenly over the logarithm of its
/// range. No transform's size is a power of two.
std::vector<Family> drawn_families(Precision precision, std::uint64_t seed, int count = 20);

/// Images and volumes whose sides are unequal powers of two, which the built-in table does not
/// cover. There are seven for each kind.
std::vector<Family> drawn_boxes(Precision precision, std::uint64_t seed);

/// Forty layouts that the built-in table does not cover, each as a family of one shape. They are
/// boxes, middle axes, columns of odd width and images with their channels last, of every kind.
std::vector<Family> drawn_layouts(std::uint64_t seed);

/// Shapes between these two, spread evenly over the logarithm of the range. In every third, the
/// sides are powers of two. Those of the others have no prime factor above 13.
std::vector<Shape> drawn_mixture(std::uint64_t seed, const Shape& least, const Shape& most,
                                 int count);

/// For the CPU: batches of rows and images that stay in cache, lone rows, and rows and images with
/// a few interleaved channels. Their names begin with "drawn_", and their sizes are mixtures.
std::vector<Family> drawn_everyday(Precision precision, std::uint64_t seed);

/// For a GPU: thirty problems of 64 KiB to 128 MiB, each as a family of one shape. They are rows,
/// images and volumes of every kind, with a mixture of sizes.
std::vector<Family> drawn_small_problems(std::uint64_t seed);

/// So many multiples of `unit`.
struct LengthRange {
  std::int64_t least;
  std::int64_t most;
  std::int64_t unit;
  int count = 2;
};

/// Shapes of one length each, from the ranges in turn. None is a power of two, or has a prime
/// factor above 13.
std::vector<Shape> drawn_lengths(std::uint64_t seed, const std::vector<LengthRange>& ranges);

/// Removes "--seed=N" from the arguments, and returns N, or else the published seed.
std::uint64_t take_seed(int& argc, char** argv);

}  // namespace stagefft::bench

#include "plans/problem/factoring.hpp"

#include "plans/base/factors.hpp"
#include "plans/problem/port_edits.hpp"

namespace stagefft::plans {
namespace {

/// Up to this size, a whole convolution fits one block, and is about as fast as two parts.
constexpr std::int64_t one_block_bytes = 64 << 10;
/// The longest P, and the longest Q that takes one pass. A tile holds several columns of each.
constexpr std::int64_t longest_convolved = 640;
constexpr std::int64_t one_pass_bytes = 16 << 10;

/// P: the large primes, and as few of the others as let Q take one pass.
std::int64_t convolved_factor(std::int64_t length, int largest_prime, int point_bytes) {
  std::int64_t large = 1;
  for (const int prime : prime_factors(length)) large *= prime > largest_prime ? prime : 1;
  if (large == 1) return 1;
  for (const std::int64_t small : divisors(length / large)) {
    if (large * small > longest_convolved) break;
    if (length / (large * small) * point_bytes <= one_pass_bytes) return large * small;
  }
  return large;
}

/// One digit of an axis, which counts so many times in its input index and in its frequency.
Axis digit_of(const Transform& whole, std::int64_t size, std::int64_t in_weight,
              std::int64_t out_weight) {
  const Axis& axis = whole.axes.front();
  Axis digit{size, axis.in_stride * in_weight, axis.out_stride * out_weight};
  for (const auto& [port, weight] : {std::pair(&whole.in, in_weight), {&whole.out, out_weight}}) {
    for (const int index : port->affine_indices()) {
      digit.index_strides.set(index, axis.index_strides[index] * weight);
    }
  }
  return digit;
}

}  // namespace

std::optional<Factored> factored(const Transform& transform, int largest_prime) {
  const std::int64_t length = transform.axes.front().size;
  const int point_bytes = complex_bytes(transform.precision);
  const bool plain = transform.kind == Kind::complex && transform.axes.size() == 1 &&
                     !transform.filter && !transform.summed && !transform.input_terms &&
                     !transform.trigonometric && transform.is_in_order(Side::in) &&
                     transform.is_in_order(Side::out);
  if (!plain || length * point_bytes <= one_block_bytes) return std::nullopt;
  const std::int64_t p = convolved_factor(length, largest_prime, point_bytes);
  if (p == 1 || p > longest_convolved) return std::nullopt;
  const std::int64_t q = length / p;

  Factored made{transform, {}};
  Transform& two = made.transform;
  two.axes = {digit_of(transform, p, 1, q), digit_of(transform, q, p, 1)};
  two.in.spans = two.out.spans = {{0, p}, {0, q}};

  // Since k1·n2 = ((k1 + n2)² - k1² - n2²) / 2, three short tables do for one of N twiddles.
  const int sign = transform.direction == Direction::forward ? 1 : -1;
  const auto add_chirp = [&](int rate, int of_n2, int of_k1) {
    const std::int64_t count = (of_n2 * (p - 1)) + (of_k1 * (q - 1)) + 1;
    const Pointwise& work =
        made.twiddles.emplace_back(product_with(two, {{length, 0, count, rate}}));
    two.axes[0].index_strides.set(work.affine_index, of_n2);
    two.axes[1].index_strides.set(work.affine_index, of_k1);
  };
  add_chirp(sign, 1, 1);
  add_chirp(-sign, 1, 0);
  add_chirp(-sign, 0, 1);
  return made;
}

}  // namespace stagefft::plans

// Roots of unity of small order, worked out at compile time for the butterflies. NVRTC has neither
// a constexpr sine nor long double, so this sums Taylor series in 64-bit fixed point. It is plain
// C++, and the CPU's butterflies use it too.
#pragma once

namespace stagefft::kernels {

struct ConstantRoot {
  double re;
  double im;
};

/// The product of two fractions that are counted in units of 2^-64.
constexpr unsigned long long fixed_point_product(unsigned long long a, unsigned long long b) {
  constexpr unsigned long long low = 0xffffffff;
  return ((a >> 32) * (b >> 32)) + ((a >> 32) * (b & low) >> 32) + ((a & low) * (b >> 32) >> 32);
}

/// exp(-2πi·exponent/order), for 0 <= exponent < order.
constexpr ConstantRoot constant_root(int exponent, int order) {
  // Taking out the nearest whole number of quarter turns leaves an angle of at most π/4.
  constexpr unsigned long long quarter_pi = 0xc90fdaa22168c235;
  const int quarters = ((4 * exponent) + (order / 2)) / order;
  const int rest = (4 * exponent) - (quarters * order);
  const auto numerator = static_cast<unsigned>(2 * (rest < 0 ? -rest : rest));
  const auto denominator = static_cast<unsigned>(order);
  const unsigned long long angle =
      (quarter_pi / denominator * numerator) + (quarter_pi % denominator * numerator / denominator);

  // The cosine's first term is 1, which wraps round to 0.
  unsigned long long cosine = 0;
  unsigned long long sine = 0;
  for (unsigned long long power = 1, term = angle; term != 0; ++power) {
    (power % 2 == 0 ? cosine : sine) += power % 4 < 2 ? term : -term;
    term = fixed_point_product(term, angle) / (power + 1);
  }

  ConstantRoot root{rest == 0 ? 1 : 0x1p-64 * static_cast<double>(cosine),
                    (rest < 0 ? 0x1p-64 : -0x1p-64) * static_cast<double>(sine)};
  for (int turn = 0; turn < quarters; ++turn) root = {root.im, -root.re};
  return root;
}

/// All the roots of one order, for loops that are unrolled only after constants are evaluated.
template <int Order>
struct ConstantRoots {
  constexpr ConstantRoots() {
    for (int exponent = 0; exponent < Order; ++exponent)
      of[exponent] = constant_root(exponent, Order);
  }

  ConstantRoot of[Order]{};
};

}  // namespace stagefft::kernels

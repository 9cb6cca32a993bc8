// Prime factors and divisors of positive numbers. Lengths have at most 32 bits, so trial division
// is quick.
#pragma once

#include <cstdint>
#include <vector>

namespace stagefft::plans {

/// Largest first, and with repeats: 5, 3, 2, 2 for 60.
std::vector<int> prime_factors(std::int64_t number);

/// It is 1 for 1.
int largest_prime_factor(std::int64_t number);

/// The stages of a DFT of this length, which are one for each prime factor.
int stage_count(std::int64_t length);

/// In rising order, from 1 to the number itself.
std::vector<std::int64_t> divisors(std::int64_t number);

}  // namespace stagefft::plans

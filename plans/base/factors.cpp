#include "plans/base/factors.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

/// Smallest first.
template <class Visit>
void for_each_prime_factor(std::int64_t number, Visit visit) {
  for (; number % 2 == 0; number /= 2) visit(2);
  for (std::int64_t prime = 3; prime * prime <= number; prime += 2) {
    for (; number % prime == 0; number /= prime) visit(static_cast<int>(prime));
  }
  if (number > 1) visit(static_cast<int>(number));
}

}  // namespace

std::vector<int> prime_factors(std::int64_t number) {
  std::vector<int> primes;
  for_each_prime_factor(number, [&](int prime) { primes.insert(primes.begin(), prime); });
  return primes;
}

int largest_prime_factor(std::int64_t number) {
  int largest = 1;
  for_each_prime_factor(number, [&](int prime) { largest = prime; });
  return largest;
}

int stage_count(std::int64_t length) {
  int count = 0;
  for_each_prime_factor(length, [&](int /*prime*/) { ++count; });
  return count;
}

std::vector<std::int64_t> divisors(std::int64_t number) {
  std::vector<std::int64_t> found = {1};
  // A repeated prime multiplies only the divisors that its previous copy added.
  std::size_t begin = 0;
  int previous = 0;
  for_each_prime_factor(number, [&](int prime) {
    const std::size_t end = found.size();
    for (std::size_t each = prime == previous ? begin : 0; each < end; ++each) {
      found.push_back(found[each] * prime);
    }
    begin = end;
    previous = prime;
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace stagefft::plans

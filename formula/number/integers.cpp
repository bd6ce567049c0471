#include "formula/number/integers.hpp"

#include <algorithm>
#include <utility>

namespace volute {

Size power_mod(Size base, Size exponent, Size m) {
  Size result = 1 % m;
  for (base = modulo(base, m); exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result * base % m;
    base = base * base % m;
  }
  return result;
}

Size inverse_mod(Size a, Size m) {
  // Euclid's algorithm, keeping r = s·a (mod m) for both remainders.
  Size r0 = m, r1 = modulo(a, m), s0 = 0, s1 = 1;
  while (r1 != 0) {
    const Size quotient = r0 / r1;
    r0 = std::exchange(r1, r0 - quotient * r1);
    s0 = std::exchange(s1, s0 - quotient * s1);
  }
  return modulo(s0, m);
}

std::vector<Size> prime_factors(Size n) {
  std::vector<Size> factors;
  for (Size p = 2; p * p <= n; ++p) {
    for (; n % p == 0; n /= p) factors.push_back(p);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

Size largest_prime_factor(Size n) { return n < 2 ? 1 : prime_factors(n).back(); }

bool is_prime(Size n) { return n >= 2 && largest_prime_factor(n) == n; }

std::vector<Size> proper_divisors(Size n) {
  std::vector<Size> divisors;
  for (Size d = 2; d * d <= n; ++d) {
    if (n % d != 0) continue;
    divisors.push_back(d);
    if (d * d != n) divisors.push_back(n / d);
  }
  std::ranges::sort(divisors);
  return divisors;
}

bool is_generator(Size g, Size p) {
  const std::vector<Size> primes = prime_factors(p - 1);
  return modulo(g, p) != 0 &&
         std::ranges::none_of(primes, [&](Size q) { return power_mod(g, (p - 1) / q, p) == 1; });
}

Size smallest_generator(Size p) {
  Size g = 1;
  while (!is_generator(g, p)) ++g;
  return g;
}

}  // namespace volute

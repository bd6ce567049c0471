// The number theory of sizes and indices.
#pragma once

#include <cstdint>
#include <vector>

namespace volute {

/// Sizes, indices and strides. Signed, because mirrored accesses have negative strides.
using Size = std::int64_t;

template <class Container>
Size count_of(const Container& container) {
  return static_cast<Size>(container.size());
}

/// The remainder in [0, m), for m > 0.
constexpr Size modulo(Size a, Size m) { return a % m < 0 ? a % m + m : a % m; }
/// The representative of k mod m that is nearest to zero.
constexpr Size centred(Size k, Size m) {
  return 2 * modulo(k, m) > m ? modulo(k, m) - m : modulo(k, m);
}
constexpr Size floor_div(Size a, Size m) { return (a - modulo(a, m)) / m; }
constexpr Size ceil_div(Size a, Size m) { return floor_div(a + m - 1, m); }
constexpr Size round_up(Size a, Size m) { return ceil_div(a, m) * m; }
constexpr bool is_power_of_two(Size n) { return n > 0 && (n & (n - 1)) == 0; }

/// The largest modulus of the functions below: a product of two residues fits in a Size.
constexpr Size max_modulus = Size{1} << 31;

constexpr Size multiply_mod(Size a, Size b, Size m) { return modulo(a, m) * modulo(b, m) % m; }
Size power_mod(Size base, Size exponent, Size m);
/// The inverse of a, which is coprime to m.
Size inverse_mod(Size a, Size m);

/// In ascending order, with repeats.
std::vector<Size> prime_factors(Size n);
/// 1 for n = 1.
Size largest_prime_factor(Size n);
bool is_prime(Size n);
/// The divisors other than 1 and n, in ascending order.
std::vector<Size> proper_divisors(Size n);

/// Whether the powers of g run through all non-zero residues of the prime p.
bool is_generator(Size g, Size p);
Size smallest_generator(Size p);

}  // namespace volute

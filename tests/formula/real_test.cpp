#include "formula/number/real.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>

#include "formula/number/complex.hpp"
#include "formula/number/decimal.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

namespace precise = boost::multiprecision;
using Precise = precise::number<precise::cpp_bin_float<50>, precise::et_off>;

Precise exactly(const Real& x) {
  const auto [high, low] = x.in_units_of(exponent_of(x));
  return ldexp(Precise(high) + low, exponent_of(x));
}

bool agrees(const Real& x, const Precise& exact, int bits = Real::digits - 2) {
  return abs(exactly(x) - exact) <= ldexp(abs(exact), -bits);
}

TEST_CASE("a Real has its digits at any exponent, as Boost's wider numbers show") {
  Random random(17);
  const auto draw = [&](Size exponent) {
    constexpr Size most = Size{1} << 60;
    return ldexp(Real(random.between(-most, most)) / random.between(1, most), exponent);
  };
  for (int i = 0; i < 2000; ++i) {
    const Size exponent = random.one_in(2) ? random.between(-5000, 5000) : random.between(-9, 90);
    const Real a = draw(exponent), other = draw(exponent - random.between(0, 90));
    const Real b = random.one_in(4) ? other - a : other;
    const Precise x = exactly(a), y = exactly(b);
    INFO(to_string(a) << " and " << to_string(b));
    CHECK(agrees(a + b, x + y));
    CHECK(agrees(a * b, x * y));
    CHECK(agrees(a / b, x / y));
    CHECK(agrees(sqrt(abs(a)), sqrt(abs(x))));
    CHECK(exactly(floor(a)) == floor(x));
    CHECK((a < b) == (x < y));
    CHECK(agrees(abs(a), Precise(to_string(abs(a))), 66));
    CHECK(agrees(from_decimal(scientific(abs(a))), Precise(scientific(abs(a))), 68));

    const Size n = random.between(9, max_modulus), k = random.between(1, n / 8);
    const Precise angle = 2 * acos(Precise(-1)) * k / n;
    CHECK(agrees(root_of_unity(n, k).real(), cos(angle)));
    CHECK(agrees(root_of_unity(n, k).imag(), sin(angle)));
  }
}

TEST_CASE("a Real holds every double and integer, and says when it leaves its own range") {
  for (const double x : {0.0, 5e-324, -2.2e-308, 0.1, 1.7976931348623157e308, HUGE_VAL})
    CHECK(static_cast<double>(Real(x)) == x);
  for (const Size n : {Size{0}, Size{-2049}, (Size{1} << 62) - 1, 1 - (Size{1} << 62)})
    CHECK(static_cast<Size>(Real(n)) == n);
  CHECK(!is_finite(raised(Real(1e300), 1 << 22)));
  CHECK(is_nan(raised(Real(1e-300), 1 << 22)));
  for (const char* text : {"0", "0.1", "1000", "123.45", "0.000123", "1e-05", "1.5e+400"})
    CHECK(to_string(from_decimal(text)) == text);
  CHECK(scientific(from_decimal("9.996"), 3) == "1.00e+01");
}

}  // namespace
}  // namespace volute::test

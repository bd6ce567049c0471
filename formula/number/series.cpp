#include "formula/number/series.hpp"

#include <algorithm>
#include <array>

namespace volute {
namespace {

using Polynomial = std::vector<Real>;

struct Expansion {
  /// The interval of P's argument.
  double low;
  double high;
  /// The most that an error of P counts, relative to the function.
  double weight;
  Real (*coefficient)(int k);
};

Real inverse_factorial(int n) { return n <= 1 ? 1 : inverse_factorial(n - 1) / n; }

int alternating(int k) { return k % 2 == 0 ? -1 : 1; }

/// In the order of Series.
constexpr std::array expansions{
    Expansion{-0.35, 0.35, 0.18, [](int k) { return inverse_factorial(k + 2); }},
    Expansion{0, 0.03, 0.015, [](int k) { return Real(2) / (2 * k + 3); }},
    Expansion{0, 0.25, 0.27, [](int k) { return Real(alternating(k)) / (2 * k + 3); }},
    Expansion{0, 1, 1.2, [](int k) { return alternating(k) * inverse_factorial(2 * k + 3); }},
    Expansion{0, 1, 1.9, [](int k) { return alternating(k) * inverse_factorial(2 * k + 2); }}};

/// T(0) to T(count - 1), on an interval.
std::vector<Polynomial> chebyshev_polynomials(std::size_t count, const Real& low,
                                              const Real& high) {
  const Real slope = 2 / (high - low), offset = -(high + low) / (high - low);
  std::vector<Polynomial> all{{1}, {offset, slope}};
  for (std::size_t n = 2; n < count; ++n) {
    Polynomial next(n + 1);
    for (std::size_t k = 0; k < n; ++k) {
      next[k] += 2 * offset * all[n - 1][k] - (k + 1 < n ? all[n - 2][k] : 0);
      next[k + 1] += 2 * slope * all[n - 1][k];
    }
    all.push_back(std::move(next));
  }
  return all;
}

}  // namespace

// Lanczos's economisation: subtracting a multiple of a Chebyshev polynomial removes the highest
// power, and changes the values by no more than that multiple.
std::vector<double> economised(Series series, int digits) {
  const auto& [low, high, weight, coefficient] = expansions.at(static_cast<std::size_t>(series));
  Real allowed = ldexp(Real(1), -digits - 1) / weight;
  Polynomial p;
  for (int k = 0; abs(coefficient(k)) * raised(Real(high), k) > allowed / 64; ++k)
    p.push_back(coefficient(k));
  for (const std::vector<Polynomial> all = chebyshev_polynomials(p.size(), low, high);;
       p.pop_back()) {
    const Polynomial& highest = all[p.size() - 1];
    const Real multiple = p.back() / highest.back();
    if ((allowed -= abs(multiple)) < 0) break;
    for (std::size_t k = 0; k < p.size(); ++k) p[k] -= multiple * highest[k];
  }
  std::vector<double> coefficients(p.size());
  std::ranges::transform(p, coefficients.begin(),
                         [](const Real& x) { return static_cast<double>(x); });
  return coefficients;
}

// It is 2·atanh(1/3), whose terms each add three bits.
Real natural_log_of_two() {
  Real sum;
  for (int k = Real::digits / 3; k >= 0; --k) sum = sum / 9 + Real(1) / (2 * k + 1);
  return sum * 2 / 3;
}

}  // namespace volute

// A bound on the rounding error of a formula, from its structure alone.
#pragma once

#include <cstdint>
#include <vector>

#include "formula/spl/formula.hpp"

namespace volute {

/// The promise ‖computed - exact‖ ≤ ε · roundings · gain · ‖x‖, in L2 norms on random input.
///
/// A transform or building block of n points has √(1 + log2 n) roundings, and its gain bounds its
/// norm. Roundings add over the factors of a formula, and gains multiply. For a DFT, gain · ‖x‖ is
/// the norm of the result, so this is the usual bound on the relative error. A Map has no such
/// bound, and an infinite gain.
struct ErrorBound {
  Real roundings = 0;
  Real gain = 1;
};

ErrorBound error_bound(const Formula& formula);

/// Seeded values that are uniform in [-1, 1), the same on every machine, and exact in a type with
/// the given number of significant bits.
std::vector<Real> random_reals(Size count, std::uint64_t seed, int bits = 53);

Real norm(const std::vector<Real>& x);
Real distance(const std::vector<Real>& x, const std::vector<Real>& y);

}  // namespace volute

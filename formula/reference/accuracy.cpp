#include "formula/reference/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "formula/error.hpp"
#include "formula/number/reproducible.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/definitions.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

Real roundings_of(Size n) { return std::sqrt(1 + reproducible::log2(n)); }

/// √(‖A‖₁·‖A‖∞) bounds the spectral norm.
Real matrix_gain(const spl::Matrix& matrix, Size rows, Size cols) {
  std::vector<Real> row_sums(rows), col_sums(cols);
  for (Size i = 0; i < rows * cols; ++i) {
    const Real magnitude = abs(matrix.entries[i].value());
    row_sums[i / cols] += magnitude;
    col_sums[i % cols] += magnitude;
  }
  return sqrt(*std::ranges::max_element(row_sums) * *std::ranges::max_element(col_sums));
}

/// Each is √period times an orthogonal matrix, but for weights of √2 on values that are their own
/// mirror image, or that stand for it too.
Real transform_gain(const spl::Transform& node) {
  const Family family = node.family;
  const Ends ends = outputs_on_symmetry(family);
  const bool weighted = ends.first || ends.last || family == Family::Hc2r;
  Real square = family == Family::Irdft ? 2 : is_lapped(family) ? 0.5 : 1;
  for (const Size n : node.extents)
    square *= static_cast<Real>(period_of(family, n) * (weighted ? 2 : 1));
  return sqrt(square);
}

Real largest_entry(const Formula& diagonal) {
  Real largest = 0;
  for (Size i = 0; i < diagonal.rows(); ++i) {
    largest = std::max(largest, abs(diagonal_entry(diagonal, i)));
  }
  return largest;
}

ErrorBound in_sequence(const Formula& f) {
  ErrorBound total;
  for (const Formula& operand : f.operands()) {
    const ErrorBound bound = error_bound(operand);
    total = {total.roundings + bound.roundings, total.gain * bound.gain};
  }
  return total;
}

}  // namespace

ErrorBound error_bound(const Formula& formula) {
  const Size rows = formula.rows(), cols = formula.cols();
  const Real roundings = roundings_of(cols);
  return formula.match(
      [&](const spl::Dft&) {
        return ErrorBound{roundings, sqrt(static_cast<Real>(rows))};
      },
      [&](const spl::Transform& node) {
        return ErrorBound{roundings_of(points_of(node)), transform_gain(node)};
      },
      [&](const spl::Butterfly&) {
        return ErrorBound{roundings, sqrt(Real{2})};
      },
      [&](const spl::Ones&) {
        return ErrorBound{roundings, sqrt(static_cast<Real>(rows * cols))};
      },
      [&](const spl::Matrix& node) {
        return ErrorBound{roundings, matrix_gain(node, rows, cols)};
      },
      [&](const spl::Circulant& node) {
        Real gain = 0;
        for (const Scalar& tap : node.taps) gain += abs(tap.value());
        return ErrorBound{roundings, gain};
      },
      [&](const spl::Fir&) { return error_bound(definition_of(formula)); },
      // A convolution is three transforms.
      [&](const spl::ChirpZ&) {
        return ErrorBound{3 * roundings_of(rows + cols), sqrt(static_cast<Real>(rows * cols))};
      },
      [&](const spl::Stack&) { return error_bound(as_direct_sum(formula)); },
      [&](const spl::Map&) {
        return ErrorBound{1, std::numeric_limits<double>::infinity()};
      },
      [&](const spl::Twiddle&) {
        return ErrorBound{1, 1};
      },
      [&](const spl::Phase&) {
        return ErrorBound{1, 1};
      },
      [&](const spl::Diagonal&) {
        return ErrorBound{1, largest_entry(formula)};
      },
      [&](const spl::RunTimeDiagonal& node) {
        if (!node.through) return ErrorBound{1, largest_entry(formula)};
        // The errors of the entries are relative to the norm of the caller's array.
        const ErrorBound inner = error_bound(*node.through);
        return ErrorBound{1 + inner.roundings,
                          inner.gain * sqrt(static_cast<Real>(node.entries.reals()))};
      },
      [&](const spl::RowSums&) {
        return ErrorBound{roundings, largest_entry(formula)};
      },
      [&](const spl::DirectSum& node) {
        ErrorBound worst{0, 0};
        for (const Formula& summand : node.operands) {
          const ErrorBound bound = error_bound(summand);
          worst = {std::max(worst.roundings, bound.roundings), std::max(worst.gain, bound.gain)};
        }
        return worst;
      },
      [&](const spl::Power& node) {
        const ErrorBound base = in_sequence(formula);
        return ErrorBound{base.roundings * node.exponent, raised(base.gain, node.exponent)};
      },
      [&](const spl::Scaled& node) {
        const ErrorBound bound = in_sequence(formula);
        return ErrorBound{bound.roundings + 1, bound.gain * abs(node.factor.value())};
      },
      // The other leaves only move values, and have no operands.
      [&](const auto&) { return in_sequence(formula); });
}

std::vector<Real> random_reals(Size count, std::uint64_t seed, int bits) {
  std::mt19937_64 engine(seed);
  const double unit = std::ldexp(1.0, 1 - bits);
  std::vector<Real> x(count);
  for (Real& value : x) value = static_cast<double>(engine() >> (64 - bits)) * unit - 1;
  return x;
}

Real norm(const std::vector<Real>& x) {
  Real sum = 0;
  for (const Real& value : x) sum += value * value;
  return sqrt(sum);
}

Real distance(const std::vector<Real>& x, const std::vector<Real>& y) {
  ensure(x.size() == y.size(), "compared vectors have one length");
  Real sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - y[i]) * (x[i] - y[i]);
  return sqrt(sum);
}

}  // namespace volute

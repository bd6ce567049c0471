#include "formula/reference/gain.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "formula/number/reproducible.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/apply.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/definitions.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

/// The most entries that are computed, beyond those of the first two rows.
constexpr Size most_summed_entries = Size{1} << 21;

/// The algebra in which a part is a bound on its magnitude.
struct MagnitudeBounds {
  using Part = double;
  using Values = std::vector<Parts<double>>;

  static bool is_zero(double bound) { return bound == 0; }

  static double sum(std::span<const Weighted<double>> terms) {
    double total = 0;
    for (const auto& [weight, bound] : terms) total += static_cast<double>(abs(weight)) * bound;
    return total;
  }

  std::optional<Values> whole(const Formula& f, const Values& x) {
    const auto* named = f.as<spl::Transform>();
    if (has_definition(f) && (named == nullptr || named->family != Family::Dft))
      return Application(*this)(definition_of(f), x);
    if (named == nullptr && !f.is<spl::Dft>()) return std::nullopt;
    double moduli = 0, largest = 0;
    for (const auto& [re, im] : x) {
      moduli += reproducible::hypot(re, im);
      largest = std::max({largest, re, im});
    }
    // Over the roots of unity of any order, the mean of |cos| + |sin| is below 4/π.
    const double bound =
        std::min(moduli, 4 / std::numbers::pi * static_cast<double>(f.cols()) * largest);
    return Values(f.rows(), {bound, bound});
  }
};

std::vector<Real> row_of(const Formula& formula, Size row) {
  const Domain output = formula.shape().output;
  std::vector<Real> unit(formula.rows() * parts_of(output));
  unit[row] = 1;
  return evaluate_reals(adjoint(formula), output, unit);
}

/// Row k of a family has the frequency k + offset/2.
Size frequency_offset(Family family, Size n) {
  using enum Family;
  if (family == Imdct) return 1 + n;
  if (family == Dst1 || family == Dst2 || family == Dst5 || family == Dst6) return 2;
  const bool whole = family == Dct1 || family == Dct2 || family == Dct5 || family == Dct6;
  return family == Mdct || (is_trigonometric(family) && !whole) ? 1 : 0;
}

/// Frequencies that have the same divisors in common with the period go through the same angles. A
/// norm may weigh the ends, and the second half of R2HC has the sines.
std::vector<Size> distinct_rows(Family family, Size n, Size rows) {
  const Size offset = frequency_offset(family, n), period = 2 * period_of(family, n);
  std::set<std::pair<Size, bool>> seen;
  std::vector<Size> distinct;
  for (Size k = 0; k < rows; ++k) {
    const bool sine = family == Family::R2hc && 2 * k > n;
    if (seen.emplace(std::gcd(2 * k + offset, period), sine).second || k == 1 || k == rows - 1)
      distinct.push_back(k);
  }
  return distinct;
}

}  // namespace

std::vector<Size> leading_rows(const Specification& specification) {
  const Formula& formula = specification.formula;
  const std::optional<spl::Transform> named = as_transform(formula);
  std::vector<Size> values(named ? 1 : formula.rows());
  std::iota(values.begin(), values.end(), 0);
  for (std::size_t axis = 0; named && axis < named->extents.size(); ++axis) {
    const Size n = named->extents[axis];
    const Family family =
        axis + 1 < named->extents.size() ? leading_family(named->family) : named->family;
    const Size rows = transform(family, n).rows();
    const std::vector<Size> own = distinct_rows(family, n, rows);
    for (const Size outer : std::exchange(values, {})) {
      for (const Size k : own) values.push_back(outer * rows + k);
    }
  }
  // The two parts of a complex matrix's result have the same sum.
  const Size parts = parts_of(formula.shape().output);
  std::vector<Size> reals;
  for (const Size value : values) {
    reals.push_back(parts * value);
    if (parts == 2 && formula.linearity() == Linearity::OverReals) reals.push_back(2 * value + 1);
  }
  return reals;
}

std::vector<int> signs_of_row(const Formula& formula, Size row) {
  std::vector<int> signs;
  for (const Real& entry : row_of(formula, row)) signs.push_back(entry < 0 ? -1 : 1);
  return signs;
}

double largest_gain(const Specification& specification) {
  const Formula formula = specification.matrix();
  const Domain input = formula.shape().input;
  const Size reals = formula.cols() * parts_of(input);
  MagnitudeBounds algebra;
  const double bound =
      std::min(std::ranges::max(apply_to_reals(algebra, formula, input, std::vector(reals, 1.0))),
               static_cast<double>(error_bound(formula).gain * sqrt(Real(reals))));
  if (!std::isnormal(bound)) return bound;

  double largest = 0;
  Size left = 2 + most_summed_entries / std::max(reals, formula.rows());
  for (const Size row : leading_rows(specification)) {
    if (left-- == 0) return bound;
    Real sum;
    for (const Real& entry : row_of(formula, row)) sum += abs(entry);
    largest = std::max(largest, static_cast<double>(sum));
    if (largest > 0 && covering_exponent(largest) >= covering_exponent(bound)) return bound;
  }
  return largest;
}

}  // namespace volute

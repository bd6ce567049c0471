#include "formula/algebra.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formula/constructors.hpp"
#include "formula/entries.hpp"
#include "formula/idioms.hpp"
#include "formula/print.hpp"
#include "formula/transforms.hpp"

namespace volute {
namespace {

/// Multiplying circulants takes quadratic time, and a longer one goes through the DFT anyway.
constexpr Size most_multiplied_taps = 512;

/// The product, spelled without factors of 1.
Scalar multiplied(const Scalar& a, const Scalar& b) {
  return a.as_integer() == 1 ? b : b.as_integer() == 1 ? a : a * b;
}

std::optional<Family> inverse_of(Family family) {
  constexpr std::array pairs{
      std::pair{Family::Dft, Family::Idft}, std::pair{Family::Rdft, Family::Irdft},
      std::pair{Family::Dct2, Family::Dct3}, std::pair{Family::Dst2, Family::Dst3}};
  for (const auto& [a, b] : pairs) {
    if (family == a || family == b) return family == a ? b : a;
  }
  return is_lapped(family) ? std::nullopt : std::optional(family);
}

/// A⁻¹ · A is a multiple of the identity. RDFT · IRDFT also clears the parts that IRDFT ignores.
std::optional<Formula> cancel_transforms(const Formula& a, const Formula& b) {
  if (!are_inverses(a, b)) return std::nullopt;
  const spl::Transform named = as_transform(a).value_or(spl::Transform{Family::Dft, {a.rows()}});
  Scalar gain(1);
  for (const Size n : named.extents) gain = multiplied(gain, Scalar(period_of(named.family, n)));
  if (named.family != Family::Rdft) return scaled(gain, identity(a.rows()));
  if (named.extents.size() > 1) return std::nullopt;
  return scaled(gain, hermitian_weights(a.cols(), Scalar(1)));
}

bool is_permutation(const Formula& f) { return is_gather(f) && f.rows() == f.cols(); }

/// Pᵀ · P = I for a permutation or a padding, and the same for the adjoint of roots of unity.
std::optional<Formula> cancel_moves(const Formula& a, const Formula& b) {
  const bool keeps_all = is_permutation(b) || (b.is<spl::Resize>() && b.rows() > b.cols()) ||
                         b.is<spl::Twiddle>() || b.is<spl::Phase>();
  if (!keeps_all || !is_move(a) || to_string(a) != to_string(adjoint(b))) return std::nullopt;
  return identity(a.rows());
}

/// A listed permutation takes in any other. Other pairs merge into one affine index anyway.
std::optional<Formula> multiply_permutations(const Formula& a, const Formula& b) {
  if (a.is<spl::Rotation>() && b.is<spl::Rotation>())
    return rotation(a.rows(), a.as<spl::Rotation>()->shift + b.as<spl::Rotation>()->shift);
  if (!is_permutation(a) || !is_permutation(b) ||
      !(a.is<spl::Permutation>() || b.is<spl::Permutation>()))
    return std::nullopt;
  const std::vector<std::optional<Size>> inner = gather_sources(b);
  std::vector<Size> sources;
  for (const std::optional<Size>& source : gather_sources(a))
    sources.push_back(inner[source.value()].value());
  return std::is_sorted(sources.begin(), sources.end()) ? identity(a.rows()) : permutation(sources);
}

bool is_complex_product(const Formula& a, const Formula& b) {
  return a.linearity() == Linearity::ComplexMatrix || b.linearity() == Linearity::ComplexMatrix;
}

bool is_finite(const Complex& x) { return std::isfinite(std::abs(x)); }

/// Likewise, a listed diagonal takes in any other constant one.
std::optional<Formula> multiply_diagonals(const Formula& a, const Formula& b) {
  const auto is_known = [](const Formula& f) { return is_diagonal(f) && f.shape().constant; };
  if (!is_known(a) || !is_known(b) || !(a.is<spl::Diagonal>() || b.is<spl::Diagonal>()))
    return std::nullopt;
  std::vector<Scalar> entries;
  bool all_ones = true;
  for (Size i = 0; i < a.rows(); ++i) {
    const Complex entry = times(diagonal_entry(a, i), diagonal_entry(b, i));
    if (!is_finite(entry)) return std::nullopt;
    all_ones = all_ones && std::abs(entry - Real{1}) <= 4 * std::numeric_limits<Real>::epsilon();
    entries.push_back(Scalar::of(entry, is_complex_product(a, b)));
  }
  return all_ones ? identity(a.rows()) : diagonal(std::move(entries));
}

/// The taps of a product are the cyclic convolution of its factors'.
std::optional<Formula> multiply_circulants(const Formula& a, const Formula& b) {
  if (!a.is<spl::Circulant>() || !b.is<spl::Circulant>()) return std::nullopt;
  const std::vector<Scalar>&g = a.as<spl::Circulant>()->taps, &h = b.as<spl::Circulant>()->taps;
  const Size n = a.rows(), count = std::min(n, count_of(g) + count_of(h) - 1);
  if (count > most_multiplied_taps) return std::nullopt;
  std::vector<Complex> sums(count);
  for (Size i = 0; i < count_of(g); ++i) {
    for (Size j = 0; j < count_of(h); ++j) sums[(i + j) % n] += times(g[i].value(), h[j].value());
  }
  if (!std::all_of(sums.begin(), sums.end(), is_finite)) return std::nullopt;
  std::vector<Scalar> taps;
  taps.reserve(sums.size());
  for (const Complex& sum : sums) taps.push_back(Scalar::of(sum, is_complex_product(a, b)));
  return circulant(n, std::move(taps));
}

/// By repeated squaring.
std::optional<Formula> raise_circulant(const Formula& base, Size exponent) {
  if (exponent == 1) return base;
  const std::optional<Formula> half = raise_circulant(base, exponent / 2);
  std::optional<Formula> even = half ? multiply_circulants(*half, *half) : std::nullopt;
  return even && exponent % 2 == 1 ? multiply_circulants(*even, base) : even;
}

/// Multiplies the factors from left to right, with all real scalars set aside.
class Collapser {
 public:
  void add(const Formula& factor) {
    const Framed next(factor);
    scalar_ = multiplied(scalar_, next.scalar);
    if (next.core.is<spl::Identity>() ||
        (next.core.is<spl::Tensor>() && axes_of(*next.core.as<spl::Tensor>()).empty()))
      return;
    if (next.core.is<spl::Product>()) {
      for (const Formula& each : next.core.operands()) add(next.around(each));
      return;
    }
    if (!next.core.is<spl::Power>() || !replace(next, collapsed(next.core))) join(next);
  }

  [[nodiscard]] std::optional<Formula> result(Size rows) const {
    if (!changed_) return std::nullopt;
    std::vector<Formula> factors;
    factors.reserve(factors_.size());
    for (const Framed& each : factors_) factors.push_back(each.around(each.core));
    if (factors.empty()) factors.push_back(identity(rows));
    if (scalar_.value() != Complex(1)) factors.front() = scaled(scalar_, factors.front());
    return product(factors);
  }

 private:
  bool replace(const Framed& frame, const std::optional<Formula>& core) {
    if (!core) return false;
    changed_ = true;
    add(frame.around(*core));
    return true;
  }

  void join(const Framed& next) {
    constexpr std::array joins{cancel_transforms, cancel_moves, multiply_permutations,
                               multiply_diagonals, multiply_circulants};
    for (const auto& each : joins) {
      if (factors_.empty() || !factors_.back().is_like(next)) break;
      if (const std::optional<Formula> joined = each(factors_.back().core, next.core)) {
        factors_.pop_back();
        replace(next, joined);
        return;
      }
    }
    factors_.push_back(next);
  }

  Scalar scalar_{1};
  std::vector<Framed> factors_;
  bool changed_ = false;
};

}  // namespace

Framed::Framed(const Formula& formula) : core(formula) {
  for (;;) {
    const auto* multiple = core.as<spl::Scaled>();
    const auto* node = core.as<spl::Tensor>();
    const std::vector<Axis> axes = node != nullptr ? axes_of(*node) : std::vector<Axis>();
    if (multiple != nullptr && !multiple->factor.is_complex()) {
      scalar = multiplied(scalar, multiple->factor);
      core = Formula(multiple->operands[0]);
    } else if (axes.size() == 1) {
      left *= axes[0].left;
      right *= axes[0].right;
      core = axes[0].operand;
    } else {
      return;
    }
  }
}

Formula Framed::around(const Formula& formula) const {
  std::vector<Formula> operands{formula};
  if (left > 1) operands.insert(operands.begin(), identity(left));
  if (right > 1) operands.push_back(identity(right));
  return tensor(operands);
}

bool are_inverses(const Formula& a, const Formula& b) {
  if (a.is<spl::Dft>() && b.is<spl::Dft>())
    return a.rows() == b.rows() &&
           (a.as<spl::Dft>()->root + b.as<spl::Dft>()->root) % a.rows() == 0;
  const auto *x = a.as<spl::Transform>(), *y = b.as<spl::Transform>();
  return x != nullptr && y != nullptr && x->extents == y->extents &&
         inverse_of(x->family) == y->family;
}

std::optional<Formula> collapsed(const Formula& formula) {
  if (const auto* node = formula.as<spl::Power>()) {
    if (node->exponent == 0 || !node->operands[0].is<spl::Circulant>()) return std::nullopt;
    return raise_circulant(node->operands[0], node->exponent);
  }
  if (!formula.is<spl::Product>()) return std::nullopt;
  Collapser collapser;
  collapser.add(formula);
  return collapser.result(formula.rows());
}

}  // namespace volute

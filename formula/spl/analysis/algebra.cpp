#include "formula/spl/analysis/algebra.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/analysis/filters.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/print.hpp"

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
      std::pair{Family::Dft, Family::Idft},  std::pair{Family::Rdft, Family::Irdft},
      std::pair{Family::Dct2, Family::Dct3}, std::pair{Family::Dst2, Family::Dst3},
      std::pair{Family::Dct6, Family::Dct7}, std::pair{Family::Dst6, Family::Dst7},
      std::pair{Family::R2hc, Family::Hc2r}};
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
  return std::ranges::is_sorted(sources) ? identity(a.rows()) : permutation(sources);
}

bool is_complex_product(const Formula& a, const Formula& b) {
  return a.linearity() == Linearity::ComplexMatrix || b.linearity() == Linearity::ComplexMatrix;
}

bool is_one(const Complex& z) { return same_magnitude(1 + abs(z - 1), 1); }

/// The entries of a diagonal or the taps of a circulant, before they are spelled.
struct Constants {
  std::vector<Complex> values;
  bool complex;
  bool are_taps;

  /// A long filter goes through the DFT, where only its largest taps count.
  [[nodiscard]] bool are_safe() const {
    Magnitudes all;
    Real largest;
    for (const Complex& value : values) {
      all |= Magnitudes(value);
      largest = std::max({largest, abs(value.real()), abs(value.imag())});
    }
    const Size zeros = std::ranges::count(values, Complex());
    const bool long_filter = are_taps && count_of(values) - zeros > most_direct_taps;
    return (long_filter ? Magnitudes(largest) : all).is_safe();
  }

  [[nodiscard]] Formula as_matrix(Size n) const {
    if (!are_taps && std::ranges::all_of(values, is_one)) return identity(n);
    std::vector<Scalar> scalars;
    scalars.reserve(values.size());
    for (const Complex& value : values) scalars.push_back(Scalar::of(value, complex));
    return are_taps ? circulant(n, std::move(scalars)) : diagonal(std::move(scalars));
  }
};

/// A listed diagonal takes in any other constant one.
std::optional<Constants> multiply_diagonals(const Formula& a, const Formula& b) {
  const auto is_known = [](const Formula& f) { return is_diagonal(f) && f.shape().constant; };
  if (!is_known(a) || !is_known(b) || !(a.is<spl::Diagonal>() || b.is<spl::Diagonal>()))
    return std::nullopt;
  Constants entries{{}, is_complex_product(a, b), false};
  for (Size i = 0; i < a.rows(); ++i)
    entries.values.push_back(diagonal_entry(a, i) * diagonal_entry(b, i));
  return entries;
}

std::optional<Constants> taps_of(const Formula& f) {
  const auto* node = f.as<spl::Circulant>();
  if (node == nullptr) return std::nullopt;
  Constants taps{{}, f.linearity() == Linearity::ComplexMatrix, true};
  for (const Scalar& tap : node->taps) taps.values.push_back(tap.value());
  return taps;
}

/// The taps of a product of circulants of size n are the cyclic convolution of its factors'.
std::optional<Constants> convolve(Size n, const std::optional<Constants>& g,
                                  const std::optional<Constants>& h) {
  if (!g || !h) return std::nullopt;
  const Size count = std::min(n, count_of(g->values) + count_of(h->values) - 1);
  if (count > most_multiplied_taps) return std::nullopt;
  Constants taps{std::vector<Complex>(count), g->complex || h->complex, true};
  for (Size i = 0; i < count_of(g->values); ++i) {
    for (Size j = 0; j < count_of(h->values); ++j)
      taps.values[(i + j) % n] += g->values[i] * h->values[j];
  }
  return taps;
}

/// By repeated squaring.
std::optional<Constants> raise_circulant(const Formula& base, Size exponent) {
  if (exponent <= 1) return exponent == 1 ? taps_of(base) : std::nullopt;
  const std::optional<Constants> half = raise_circulant(base, exponent / 2);
  const std::optional<Constants> even = convolve(base.rows(), half, half);
  return exponent % 2 == 1 ? convolve(base.rows(), even, taps_of(base)) : even;
}

/// Multiplies the factors from left to right.
class Collapser {
 public:
  Collapser(const Formula& formula, Scalars scalars) : formula_(formula), scalars_(scalars) {
    if (formula.is<spl::Product>() || formula.is<spl::Power>()) add(formula);
  }

  [[nodiscard]] std::optional<Formula> result() const {
    if (!changed_) return std::nullopt;
    std::vector<Formula> factors;
    for (const Framed& each : factors_)
      factors.push_back(times(each.scalar, each.around(each.core)));
    const bool in_front = scalars_ == Scalars::InFront && !factors.empty();
    if (in_front) {
      factors.front() = times(pending_, factors.front());
    } else if (factors.empty() || !is_one(pending_.value())) {
      factors.push_back(times(pending_, identity(formula_.cols())));
    }
    return product(factors);
  }

 private:
  static Formula times(const Scalar& scalar, const Formula& f) {
    return is_one(scalar.value()) ? f : scaled(scalar, f);
  }

  void add(const Formula& factor) {
    Framed next(factor);
    carry(next.scalar, factor.rows());
    const auto* multiple = next.core.as<spl::Scaled>();
    if (next.core.is<spl::Identity>() ||
        (next.core.is<spl::Tensor>() && axes_of(*next.core.as<spl::Tensor>()).empty()))
      return;
    if (multiple != nullptr && !multiple->factor.is_complex()) return add(next.around(next.core));
    if (next.core.is<spl::Product>()) {
      for (const Formula& each : next.core.operands()) add(next.around(each));
      return;
    }
    next.scalar = scalars_ == Scalars::Stay ? std::exchange(pending_, Scalar(1)) : Scalar(1);
    const auto* repeated = next.core.as<spl::Power>();
    std::optional<Formula> one =
        repeated != nullptr
            ? listed(next.scalar, raise_circulant(repeated->operands[0], repeated->exponent), next)
            : std::nullopt;
    if (!one && !factors_.empty() && factors_.back().is_like(next)) {
      one = joined(factors_.back(), next);
      if (one) factors_.pop_back();
    }
    if (!one) return factors_.push_back(next);
    changed_ = true;
    add(next.around(*one));
  }

  void carry(const Scalar& scalar, Size n) {
    if (scalars_ == Scalars::Stay && !may_merge(pending_.value().real(), scalar.value().real()))
      factors_.emplace_back(scaled(std::exchange(pending_, Scalar(1)), identity(n)));
    pending_ = multiplied(pending_, scalar);
  }

  [[nodiscard]] std::optional<Formula> joined(const Framed& a, const Framed& b) const {
    if (a.core.is<spl::Identity>()) return std::nullopt;  // It keeps two scalars apart.
    for (const auto& join : {cancel_transforms, cancel_moves, multiply_permutations}) {
      if (const std::optional<Formula> core = join(a.core, b.core))
        return times(a.scalar, times(b.scalar, *core));
    }
    std::optional<Constants> constants = multiply_diagonals(a.core, b.core);
    if (!constants) constants = convolve(b.core.rows(), taps_of(a.core), taps_of(b.core));
    return constants ? listed(multiplied(a.scalar, b.scalar), constants, b) : std::nullopt;
  }

  /// The scalar goes into the constants that it normalises.
  [[nodiscard]] std::optional<Formula> listed(const Scalar& scalar,
                                              std::optional<Constants> constants,
                                              const Framed& frame) const {
    if (!constants) return std::nullopt;
    for (Complex& value : constants->values) value *= scalar.value();
    if (scalars_ == Scalars::Stay && !constants->are_safe()) return std::nullopt;
    return constants->as_matrix(frame.core.rows());
  }

  const Formula& formula_;
  Scalars scalars_;
  /// The scalars since the last factor, or all of them if they go in front.
  Scalar pending_{1};
  std::vector<Framed> factors_;
  bool changed_ = false;
};

}  // namespace

Framed::Framed(const Formula& formula) : core(formula) {
  for (;;) {
    const auto* multiple = core.as<spl::Scaled>();
    const auto* node = core.as<spl::Tensor>();
    const std::vector<Axis> axes = node != nullptr ? axes_of(*node) : std::vector<Axis>();
    if (multiple != nullptr && !multiple->factor.is_complex() &&
        may_merge(scalar.value().real(), multiple->factor.value().real())) {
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

std::optional<Formula> collapsed(const Formula& formula, Scalars scalars) {
  return Collapser(formula, scalars).result();
}

}  // namespace volute

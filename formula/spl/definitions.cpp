#include "formula/spl/definitions.hpp"

#include <bit>
#include <cstdint>

#include "formula/spl/blocks.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"

namespace volute {
namespace {

enum class Wave { Cosine, Sine };

/// The matrix with entry wave(2π·(j + a/2)(k + b/2)/period) in row k and column j.
Formula waves(const Formula& f, Wave wave, Size a, Size b) {
  const auto& [family, extents] = *f.as<spl::Transform>();
  const Size period = period_of(family, extents[0]), rows = f.rows(), cols = f.cols();
  const Size quarter_turn = wave == Wave::Sine ? period : 0;
  return real_part_of(phase(rows, 4 * period, {quarter_turn - a * b, -2 * a, 0}) *
                      take(rows, period) * dft(period) * pad(period, cols) *
                      phase(cols, 2 * period, {0, -b, 0}));
}

Formula in_one_dimension(const Formula& f, Family family, Size n) {
  const Scalar one(1), two(2), half = one / two;
  const auto trigonometric = [&](Wave wave, Size a, Size b) {
    const auto [first, last] = inputs_on_symmetry(family);
    const Formula sums = scaled(two, waves(f, wave, a, b));
    return first || last ? sums * weighted_ends(n, first ? half : one, last ? half : one) : sums;
  };
  switch (family) {
    case Family::Dft: return dft(n, -1);
    case Family::Idft: return dft(n, 1);
    // The real bins are exactly real, so that their angle is 0 or π.
    case Family::Rdft:
      return hermitian_weights(n, one) * take(bins_of(n), n) * dft(n) * as_complex(n);
    case Family::Irdft:
      return real_parts(n) * dft(n, 1) * pad(n, bins_of(n)) * hermitian_weights(n, two);
    case Family::Dct1:
    case Family::Dct5: return trigonometric(Wave::Cosine, 0, 0);
    case Family::Dct2:
    case Family::Dct6: return trigonometric(Wave::Cosine, 1, 0);
    case Family::Dct3:
    case Family::Dct7: return trigonometric(Wave::Cosine, 0, 1);
    case Family::Dct4:
    case Family::Dct8: return trigonometric(Wave::Cosine, 1, 1);
    case Family::Dst1:
    case Family::Dst5: return trigonometric(Wave::Sine, 2, 2);
    case Family::Dst2:
    case Family::Dst6: return trigonometric(Wave::Sine, 1, 2);
    case Family::Dst3:
    case Family::Dst7: return trigonometric(Wave::Sine, 2, 1);
    case Family::Dst4:
    case Family::Dst8: return trigonometric(Wave::Sine, 1, 1);
    case Family::Dht: return real_part_of(scaled(one + Scalar::imaginary_unit(), dft(n)));
    case Family::R2hc:
      return interleaved(halfcomplex(n, bins_of(n)) * in_one_dimension(f, Family::Rdft, n));
    case Family::Hc2r:
      return interleaved(in_one_dimension(f, Family::Irdft, n) *
                         adjoint(halfcomplex(n, bins_of(n))));
    case Family::Mdct: return waves(f, Wave::Cosine, 1 + n, 1);
    case Family::Imdct: return waves(f, Wave::Cosine, 1, 1 + n);
    case Family::Wht: break;
  }
  std::vector<Formula> butterflies{identity(1)};
  for (Size size = 1; size < n; size *= 2) butterflies.push_back(butterfly());
  return tensor(butterflies);
}

Formula between_chirps(const Chirps& chirps) {
  const Size n = chirps.before.size(), m = chirps.after.size();
  const auto length = static_cast<Size>(std::bit_ceil(static_cast<std::uint64_t>(n + m - 1)));
  return diagonal(chirps.after) * slice(length, n - 1, m) *
         scaled(Scalar(1) / Scalar(length), dft(length, 1)) *
         row_sums(dft(length) * pad(length, n + m - 1) * diagonal(chirps.kernel)) * dft(length) *
         pad(length, n) * diagonal(chirps.before);
}

}  // namespace

bool has_definition(const Formula& formula) {
  constexpr Size most_products = Size{1} << 24;
  const auto* node = formula.as<spl::Power>();
  const auto* base = node != nullptr ? node->operands[0].as<spl::Circulant>() : nullptr;
  if (base == nullptr)
    return formula.is<spl::Transform>() || formula.is<spl::Adjoint>() || formula.is<spl::Fir>() ||
           formula.is<spl::ChirpZ>();
  return count_of(base->taps) * node->exponent > std::max<Size>(64, most_products / formula.rows());
}

Formula definition_of(const Formula& formula) {
  if (const auto* node = formula.as<spl::Power>()) {
    const std::vector<Scalar>& taps = node->operands[0].as<spl::Circulant>()->taps;
    const Size n = formula.rows();
    const Formula spectrum = row_sums(dft(n) * pad(n, count_of(taps)) * diagonal(taps));
    const Formula filter =
        scaled(Scalar(1) / Scalar(n), dft(n, 1)) * power(spectrum, node->exponent) * dft(n);
    return formula.linearity() == Linearity::RealMatrix ? real_part_of(filter) : filter;
  }
  if (const auto* node = formula.as<spl::Fir>()) {
    const Size n = formula.cols();
    return slice(n, n - formula.rows(), formula.rows()) * circulant(n, node->taps);
  }
  if (formula.is<spl::ChirpZ>()) return between_chirps(chirps_of(formula));
  if (formula.is<spl::Adjoint>()) {
    const Formula& operand = formula.operands()[0];
    return adjoint(operand.is<spl::Transform>() ? definition_of(operand) : operand);
  }
  const auto& [family, extents] = *formula.as<spl::Transform>();
  if (extents.size() == 1) return in_one_dimension(formula, family, extents[0]);

  const Formula last = transform(family, extents.back());
  const std::vector<Size> leading(extents.begin(), extents.end() - 1);
  if (!is_real_dft(family)) return tensor(transform(family, leading), last);
  const bool forward = family == Family::Rdft;
  const Formula others = transform(leading_family(family), leading);
  const Formula rows = tensor(identity(others.rows()), last);
  const Formula columns = tensor(others, identity(bins_of(extents.back())));
  return forward ? columns * rows : rows * columns;
}

}  // namespace volute

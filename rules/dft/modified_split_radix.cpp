// The split-radix algorithm with rescaled sub-transforms, after Van Buskirk, and Johnson and Frigo.
//
// Dividing output k of each DFT(n/4) by s(n/4, k), and of its parent by s(n, k), turns the twiddle
// between them into 1 - i·tan or cot - i, which takes two multiplications and not four. The even
// half is scaled to match, at a cost that from 64 points up is less than the saving.

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// s(n, k): 1 up to n = 4, and then s(n/4, k) times the larger part of the root w(n, k).
Scalar scale(Size n, Size k) {
  if (n <= 4) return Scalar(1);
  k %= n / 4;
  const Scalar root = Scalar::root(n, k),
               part = 8 * k <= n ? real_part(root) : imaginary_part(root);
  return n <= 16 ? part : scale(n / 4, k) * part;
}

template <class Entry>
Formula diagonal_of(Size n, Entry entry) {
  std::vector<Scalar> entries;
  for (Size k = 0; k < n; ++k) entries.push_back(entry(k));
  return diagonal(entries);
}

/// The diagonal of s(from, k)/s(to, k).
Formula rescaling(Size n, Size from, Size to) {
  if (from == to) return identity(n);
  return diagonal_of(n, [&](Size k) { return scale(from, k) / scale(to, k); });
}

/// DFT(n) with output k divided by s(level·n, k), for a level of 0, 1, 2 or 4.
Formula scaled_dft(Size n, Size root, Size level) {
  if (n <= 2) return n == 1 ? identity(1) : rescaling(2, 0, 2 * level) * butterfly();
  const Size m = n / 4, even_level = level == 4 ? 2 : 2 * level;
  const Size odd_scale = level == 0 ? 0 : n, even_scale = even_level * n / 2;
  const auto twiddle = [&](Size sign) {
    return diagonal_of(m, [&](Size k) {
      return Scalar::root(n, sign * root * k) * scale(m, k) / scale(odd_scale, k);
    });
  };
  // The odd inputs are x[4j + 1] and x[4j - 1], so that their twiddles are conjugates.
  const Formula odd = rescaling(2 * m, odd_scale, even_scale) *
                      tensor(phase(2, 4, {0, root, 0}) * butterfly(), identity(m)) *
                      direct_sum(twiddle(1), twiddle(-1)) *
                      tensor(identity(2), scaled_dft(m, root, 1)) * embedded(m, rotation(m, 1)) *
                      stride(2 * m, 2);
  return rescaling(n, even_scale, level * n) * tensor(butterfly(), identity(2 * m)) *
         direct_sum(scaled_dft(2 * m, root, even_level), odd) * stride(n, 2);
}

}  // namespace

extern const Rule modified_split_radix{
    .name = "ModifiedSplitRadix",
    .identity =
        "DFT(4m) = (F(2) (x) I(2m)) * (DFT(2m) (+) (B (x) I(m)) * (W(1) * S (+) W(-1) * S) * "
        "(I(2) (x) S^-1 * DFT(m)) * P) * L(4m, 2)",
    .where =
        "P puts the inputs x[4j + 1] before the inputs x[4j - 1]; "
        "S is the diagonal of Johnson and Frigo's scale factors for m points; "
        "W(s) is the diagonal of w^(sj) for j < m, with w the root of DFT(4m); "
        "B = Diag([1, w^m]) * F(2)",
    .for_codelets_only = true,
    .applications =
        [](const Formula& f) {
          const auto* node = f.as<spl::Dft>();
          const Size n = f.rows();
          const bool applies = node != nullptr && std::abs(node->root) == 1 && is_power_of_two(n) &&
                               n >= 64 && n <= 256;
          return std::vector<RuleApplication>(applies ? 1 : 0);
        },
    .apply =
        [](const Formula& f, const RuleApplication&) {
          return scaled_dft(f.rows(), f.as<spl::Dft>()->root, 0);
        }};

}  // namespace volute::rules

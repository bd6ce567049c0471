// Rader's algorithm for real and for symmetric data, which halve its convolution.

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/dft/convolutions.hpp"
#include "rules/real/orders.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

bool is_large_prime(Size p) { return p >= smallest_padded_prime && is_prime(p); }

/// The diagonal of Re(factor · exp(-2πi·j/p)), with its first n rows in the order j = 1, g, g², …
Formula kernel_of(const Scalar& factor, Size p, Size n) {
  return take(n, p) * powers(p, smallest_generator(p)) *
         real_part_of(scaled(factor, phase(p, p, {0, -1, 0})));
}

/// The mean of that kernel, wrapped round to m points, if its n entries add up to -1.
Scalar mean_of_kernel(const Scalar& factor, Size p, Size n, Size m) {
  const Scalar first = real_part(factor * Scalar::root(p, p - 1));
  return (m == n ? Scalar(-1) : Scalar(-2) - first) / Scalar(m);
}

Formula in_powers_of_inverse(Size p) { return powers(p, inverse_mod(smallest_generator(p), p)); }

/// The first (p + 1)/2 values of a DFT of p points on even data, from the first of that data.
Formula even_dft(Size p, const Formula& backward, const Formula& forward) {
  const Size h = p / 2, m = forward.rows();
  const Scalar two(2);
  const Formula mirrored = embedded(h + 1, reversal(h)) * embedded(1, twice(h));
  const Formula gather = embedded(0, take(h, 2 * h), 1) * in_powers_of_inverse(p) * mirrored;
  const Formula scatter =
      take(h + 1, p) * transpose(powers(p, smallest_generator(p))) * embedded(0, twice(h), 1);
  const Formula sums = dft(m) * wrapped_kernel(h, m) * kernel_of(two, p, h);
  return scatter * embedded(0, take(h, m) * backward, 1) *
         embedded(0, spectrum_after_first(scaled(Scalar(1) / Scalar(m), sums)), 1) *
         exchange_with_first(m, mean_of_kernel(two, p, h, m), two) *
         embedded(0, forward * pad(m, h), 1) * gather;
}

/// The values 1 to (p - 1)/2 of i times the DFT of odd data, from those of that data. The kernel
/// changes its sign after half a period, and a twist by half a turn makes it cyclic.
Formula odd_dft(Size p, const Formula& backward, const Formula& forward) {
  const Size h = p / 2, m = forward.rows();
  const Formula negated = scaled(Scalar(-1), identity(h)), twist = phase(h, 2 * h, {0, 1, 0});
  const Formula mirrored =
      rotation(p, 1) * pad(p, 2 * h) * direct_sum(identity(h), negated * reversal(h)) * twice(h);
  const Formula gather = take(h, p) * in_powers_of_inverse(p) * mirrored;
  const Formula scatter = take(h, p) * rotation(p, -1) *
                          transpose(powers(p, smallest_generator(p))) * pad(p, 2 * h) *
                          embedded(h, negated) * twice(h);
  const Formula sums =
      dft(m) * wrapped_kernel(h, m) * twist * kernel_of(Scalar(2) * Scalar::imaginary_unit(), p, h);
  return scatter * adjoint(twist) * take(h, m) * backward *
         row_sums(scaled(Scalar(1) / Scalar(m), sums)) * forward * pad(m, h) * twist * gather;
}

}  // namespace

// As Rader's rule, for the Hartley transform: its kernel cos + sin is real, and so is the
// convolution. H makes the bins of the Hartley values j and p - j.
extern const Rule real_rader{
    .name = "RealRader",
    .identity =
        "RDFT(p) = H * Transpose(P) * (Take(p - 1, m) * IRDFT(m) (+) I(1)) * (D (+) I(1)) * K * "
        "(RDFT(m) * Pad(m, p - 1) (+) I(1)) * Q",
    .where =
        "P = Powers(p, g), for a generator g mod the prime p; "
        "Q is the same for the inverse of g; "
        "D is 1/m times the diagonal of the spectrum of the kernel cos + sin, with 1 in bin 0; "
        "K adds bin 0 to x[0] for the first output, and x[0] to a multiple of bin 0 for the "
        "others; "
        "H makes bin j of the Hartley values j and p - j",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          const Size p = size_in(Family::Rdft, f);
          if (!is_large_prime(p)) return applications;
          for (const Size m : cyclic_lengths(p - 1))
            applications.push_back(
                {{m}, {transform(Family::Irdft, m), transform(Family::Rdft, m)}});
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size p = f.cols(), m = application.parameters[0], bins = bins_of(m);
          const Scalar one(1), i = Scalar::imaginary_unit();
          const Formula sums =
              take(bins, m) * dft(m) * wrapped_kernel(p - 1, m) * kernel_of(one + i, p, p - 1);
          const Formula convolution =
              direct_sum(take(p - 1, m) * application.children[0], real_parts(1)) *
              embedded(0, spectrum_after_first(scaled(one / Scalar(m), sums)), 1) *
              exchange_with_first(bins, mean_of_kernel(one + i, p, p - 1, m)) *
              direct_sum(application.children[1] * pad(m, p - 1), as_complex(1));
          return hermitian_weights(p, (one - i) / Scalar(2)) * adjoint(halfcomplex(p)) *
                 transpose(powers(p, smallest_generator(p))) * convolution *
                 in_powers_of_inverse(p);
        }};

// Good-Thomas for 2p: the inputs x[2j] and x[p - 2j] are two sequences of the period p, with the
// symmetry of the whole. P makes them the parts of one complex sequence. C is its DFT, a real
// matrix that is a cyclic convolution of (p - 1)/2 points. B makes y[k] and y[p - k] of the parts
// of bin k.
extern const Rule symmetric_rader{
    .name = "SymmetricRader",
    .identity = "DCT1(p + 1) = B * C * P with C through IDFT(m) and DFT(m), and so DST1(p - 1)",
    .where =
        "P makes the complex values x[2j] + i * x[p - 2j]; "
        "C is the DFT of p points on symmetric data, a cyclic convolution of (p - 1)/2 points; "
        "B makes y[k] and y[p - k] of the two parts of bin k",
    .for_loops_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          if (!is_large_prime(half_period_of_type_one(f))) return applications;
          for (const Size m : cyclic_lengths(half_period_of_type_one(f) / 2))
            applications.push_back({{m}, {dft(m, 1), dft(m, -1)}});
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows(), p = half_period_of_type_one(f), h = n / 2;
          const Formula &backward = application.children[0], &forward = application.children[1];
          const bool even = n > p;
          const Formula sequences =
              even ? evens_then_odds_reversed(n)
                   : rotation(n, h) * embedded(0, reversal(h), h) * stride(n, 2);
          const Formula bins =
              unpack(h) * (even ? even_dft : odd_dft)(p, backward, forward) * pack(h);
          return embedded(h, even ? reversal(h) : scaled(Scalar(-1), reversal(h))) *
                 tensor(butterfly(), identity(h)) * embedded(h, alternating_signs(h)) *
                 stride(n, 2) * interleaved(bins) * stride(n, h) * sequences;
        }};

}  // namespace volute::rules

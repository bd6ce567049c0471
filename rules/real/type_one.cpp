// DCT-I and DST-I, which are the DFTs of even and of odd sequences.

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/real/orders.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// x[0], …, x[n - 1], x[n - 2], …, x[1].
Formula even_extension(Size n) {
  if (n == 2) return identity(2);
  return embedded(n, take(n - 2, n - 1) * reversal(n - 1) * take(n - 1, n)) * twice(n);
}

/// 0, x[0], …, x[n - 1], 0, -x[n - 1], …, -x[0].
Formula odd_extension(Size n) {
  const Formula after_zero = rotation(n + 1, 1) * pad(n + 1, n);
  return direct_sum(after_zero, after_zero * scaled(Scalar(-1), reversal(n))) * twice(n);
}

}  // namespace

// As loops these two do twice the work that is needed. In a codelet the simplifier removes most of
// that.
extern const Rule cosine_extension{
    .name = "EvenExtension",
    .identity = "DCT1(n) = Re(RDFT(2n - 2) * E)",
    .where =
        "E extends the input to x[0], ..., x[n - 1], x[n - 2], ..., x[1]; "
        "Re takes the real parts",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dct1, f);
          return n == 0 ? std::vector<RuleApplication>{}
                        : one_application({transform(Family::Rdft, 2 * n - 2)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          return interleaved(real_parts(f.rows()) * application.children[0] *
                             even_extension(f.rows()));
        }};

extern const Rule sine_extension{
    .name = "OddExtension",
    .identity = "DST1(n) = Re(bins 1 to n of i * RDFT(2n + 2) * E)",
    .where =
        "E extends the input to 0, x[0], ..., x[n - 1], 0, -x[n - 1], ..., -x[0]; "
        "Re takes the real parts",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dst1, f);
          return n == 0 ? std::vector<RuleApplication>{}
                        : one_application({transform(Family::Rdft, 2 * n + 2)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows();
          return interleaved(real_parts(n) * take(n, n + 2) * rotation(n + 2, -1) *
                             scaled(Scalar::imaginary_unit(), application.children[0]) *
                             odd_extension(n));
        }};

// A decimation in time. P puts the even inputs first, and B makes y[k] and y[n - 1 - k] of the two
// children's outputs k; the middle one is the longer child's last.
extern const Rule splitting{
    .name = "Splitting",
    .identity =
        "DCT1(2m + 1) = B * (DCT1(m + 1) (+) DCT2(m)) * P, and "
        "DST1(2m + 1) = B * (DST2(m + 1) (+) DST1(m)) * P",
    .where =
        "P puts the inputs at even places first; "
        "B makes y[k] and y[2m - k] as the sum and difference of the children's outputs k, and "
        "y[m] as the longer child's last",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const Size m = f.rows() / 2;
      if (m == 0 || f.rows() % 2 == 0) return {};
      if (size_in(Family::Dct1, f) > 0)
        return one_application({transform(Family::Dct1, m + 1), transform(Family::Dct2, m)});
      if (size_in(Family::Dst1, f) > 0)
        return one_application({transform(Family::Dst2, m + 1), transform(Family::Dst1, m)});
      return {};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size m = f.rows() / 2;
          return embedded(m, reversal(m + 1)) * embedded(0, tensor(butterfly(), identity(m)), 1) *
                 embedded(m, rotation(m + 1, -1)) * direct_sum(application.children) *
                 evens_then_odds(f.rows());
        }};

// A decimation in time of the symmetric sequence of the period km, for an odd k. Of its k
// subsequences, the first is symmetric itself, and those from r and from k - r are mirror images.
// So q = (k - 1)/2 real DFTs give all their spectra, and for each bin those are Hermitian in r,
// which makes the butterflies backward real DFTs. X picks the subsequences, and Y the outputs.
extern const Rule symmetric_cooley_tukey{
    .name = "SymmetricCooleyTukey",
    .identity =
        "DCT1(km/2 + 1) = Y * (IRDFT(k) (x) I(m/2 + 1)) * Conj * W * (DCT1(m/2 + 1) (+) I(q) (x) "
        "RDFT(m)) * X, and so DST1(km/2 - 1)",
    .where =
        "q = (k - 1)/2, for an odd k; "
        "X picks the first q + 1 subsequences with the stride k of the even extension; "
        "W is the diagonal of the twiddles; "
        "Y picks the outputs, some from their mirror images",
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          const Size half = half_period_of_type_one(f);
          if (half % 2 == 0) return applications;
          const bool even = f.rows() > half;
          for (const Size k : proper_divisors(half)) {
            const Size m = 2 * half / k;
            applications.push_back(
                {{k, m},
                 {transform(Family::Irdft, k), transform(Family::Rdft, m),
                  even ? transform(Family::Dct1, m / 2 + 1) : transform(Family::Dst1, m / 2 - 1)}});
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size k = application.parameters[0], m = application.parameters[1];
          const Size half = k * m / 2, q = k / 2, rows = m / 2, h = rows + 1;
          const bool even = f.rows() > half;
          const auto mirror = [&](Size n) {
            return even ? reversal(n) : scaled(Scalar(-1), reversal(n));
          };
          // The inputs and outputs of a DST lack the zeros at both ends.
          const auto with_ends = [&](Size n) {
            return even ? identity(n) : rotation(n, 1) * pad(n, n - 2);
          };
          // The first subsequence, and then the others as the columns of m rows.
          const Formula others = stride(q * rows, rows);
          const Formula subsequences = embedded(h, direct_sum(others, others * mirror(q * rows))) *
                                       embedded(rows, rotation(half + 1 - rows, 1)) *
                                       embedded(0, stride(half, k), 1);
          const Formula first =
              as_complex(h) * with_ends(h) * application.children[2] * transpose(with_ends(h));
          const Formula spectra = stride(h * q, q) * tensor(application.children[1], identity(q));
          // Fold conjugates the mirror images, which changes the sign of an imaginary part.
          const auto as_part = [&](Size n) {
            return even ? as_complex(n) : pack(n) * tensor(identity(n), reversal(2) * pad(2, 1));
          };
          return interleaved(
              transpose(with_ends(half + 1)) * adjoint(as_part(half + 1)) * fold(k, m) *
              as_part(k * h) * tensor(application.children[0], identity(h)) *
              conjugation((q + 1) * h) * twiddles((q + 1) * h, h, -1, k * m) *
              direct_sum(first, even ? spectra : scaled(Scalar::imaginary_unit(), spectra)) *
              subsequences * with_ends(half + 1));
        }};

}  // namespace volute::rules

// Cosine and sine transforms of the types 2 to 4. Every factor here is orthogonal up to a constant,
// so the error grows as slowly as a DFT's. The recursions that divide by cosines, or that sum their
// outputs up, do not have that property, and are left out.

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/real/orders.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// The parameter of Folding.
constexpr Size merged_sums = 0;
constexpr Size separate_sums = 1;

}  // namespace

// In the order P, the even inputs and then the odd ones backwards, all angles step alike.
extern const Rule makhoul{
    .name = "Makhoul",
    .identity = "DCT2(n) = Halfcomplex * Conj * 2 * Phase(n/2 + 1, 4n, [0, -1]) * RDFT(n) * P",
    .where =
        "P puts the inputs at even places first, and then the others backwards; "
        "Halfcomplex puts the real part of bin k at k, and its imaginary part at n - k",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dct2, f);
          return n == 0 ? std::vector<RuleApplication>{}
                        : one_application({transform(Family::Rdft, n)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows(), h = bins_of(n);
          return interleaved(halfcomplex(n) * conjugation(h) *
                             scaled(Scalar(2), phase(h, 4 * n, {0, -1, 0})) *
                             application.children[0] * evens_then_odds_reversed(n));
        }};

extern const Rule even_odd{
    .name = "EvenOdd",
    .identity = "DCT2(2m) = L(2m, m) * (DCT2(m) (+) DCT4(m)) * (F(2) (x) I(m)) * (I(m) (+) J(m))",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const Size n = size_in(Family::Dct2, f);
      if (n == 0 || n % 2 != 0) return {};
      return one_application({transform(Family::Dct2, n / 2), transform(Family::Dct4, n / 2)});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size m = f.rows() / 2;
          return stride(2 * m, m) * direct_sum(application.children) *
                 tensor(butterfly(), identity(m)) * embedded(m, reversal(m));
        }};

// Q makes the complex values x[2j] + i·x[n - 1 - 2j].
extern const Rule half_size_cosine{
    .name = "HalfSizeCosine",
    .identity =
        "DCT4(2h) = Adjoint(Q) * Conj * 2 * Phase(h, 4h, [0, -1]) * DFT(h) * "
        "Phase(h, 16h, [-1, -4]) * Q",
    .where = "Q makes the complex values x[2j] + i * x[2h - 1 - 2j]",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dct4, f);
          return n == 0 || n % 2 != 0 ? std::vector<RuleApplication>{}
                                      : one_application({dft(n / 2)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows(), h = n / 2;
          const Formula pairs = pack(h) * stride(n, h) * evens_then_odds_reversed(n);
          return interleaved(adjoint(pairs) * conjugation(h) *
                             scaled(Scalar(2), phase(h, 2 * n, {0, -1, 0})) *
                             application.children[0] * phase(h, 8 * n, {-1, -4, 0}) * pairs);
        }};

// P is as for Makhoul's rule, with the odd inputs negated. That sequence changes its sign after n
// values, so for an odd n the signs S = 1, -1, 1, … make it periodic. O puts the real part of bin d
// that far before the middle output, and its imaginary part that far after it.
extern const Rule real_odd_cosine{
    .name = "RealOddCosine",
    .identity = "DCT4(n) = O * 2 * Phase(n/2 + 1, 8n, [n, -2]) * RDFT(n) * S * P",
    .where =
        "P puts the inputs at even places first, and then the others backwards and negated; "
        "S = Diag([1, -1, 1, ...]); "
        "O puts the real part of bin d that far before the middle output, and its imaginary part "
        "that far after it",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dct4, f);
          return n % 2 == 0 || n == 1 ? std::vector<RuleApplication>{}
                                      : one_application({transform(Family::Rdft, n)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows(), h = bins_of(n);
          return interleaved(direct_sum(reversal(h), reversal(h - 1)) * halfcomplex(n) *
                             scaled(Scalar(2), phase(h, 8 * n, {n, -2, 0})) *
                             application.children[0] * alternating_signs(n) *
                             evens_then_odds_reversed(n) * alternating_signs(n));
        }};

// The same with a complex DFT, and so with twice the operations outside a codelet.
extern const Rule odd_cosine{
    .name = "OddCosine",
    .identity = "DCT4(n) = Re(2 * Phase(n, 8n, [-1, -2]) * DFT(n) * Phase(n, 2n, [0, -1])) * P",
    .where =
        "P puts the inputs at even places first, and then the others backwards and negated; "
        "Re takes the real parts",
    .applications =
        [](const Formula& f) {
          const Size n = size_in(Family::Dct4, f);
          return n % 2 == 0 ? std::vector<RuleApplication>{} : one_application({dft(n)});
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows();
          return real_part_of(scaled(Scalar(2), phase(n, 8 * n, {-1, -2, 0})) *
                              application.children[0] * phase(n, 2 * n, {0, -1, 0})) *
                 evens_then_odds_reversed(n) * alternating_signs(n);
        }};

extern const Rule sine_as_cosine{
    .name = "SineAsCosine",
    .identity = "DST2(n) = J(n) * DCT2(n) * Diag([1, -1, 1, ...]), and the same for type 4",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (size_in(Family::Dst2, f) > 0) return one_application({transform(Family::Dct2, f.rows())});
      if (size_in(Family::Dst4, f) > 0) return one_application({transform(Family::Dct4, f.rows())});
      return {};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          return reversal(f.rows()) * application.children[0] * alternating_signs(f.rows());
        }};

// The quarters a, b, c, d of the input fold into -d - J·c and a - J·b. Those sums merge into the
// child's first stage, or are a stage of their own.
extern const Rule folding{.name = "Folding",
                          .identity =
                              "MDCT(2h) = 1/2 * DCT4(2h) * (Ones(1, 2) (x) I(2h)) * "
                              "(-I(h) (+) I(h) (+) -J(2h)) * Rotate(4h, h)",
                          .applications = [](const Formula& f) -> std::vector<RuleApplication> {
                            const Size n = size_in(Family::Mdct, f);
                            if (n == 0) return {};
                            return {{{merged_sums}, {transform(Family::Dct4, n)}},
                                    {{separate_sums}, {transform(Family::Dct4, n)}}};
                          },
                          .apply =
                              [](const Formula& f, const RuleApplication& application) {
                                const Size n = f.rows(), h = n / 2;
                                const Formula sum = application.parameters[0] == merged_sums
                                                        ? ones(1, 2)
                                                        : tagged(ones(1, 2), {Parameter::Unroll});
                                return scaled(Scalar(1) / Scalar(2), application.children[0]) *
                                       tensor(sum, identity(n)) *
                                       direct_sum({scaled(Scalar(-1), identity(h)), identity(h),
                                                   scaled(Scalar(-1), reversal(n))}) *
                                       rotation(2 * n, h);
                              }};

}  // namespace volute::rules

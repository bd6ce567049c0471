// DFTs of composite size. Every child has the power of its parent's root that fits its size.
#include <numeric>

#include "formula/spl/constructors.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// The pairs DFT(k), DFT(m) for DFT(km).
std::vector<RuleApplication> factor_pairs(const Formula& f) {
  std::vector<RuleApplication> applications;
  if (!f.is<spl::Dft>()) return applications;
  for (const Size k : proper_divisors(f.rows())) {
    const Size m = f.rows() / k;
    applications.push_back({{k, m}, {dft(k, root_of(f)), dft(m, root_of(f))}});
  }
  return applications;
}

/// The parts of an application from factor_pairs, under the names that they have in the identities.
struct Split {
  Split(const Formula& f, const RuleApplication& application)
      : dft_k(application.children[0]),
        dft_m(application.children[1]),
        k(application.parameters[0]),
        m(application.parameters[1]),
        root(root_of(f)) {}

  Formula dft_k;
  Formula dft_m;
  Size k;
  Size m;
  Size root;
};

}  // namespace

extern const Rule base{
    .name = "Base",
    .identity = "DFT(1) = I(1) and DFT(2) = F(2)",
    .applications =
        [](const Formula& f) {
          return std::vector<RuleApplication>(f.is<spl::Dft>() && f.rows() <= 2 ? 1 : 0);
        },
    .apply = [](const Formula& f,
                const RuleApplication&) { return f.rows() == 1 ? identity(1) : butterfly(); }};

extern const Rule cooley_tukey{
    .name = "CooleyTukey",
    .identity = "DFT(km) = (DFT(k) (x) I(m)) * T(km, m) * (I(k) (x) DFT(m)) * L(km, k)",
    .applications = factor_pairs,
    .apply = [](const Formula& f, const RuleApplication& application) {
      const auto [dft_k, dft_m, k, m, root] = Split(f, application);
      return tensor(dft_k, identity(m)) * twiddles(k * m, m, root) * tensor(identity(k), dft_m) *
             stride(k * m, k);
    }};

extern const Rule cooley_tukey_in_frequency{
    .name = "CooleyTukeyDif",
    .identity = "DFT(km) = L(km, m) * (I(k) (x) DFT(m)) * T(km, m) * (DFT(k) (x) I(m))",
    .applications = factor_pairs,
    .apply = [](const Formula& f, const RuleApplication& application) {
      const auto [dft_k, dft_m, k, m, root] = Split(f, application);
      return stride(k * m, m) * tensor(identity(k), dft_m) * twiddles(k * m, m, root) *
             tensor(dft_k, identity(m));
    }};

// Both children work on whole vectors, and one transposition stands between them.
extern const Rule four_step{
    .name = "FourStep",
    .identity = "DFT(km) = (DFT(k) (x) I(m)) * T(km, m) * L(km, k) * (DFT(m) (x) I(k))",
    .for_loops_only = true,
    .applications = factor_pairs,
    .apply = [](const Formula& f, const RuleApplication& application) {
      const auto [dft_k, dft_m, k, m, root] = Split(f, application);
      return tensor(dft_k, identity(m)) * twiddles(k * m, m, root) * stride(k * m, k) *
             tensor(dft_m, identity(k));
    }};

// Applied again to DFT(m), this sorts one digit in each pass, and never needs a digit reversal.
extern const Rule stockham{
    .name = "Stockham",
    .identity = "DFT(km) = (DFT(m) (x) I(k)) * L(km, m) * T(km, m) * (DFT(k) (x) I(m))",
    .for_loops_only = true,
    .applications = factor_pairs,
    .apply = [](const Formula& f, const RuleApplication& application) {
      const auto [dft_k, dft_m, k, m, root] = Split(f, application);
      return tensor(dft_m, identity(k)) * stride(k * m, m) * twiddles(k * m, m, root) *
             tensor(dft_k, identity(m));
    }};

// The self-sorting algorithm of Johnson and Burrus. A first step in frequency and a last one in
// time leave only the highest and the lowest digit of the index to be exchanged. One codelet does
// that for a square of values, so every stage writes just where it has read.
extern const Rule self_sorting{
    .name = "SelfSorting",
    .identity =
        "DFT(kmk) = (DFT(k) (x) I(mk)) * (T(km, m) (x) I(k)) * (I(k) (x) DFT(m) (x) I(k)) * "
        "Exchange * T(kmk, mk) * (DFT(k) (x) I(mk))",
    .where =
        "Exchange is (I(k) (x) L(km, m)) * L(kmk, k), which exchanges the two digits of size k",
    .for_loops_only = true,
    .for_one_array_only = true,
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications;
          for (const Size k : {2, 3, 4, 5, 7}) {
            if (const Size m = f.rows() / (k * k); f.is<spl::Dft>() && f.rows() % (k * k) == 0)
              applications.push_back(
                  {{k, m}, {dft(k, root_of(f)), dft(m, root_of(f)), dft(k, root_of(f))}});
          }
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const auto [last, dft_m, k, m, root] = Split(f, application);
          const Formula square =
              tagged(tensor(application.children[2], identity(k)), {Parameter::Unroll});
          const Formula columns = tensor(identity(k), stride(m * k, m)) *
                                  tensor(square, identity(m)) *
                                  tensor(identity(k), stride(m * k, k));
          const Formula exchange = tensor(identity(k), stride(k * m, m)) * stride(k * m * k, k);
          return tensor(last, identity(m * k)) * tensor(twiddles(k * m, m, root), identity(k)) *
                 tensor({identity(k), dft_m, identity(k)}) *
                 tagged(exchange * twiddles(k * m * k, m * k, root) * columns,
                        {Parameter::Enclosed});
        }};

// One radix-2 step on the even inputs, and one radix-4 step on the odd ones. With w the root of
// DFT(4m), W(s) is the diagonal of w^(sj), and B = (F(2) ⊗ I(2)) · (I(2) ⊕ diag(1, w^m) · F(2)).
extern const Rule split_radix{
    .name = "SplitRadix",
    .identity =
        "DFT(4m) = (B (x) I(m)) * (I(2m) (+) W(1) (+) W(3)) * "
        "(DFT(2m) (+) (I(2) (x) DFT(m)) * L(2m, 2)) * L(4m, 2)",
    .where =
        "W(s) is the diagonal of w^(sj) for j < m, with w the root of DFT(4m); "
        "B = (F(2) (x) I(2)) * (I(2) (+) Diag([1, w^m]) * F(2))",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (!f.is<spl::Dft>() || f.rows() % 4 != 0) return {};
      return one_application({dft(f.rows() / 2, root_of(f)), dft(f.rows() / 4, root_of(f))});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows(), m = n / 4, root = root_of(f);
          const Formula butterflies =
              tensor(butterfly(), identity(2)) *
              direct_sum(identity(2), phase(2, 4, {0, root, 0}) * butterfly());
          const Formula odd = tensor(identity(2), application.children[1]) * stride(2 * m, 2);
          return tensor(tagged(butterflies, {Parameter::Unroll}), identity(m)) *
                 direct_sum(
                     {identity(2 * m), phase(m, n, {0, root, 0}), phase(m, n, {0, 3 * root, 0})}) *
                 direct_sum(application.children[0], odd) * stride(n, 2);
        }};

// Coprime factors need no twiddles: the input is indexed by a·m + b·k, and the output by the
// Chinese remainder theorem, with e = 1 (mod k), e = 0 (mod m), and f the other way round.
extern const Rule good_thomas{
    .name = "GoodThomas",
    .identity =
        "DFT(km) = Transpose(Residues(k, m, e, f)) * (DFT(k) (x) DFT(m)) * "
        "Residues(k, m, m, k)",
    .where = "k and m are coprime; e is 1 mod k and 0 mod m; f is 0 mod k and 1 mod m",
    .applications =
        [](const Formula& f) {
          std::vector<RuleApplication> applications = factor_pairs(f);
          std::erase_if(applications, [](const RuleApplication& application) {
            return std::gcd(application.parameters[0], application.parameters[1]) != 1;
          });
          return applications;
        },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const auto [dft_k, dft_m, k, m, root] = Split(f, application);
          return transpose(residues(k, m, m * inverse_mod(m, k), k * inverse_mod(k, m))) *
                 tensor(dft_k, dft_m) * residues(k, m, m, k);
        }};

}  // namespace volute::rules

// The DCTs and DSTs of types 5 to 8, which are the DFTs of symmetric sequences with an odd period.
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/real/orders.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

/// In an odd period, half a step from a line of symmetry is a whole number of steps from the next
/// line. So an index with a half is one of type 5 in reverse, and the other index gets signs.
struct Reflection {
  Family family;
  Family of;
  bool inputs;
  bool outputs;
};

constexpr std::array reflections{Reflection{Family::Dct6, Family::Dct5, true, false},
                                 Reflection{Family::Dct7, Family::Dct5, false, true},
                                 Reflection{Family::Dct8, Family::Dst5, true, true},
                                 Reflection{Family::Dst6, Family::Dst5, true, false},
                                 Reflection{Family::Dst7, Family::Dst5, false, true},
                                 Reflection{Family::Dst8, Family::Dct5, true, true}};

const Reflection* find_reflection(const Formula& f) {
  for (const Reflection& each : reflections) {
    if (size_in(each.family, f) > 0) return &each;
  }
  return nullptr;
}

}  // namespace

// As loops this does twice the work that is needed. In a codelet the simplifier removes that.
extern const Rule odd_type_extension{
    .name = "OddPeriod",
    .identity =
        "DCT5(n) = R * RDFT(2n - 1) * E, and DST5(n) = R * Slice(n + 1, 1, n) * i * RDFT(2n + 1) * "
        "E",
    .where =
        "E extends the input to one period, evenly for the cosines and oddly for the sines; R "
        "takes real parts",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      for (const Family family : {Family::Dct5, Family::Dst5}) {
        if (const Size n = size_in(family, f); n > 0)
          return one_application({transform(Family::Rdft, period_of(family, n))});
      }
      return {};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Size n = f.rows();
          const Formula& spectrum = application.children[0];
          if (size_in(Family::Dct5, f) > 0) {
            const Formula even =
                n == 1 ? identity(1) : embedded(n, reversal(n - 1) * slice(n, 1, n - 1)) * twice(n);
            return interleaved(real_parts(n) * spectrum * even);
          }
          const Formula odd =
              direct_sum(transpose(slice(n + 1, 1, n)), scaled(Scalar(-1), reversal(n))) * twice(n);
          return interleaved(real_parts(n) * slice(n + 1, 1, n) *
                             scaled(Scalar::imaginary_unit(), spectrum) * odd);
        }};

extern const Rule odd_type_reflection{
    .name = "Reflection",
    .identity =
        "DCT6(n) = S * DCT5(n) * J(n), DCT7(n) = J(n) * DCT5(n) * S, DST8(n) = S * J(n) * DCT5(n) "
        "* S * J(n), and so DST6, DST7 and DCT8 with DST5",
    .where = "S is the diagonal of alternating signs",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const Reflection* reflection = find_reflection(f);
      if (reflection == nullptr) return {};
      return one_application({transform(reflection->of, f.rows())});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Reflection& reflection = *find_reflection(f);
          const Formula mirror = reversal(f.rows()), signs = alternating_signs(f.rows());
          Formula result = application.children[0];
          if (reflection.outputs) result = mirror * result * signs;
          return reflection.inputs ? signs * result * mirror : result;
        }};

}  // namespace volute::rules

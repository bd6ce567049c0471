// A transform's inverse is its adjoint, but for weights, so it needs no rules of its own: every
// ruletree of the one is run backwards for the other.

#include <array>

#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/transforms.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

struct Inverse {
  Family family;
  Family of;
  /// What its input is multiplied by, for the size n.
  Formula (*weights)(Size n);
};

Scalar half() { return Scalar(1) / Scalar(2); }

constexpr std::array inverses{
    Inverse{Family::Irdft, Family::Rdft, [](Size n) { return hermitian_weights(n, Scalar(2)); }},
    Inverse{Family::Dct3, Family::Dct2, [](Size n) { return weighted_ends(n, half(), Scalar(1)); }},
    Inverse{Family::Dst3, Family::Dst2, [](Size n) { return weighted_ends(n, Scalar(1), half()); }},
    Inverse{Family::Imdct, Family::Mdct, identity},
};

const Inverse* find_inverse(const Formula& f) {
  for (const Inverse& inverse : inverses) {
    if (size_in(inverse.family, f) > 0) return &inverse;
  }
  return nullptr;
}

}  // namespace

extern const Rule backwards{
    .name = "Adjoint",
    .identity =
        "IRDFT = Adjoint(RDFT) * Weights, and so for DCT3 and DCT2, DST3 and DST2, IMDCT and MDCT",
    .where =
        "Weights is a diagonal: it doubles the bins of IRDFT that have a mirror image and keeps "
        "the real part of the others, halves the first input of DCT3 and the last of DST3, and is "
        "I for IMDCT",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      const Inverse* inverse = find_inverse(f);
      if (inverse == nullptr) return {};
      return one_application({transform(inverse->of, size_in(inverse->family, f))});
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          const Inverse& inverse = *find_inverse(f);
          return adjoint(application.children[0]) * inverse.weights(size_in(inverse.family, f));
        }};

}  // namespace volute::rules

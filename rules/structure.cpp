// The rules that carry a ruletree through a typed formula, so that it is searched like a named one.
#include <algorithm>

#include "formula/constructors.hpp"
#include "formula/entries.hpp"
#include "formula/unrolled.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

bool is_small_matrix(const Formula& f) {
  const bool constant =
      f.is<spl::Butterfly>() || f.is<spl::Ones>() || f.is<spl::Matrix>() || f.is<spl::Circulant>();
  return constant && std::max(f.rows(), f.cols()) <= 64 && unrolled_size(f) <= 1024;
}

}  // namespace

const Rule direct{
    .name = "Direct",
    .identity = "A = A, for a permutation, a diagonal or a small matrix",
    .ways =
        [](const Formula& f) { return std::vector<Way>(is_move(f) || is_small_matrix(f) ? 1 : 0); },
    .apply = [](const Formula& f, const Way&) { return f; },
    .is_outdone = has_many_constants};

const Rule given{.name = "Given",
                 .identity = "A = B, by an identity of the user's",
                 .ways = [](const Formula&) { return std::vector<Way>(); },
                 .apply = [](const Formula&, const Way& way) { return way.children[0]; }};

const Rule operands{
    .name = "Operands",
    .identity = "op(A, B, ...) = op(A, B, ...), with each operand broken down by itself",
    .ways = [](const Formula& f) -> std::vector<Way> {
      if (f.operands().empty()) return {};
      Way way;
      for (const Formula& operand : f.operands()) {
        if (!is_move(operand)) way.children.push_back(operand);
      }
      return {way};
    },
    .apply =
        [](const Formula& f, const Way& way) {
          std::vector<Formula> replaced = f.operands();
          auto child = way.children.begin();
          for (Formula& operand : replaced) {
            if (!is_move(operand)) operand = *child++;
          }
          return with_operands(f, replaced);
        },
    .is_outdone =
        [](const Formula& f) {
          return !collapse.ways(f).empty() || !group.ways(f).empty() || !filter.ways(f).empty();
        }};

}  // namespace volute::rules

// The rules that carry a ruletree through a typed formula, so that it is searched like a named one.
#include <algorithm>

#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/analysis/unrolled.hpp"
#include "formula/spl/constructors.hpp"
#include "rules/rule.hpp"

namespace volute::rules {
namespace {

bool is_small_matrix(const Formula& f) {
  const bool constant =
      f.is<spl::Butterfly>() || f.is<spl::Ones>() || f.is<spl::Matrix>() || f.is<spl::Circulant>();
  return constant && std::max(f.rows(), f.cols()) <= 64 && unrolled_size(f) <= 1024;
}

}  // namespace

extern const Rule direct{
    .name = "Direct",
    .identity = "A = A",
    .where = "A is a permutation, a diagonal or a small matrix",
    .applications =
        [](const Formula& f) {
          return std::vector<RuleApplication>(is_move(f) || is_small_matrix(f) ? 1 : 0);
        },
    .apply = [](const Formula& f, const RuleApplication&) { return f; },
    .is_outdone = has_many_constants};

extern const Rule given{
    .name = "Given",
    .identity = "A = B",
    .where = "A and B are the two sides of an identity from --rules",
    .applications = [](const Formula&) { return std::vector<RuleApplication>(); },
    .apply = [](const Formula&,
                const RuleApplication& application) { return application.children[0]; }};

extern const Rule operands{
    .name = "Operands",
    .identity = "op(A, B, ...) = op(A, B, ...), with each operand broken down by itself",
    .where = "op is any operator; A and B are its operands",
    .applications = [](const Formula& f) -> std::vector<RuleApplication> {
      if (f.operands().empty()) return {};
      RuleApplication application;
      for (const Formula& operand : f.operands()) {
        if (!is_move(operand)) application.children.push_back(operand);
      }
      return {application};
    },
    .apply =
        [](const Formula& f, const RuleApplication& application) {
          std::vector<Formula> replaced = f.operands();
          auto child = application.children.begin();
          for (Formula& operand : replaced) {
            if (!is_move(operand)) operand = *child++;
          }
          return with_operands(f, replaced);
        },
    .is_outdone =
        [](const Formula& f) {
          return !collapse.applications(f).empty() || !group.applications(f).empty() ||
                 !filter.applications(f).empty();
        }};

}  // namespace volute::rules

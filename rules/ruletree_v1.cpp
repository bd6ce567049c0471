// Format version 1 differs in two respects. Its schedules are sets of words, of which some
// contradict each other. And the child of Collapse may be for another form of the shorter product.
#include <algorithm>

#include "formula/error.hpp"
#include "formula/spl/analysis/algebra.hpp"
#include "formula/spl/constructors.hpp"
#include "rules/ruletree_syntax.hpp"

namespace volute {
namespace {

void resolve_contradictions(std::vector<Schedule>& settings) {
  const auto has = [&](const char* word) {
    return std::ranges::count(settings, parse_setting(word)) > 0;
  };
  for (const auto& [more, less] : {std::pair("busy", "lean"), std::pair("crowded", "sparse")}) {
    if (!has(more) || !has(less)) continue;
    std::erase(settings, parse_setting(more));
    std::erase(settings, parse_setting(less));
  }
  if (has("tableless")) std::erase(settings, parse_setting("computed"));
}

/// Nothing for the form that Collapse gives. The others have all scalars in front, or a factor of 1
/// there that is left of scalars that cancel.
std::vector<std::optional<Formula>> forms_below(const WrittenNode& node, const Formula& formula) {
  std::vector<std::optional<Formula>> forms{std::nullopt};
  for (const Scalars scalars : {Scalars::Stay, Scalars::InFront}) {
    const std::optional<Formula> shorter =
        node.rule == rules::collapse.name ? collapsed(formula, scalars) : std::nullopt;
    if (!shorter) continue;
    std::vector factors = shorter->is<spl::Product>() ? shorter->operands() : std::vector{*shorter};
    factors.front() = scaled(Scalar(1), factors.front());
    forms.insert(forms.end(), {*shorter, product(factors)});
  }
  return forms;
}

bool upgrade_children(WrittenNode& node, const Formula& formula) try {
  const std::vector<Formula> children = breakdown_at(node, formula).application.children;
  return std::equal(node.children.begin(), node.children.end(), children.begin(), upgrade_from_v1);
} catch (const BadInput&) {
  return false;
}

}  // namespace

bool upgrade_from_v1(WrittenNode& node, const Formula& formula) {
  resolve_contradictions(node.settings);
  for (const std::optional<Formula>& form : forms_below(node, formula)) {
    // Another form is an identity like a user's.
    WrittenNode reading = node;
    if (form) {
      reading.rule = rules::given.name;
      reading.given = form;
    }
    if (!upgrade_children(reading, formula)) continue;
    node = std::move(reading);
    return true;
  }
  return false;
}

}  // namespace volute

#include "explorer/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/edit_distance.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"
#include "rewrite/identities/identities.hpp"

namespace volute {
namespace {

void collect_terms(const Formula& formula, Path& path, std::vector<Subterm>& terms) {
  terms.push_back({formula, path});
  path.push_back(0);
  for (const Formula& operand : formula.operands()) {
    collect_terms(operand, path, terms);
    ++path.back();
  }
  path.pop_back();
}

Size largest_parameter(const Rewrite& rewrite) {
  return rewrite.parameters.empty() ? 0 : *std::ranges::max_element(rewrite.parameters);
}

std::string what_applies(const Formula& term, const std::string& name, const RuleSet& rules) {
  std::vector<std::string> applications, others;
  for (const Rewrite& rewrite : rewrites_of(term, rules)) {
    if (rewrite.name == name) applications.push_back(rewrite.head);
    if (others.empty() || others.back() != rewrite.name) others.emplace_back(rewrite.name);
  }
  if (others.empty()) return "no rule applies to the whole of it";
  return fmt::format("what applies to the whole of it: {}",
                     fmt::join(applications.empty() ? others : applications, ", "));
}

/// The rule of a step with any parameters, and the number of its term if it has one. A name may
/// have spaces in it, but no digits. So the rule ends before a number, or after its parentheses.
std::pair<std::string, std::string> rule_and_place(const std::string& step) {
  const std::size_t mark =
      std::min({step.find_first_of("(0123456789"), step.find(" -"), step.size()});
  const bool has_parameters = mark < step.size() && step[mark] == '(';
  const std::size_t end =
      has_parameters ? std::min(step.find(')', mark), step.size() - 1) + 1 : mark;
  std::string rule = boost::trim_copy(step.substr(0, end)),
              place = boost::trim_copy(step.substr(end));
  for (const std::string_view filler : {"at", "to"}) {
    if (place.starts_with(filler) && place != filler)
      place = boost::trim_copy(place.substr(filler.size()));
    if (rule.ends_with(fmt::format(" {}", filler))) rule.resize(rule.size() - filler.size() - 1);
  }
  return {rule, place};
}

}  // namespace

std::vector<Subterm> terms_of(const Formula& formula) {
  std::vector<Subterm> terms;
  Path path;
  collect_terms(formula, path, terms);
  return terms;
}

std::size_t term_number(const std::string& text, const Formula& formula) {
  const std::size_t count = terms_of(formula).size();
  std::size_t number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (status != std::errc() || end != text.data() + text.size() || number >= count)
    throw BadInput(
        fmt::format("there is no term '{:.60}'", text),
        fmt::format("give a number from 0 to {}; 'terms' at the prompt lists them", count - 1));
  return number;
}

Formula with_term(const Formula& formula, std::span<const std::size_t> path,
                  const Formula& replacement) {
  if (path.empty()) return replacement;
  std::vector<Formula> operands = formula.operands();
  operands[path.front()] = with_term(operands[path.front()], path.subspan(1), replacement);
  return with_operands(formula, operands);
}

std::vector<Rewrite> rewrites_of(const Formula& term, const RuleSet& rules) {
  std::vector<Rewrite> all;
  for (const auto& [rule, application] : rules.breakdowns(term)) {
    if (rule != &rules::direct && rule != &rules::operands)
      all.push_back({rule->name, rule->identity, rule->where,
                     head_text(*rule, application.parameters), application.parameters,
                     untagged(rule->apply(term, application))});
  }
  for (const NamedIdentity& each : all_identities()) {
    for (const auto& [parameters, result] : each.applications(term))
      all.push_back({each.name, each.identity, each.where,
                     head_text({.name = each.name}, parameters), parameters, result});
  }
  return all;
}

std::vector<std::string> rewrite_names() {
  std::vector<std::string> names{std::string(rules::given.name)};
  for (const Rule* rule : all_rules()) names.emplace_back(rule->name);
  for (const NamedIdentity& each : all_identities()) names.emplace_back(each.name);
  return names;
}

std::string canonical_rewrite_name(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == '-' || c == '_' || c == ' ' || c == '\t'; });
  const std::vector<std::string> names = rewrite_names();
  for (const std::string& each : names) {
    if (lower_case(each) == key) return each;
  }
  throw BadInput(fmt::format("unknown rule '{:.60}'", name),
                 did_you_mean(key, names, "'volute rules' lists them"));
}

Derivation derive(const Formula& formula, const std::string& step, const RuleSet& rules) {
  const auto [rule, place] = rule_and_place(step);
  const std::size_t opening = std::min(rule.find('('), rule.size());
  const std::string name = canonical_rewrite_name(rule.substr(0, opening));
  std::string head = name + rule.substr(opening);
  std::erase(head, ' ');
  const std::vector<Subterm> terms = terms_of(formula);
  const std::size_t first = place.empty() ? 0 : term_number(place, formula),
                    end = place.empty() ? terms.size() : first + 1;
  for (std::size_t i = first; i < end; ++i) {
    std::vector<Rewrite> applications = rewrites_of(terms.at(i).formula, rules);
    std::erase_if(applications, [&](const Rewrite& application) {
      return head == name ? application.name != name : application.head != head;
    });
    if (applications.empty()) continue;
    const Rewrite& application =
        *std::ranges::min_element(applications, [](const Rewrite& a, const Rewrite& b) {
          return largest_parameter(a) < largest_parameter(b);
        });
    return {i, terms[i].formula, application,
            with_term(formula, terms[i].path, application.result)};
  }
  const Formula& subject = terms.at(first).formula;
  throw BadInput(fmt::format("{:.60} does not apply to {}{}", head,
                             end == first + 1 ? "" : "any term of ", brief(subject)),
                 what_applies(subject, name, rules));
}

}  // namespace volute

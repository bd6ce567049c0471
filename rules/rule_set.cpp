#include "rules/rule_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formula/error.hpp"
#include "formula/reference/compare.hpp"
#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/idioms.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

/// The places of an identity in its text.
struct Statement {
  std::size_t begin;
  std::size_t equals;
  std::size_t end;
};

/// The one between the two sides. That of a setting in a Tag follows a name, which follows a comma.
std::size_t equals_sign_in(std::string_view line) {
  std::size_t sign = line.find('=');
  for (; sign != std::string_view::npos; sign = line.find('=', sign + 1)) {
    const std::size_t before =
        line.substr(0, sign).find_last_not_of("abcdefghijklmnopqrstuvwxyz_ ");
    if (before == std::string_view::npos || line[before] != ',') break;
  }
  return sign;
}

std::vector<Statement> statements_of(std::string_view text) {
  std::vector<Statement> statements;
  for (std::size_t begin = text.starts_with("\uFEFF") ? 3 : 0, end = 0; begin < text.size();
       begin = end) {
    end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    const std::string_view line = text.substr(begin, end - begin),
                           code = line.substr(0, line.find('#'));
    if (const std::size_t equals = equals_sign_in(code); equals != std::string_view::npos) {
      statements.push_back({begin, begin + equals, end});
    } else if (!statements.empty()) {
      statements.back().end = end;
    } else if (code.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      BadInput error("expected an identity", "write one as in DFT(2) = F(2)");
      error.locate(text, begin);
      throw error;
    }
  }
  return statements;
}

std::vector<Breakdown> worth_trying(const Formula& formula, std::vector<Breakdown> all) {
  std::erase_if(all, [&](const Breakdown& each) {
    return each.rule->is_outdone != nullptr && each.rule->is_outdone(formula);
  });
  return all;
}

/// Reads a part of the text, so that an error has its line in the whole.
Formula formula_in(std::string_view text, std::size_t begin, std::size_t end) {
  const auto lines = static_cast<std::size_t>(std::count(text.begin(), text.begin() + begin, '\n'));
  return parse_formula(std::string(lines, '\n').append(text.substr(begin, end - begin)));
}

}  // namespace

Formula checked_replacement(const Formula& left, const Formula& right) {
  const std::vector<NamedDiagonal> passed = run_time_diagonals(left);
  for (const NamedDiagonal& needed : run_time_diagonals(right)) {
    if (std::ranges::find(passed, needed) == passed.end())
      throw BadInput(fmt::format("{} has no diagonal {}", brief(left), to_string(needed)),
                     "the right side of an identity may use only those of the left side");
  }
  if (const std::optional<std::string> difference = find_difference(left, right)) {
    throw BadInput(
        fmt::format("the identity for {} is false: {}", brief(left), *difference),
        "'volute equal' compares two formulas; write constants as expressions, or with 17 digits");
  }
  if (left.linearity() == Linearity::ComplexMatrix && right.linearity() == Linearity::OverReals) {
    throw BadInput(
        fmt::format("{} is a complex matrix, but its other side is linear over the reals only",
                    brief(left)),
        "write that side without Conj, Pack, Unpack and the real DFTs");
  }
  if (left.linearity() != Linearity::RealMatrix || right.linearity() == Linearity::RealMatrix)
    return right;
  return right.shape().input == Domain::Real ? interleaved(right) : real_part_of(right);
}

void RuleSet::add_identities(std::string_view text) {
  for (const auto& [begin, equals, end] : statements_of(text)) {
    try {
      const Formula left = formula_in(text, begin, equals);
      add_identity(left, formula_in(text, equals + 1, end));
    } catch (BadInput& error) {
      error.locate(text, equals);
      error.add_context(
          fmt::format("line {}", std::count(text.begin(), text.begin() + begin, '\n') + 1));
      throw;
    }
  }
}

void RuleSet::add_identity(const Formula& left, const Formula& right) {
  const Formula replacement = checked_replacement(left, right);
  if (is_move(left)) {
    throw BadInput(
        fmt::format("{} is never broken down: it merges into its neighbours", brief(left)),
        "put a transform on the left side");
  }
  if (leads_to(replacement, to_string(left))) {
    throw BadInput(
        fmt::format("the identity for {0} leads back to {0}", brief(left)),
        "its right side may hold only transforms that do not break down into its left one");
  }
  identities_.emplace(to_string(left), replacement);
}

bool RuleSet::leads_to(const Formula& start, const std::string& goal) const {
  std::set<std::string> seen{to_string(start)};
  for (std::vector<Formula> pending{start}; !pending.empty() && !seen.contains(goal);) {
    const Formula next = pending.back();
    pending.pop_back();
    for (const Breakdown& breakdown : breakdowns(next)) {
      for (const Formula& child : breakdown.application.children) {
        if (seen.insert(to_string(child)).second) pending.push_back(child);
      }
    }
  }
  return seen.contains(goal);
}

std::vector<Breakdown> RuleSet::breakdowns(const Formula& formula) const {
  std::vector<Breakdown> all;
  for (const Rule* rule : all_rules()) {
    for (RuleApplication& application : rule->applications(formula))
      all.push_back({rule, std::move(application)});
  }
  if (identities_.empty()) return all;
  for (auto [next, end] = identities_.equal_range(to_string(formula)); next != end; ++next) {
    all.push_back({&rules::given, {{}, {next->second}}});
  }
  return all;
}

std::vector<Breakdown> RuleSet::for_codelet(const Formula& formula) const {
  const std::vector<Breakdown> all = worth_trying(formula, breakdowns(formula));
  std::vector<Breakdown> useful = all;
  std::erase_if(useful, [](const Breakdown& each) { return each.rule->for_loops_only; });
  return useful.empty() ? all : useful;
}

std::vector<Breakdown> RuleSet::for_loops(const Formula& formula) const {
  std::vector<Breakdown> useful = worth_trying(formula, breakdowns(formula));
  std::erase_if(useful, [&](const Breakdown& each) {
    return each.rule->for_codelets_only || (each.rule->for_gpus_only && !purposes_.gpu) ||
           (each.rule->for_fixed_point_only && !purposes_.fixed_point);
  });
  const auto is_for_one_array = [](const Breakdown& each) { return each.rule->for_one_array_only; };
  const bool only_those = purposes_.one_array && std::ranges::any_of(useful, is_for_one_array);
  std::erase_if(useful,
                [&](const Breakdown& each) { return is_for_one_array(each) != only_those; });
  return useful;
}

}  // namespace volute

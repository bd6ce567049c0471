#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "formula/error.hpp"
#include "formula/spl/algebra.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "rules/rule_set.hpp"
#include "rules/ruletree.hpp"

namespace volute {
namespace {

constexpr Size format_version = 1;
/// No formula within the limits needs more levels.
constexpr int deepest = 1000;

void print(const RuletreeNode& node, std::string& text) {
  text += head_text(*node.rule, node.parameters);
  if (node.rule == &rules::given) text += '"' + to_string(node.children[0]->formula) + '"';
  if (!node.schedule.empty()) text += '{' + to_string(node.schedule, ",") + '}';
  char separator = '[';
  for (const Ruletree& child : node.children) {
    text += std::exchange(separator, ',');
    print(*child, text);
  }
  if (!node.children.empty()) text += ']';
}

/// What could stand at a node, for a hint.
std::string alternatives(const Formula& formula) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> heads;
  for (const Rule* rule : all_rules()) {
    for (const RuleApplication& application : rule->applications(formula))
      heads.push_back(head_text(*rule, application.parameters));
  }
  if (heads.size() > most_shown) {
    heads.resize(most_shown);
    heads.emplace_back("...");
  }
  return fmt::format("what applies to it: {}", fmt::join(heads, ", "));
}

/// In version 1, the child of Collapse may also be for the product with all of its scalars in
/// front. Scalars that cancel may have left a factor of 1 there.
std::vector<RuleApplication> stored_collapses(const Formula& formula) {
  std::vector<RuleApplication> applications;
  for (const Scalars scalars : {Scalars::Stay, Scalars::InFront}) {
    const std::optional<Formula> shorter = collapsed(formula, scalars);
    if (!shorter) continue;
    std::vector factors = shorter->is<spl::Product>() ? shorter->operands() : std::vector{*shorter};
    factors.front() = scaled(Scalar(1), factors.front());
    applications.insert(applications.end(), {{{}, {*shorter}}, {{}, {product(factors)}}});
  }
  return applications;
}

/// Descends the text and the formula together: each node says which formulas its children are for.
class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), next_(text.starts_with("\uFEFF") ? 3 : 0) {}

  Ruletree whole(const Formula& formula) {
    try {
      expect('v');
      if (const Size version = integer(); version != format_version) {
        throw BadInput(
            fmt::format("the ruletree has format version {}", version),
            fmt::format("this Volute reads version {}; a higher one needs a newer Volute",
                        format_version));
      }
      expect(':');
      Ruletree tree = node(formula);
      if (peek() != '\0') throw damaged("its end");
      return tree;
    } catch (BadInput& error) {
      error.locate(text_, token_);
      throw;
    }
  }

 private:
  Ruletree node(const Formula& formula) {
    const std::string_view name = word();
    const std::size_t start = token_;
    std::vector<Size> parameters;
    const std::optional<Formula> given =
        name == rules::given.name ? std::optional(quoted_formula()) : std::nullopt;
    list('(', ')', [&] { parameters.push_back(integer()); });
    Schedule schedule;
    list('{', '}', [&] { schedule = schedule | Schedule{parse_choice(word())}; });

    token_ = start;
    const Rule& rule = given ? rules::given : find_rule(name, formula);
    const std::vector<RuleApplication> applications =
        given ? one_application({checked_replacement(formula, *given)})
              : find_applications(rule, parameters, formula);
    return make_ruletree(formula, rule, parameters, children(rule, formula, applications),
                         schedule);
  }

  /// Those for the first of the applications that they fit. If there is none, the first one is
  /// blamed.
  std::vector<Ruletree> children(const Rule& rule, const Formula& formula,
                                 std::span<const RuleApplication> applications) {
    Reader other = *this;
    try {
      return children(rule, formula, applications.front());
    } catch (const BadInput& error) {
      if (applications.size() == 1) throw;
      try {
        std::vector<Ruletree> trees = other.children(rule, formula, applications.subspan(1));
        *this = other;
        return trees;
      } catch (const BadInput&) {
        throw error;
      }
    }
  }

  std::vector<Ruletree> children(const Rule& rule, const Formula& formula,
                                 const RuleApplication& application) {
    const auto miscounted = [&, start = token_] {
      token_ = start;
      return BadInput(fmt::format("{} for {} takes {} children", rule.name, brief(formula),
                                  application.children.size()),
                      "give one ruletree for each, in square brackets");
    };
    std::vector<Ruletree> trees;
    list('[', ']', [&] {
      if (trees.size() == application.children.size()) throw miscounted();
      if (++depth_ > deepest) throw damaged("less nesting");
      trees.push_back(node(application.children[trees.size()]));
      --depth_;
    });
    if (trees.size() != application.children.size()) throw miscounted();
    return trees;
  }

  static const Rule& find_rule(std::string_view name, const Formula& formula) {
    for (const Rule* rule : all_rules()) {
      if (rule->name == name) return *rule;
    }
    throw BadInput(fmt::format("unknown rule '{:.60}' for {}", name, brief(formula)),
                   alternatives(formula));
  }

  static std::vector<RuleApplication> find_applications(const Rule& rule,
                                                        const std::vector<Size>& parameters,
                                                        const Formula& formula) {
    std::vector<RuleApplication> applications =
        &rule == &rules::collapse ? stored_collapses(formula) : rule.applications(formula);
    std::erase_if(applications, [&](const RuleApplication& application) {
      return application.parameters != parameters;
    });
    if (!applications.empty()) return applications;
    throw BadInput(
        fmt::format("{} does not apply to {}", head_text(rule, parameters), brief(formula)),
        alternatives(formula));
  }

  template <class Item>
  void list(char opener, char closer, Item item) {
    if (!accept(opener)) return;
    do {
      item();
    } while (accept(','));
    expect(closer);
  }

  Formula quoted_formula() {
    expect('"');
    const std::size_t first = next_, last = text_.find('"', first);
    if (last == std::string_view::npos) throw damaged("a formula between double quotes");
    next_ = last + 1;
    return parse_formula(text_.substr(first, last - first));
  }

  std::string_view word() {
    if (std::isalpha(static_cast<unsigned char>(peek())) == 0) throw damaged("a name");
    while (next_ < text_.size() && std::isalnum(static_cast<unsigned char>(text_[next_])) != 0)
      ++next_;
    return text_.substr(token_, next_ - token_);
  }

  Size integer() {
    peek();
    Size value = 0;
    const auto [end, status] =
        std::from_chars(text_.data() + next_, text_.data() + text_.size(), value);
    if (status != std::errc()) throw damaged("an integer");
    next_ = static_cast<std::size_t>(end - text_.data());
    return value;
  }

  char peek() {
    token_ = next_ = std::min(text_.find_first_not_of(" \t\r\n", next_), text_.size());
    return next_ < text_.size() ? text_[next_] : '\0';
  }

  bool accept(char token) {
    const bool found = peek() == token;
    if (found) ++next_;
    return found;
  }

  void expect(char token) {
    if (!accept(token)) throw damaged(fmt::format("'{}'", token));
  }

  static BadInput damaged(std::string_view expected) {
    return {fmt::format("the ruletree is damaged: expected {}", expected),
            "copy it whole, in quotes; it looks like 'v1:CooleyTukey(2,2){unroll}[Base,Base]'"};
  }

  std::string_view text_;
  std::size_t next_;
  /// Where an error would be pointed.
  std::size_t token_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string head_text(const Rule& rule, const std::vector<Size>& parameters) {
  if (parameters.empty()) return std::string(rule.name);
  return fmt::format("{}({})", rule.name, fmt::join(parameters, ","));
}

std::string to_string(const Ruletree& tree) {
  std::string text = fmt::format("v{}:", format_version);
  print(*tree, text);
  return text;
}

Ruletree parse_ruletree(std::string_view text, const Formula& formula) {
  return Reader(text).whole(formula);
}

}  // namespace volute

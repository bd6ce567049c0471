// `volute show`, `volute rules` and `volute expand`.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/multiprecision/cpp_int.hpp>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "driver/choose.hpp"
#include "driver/ownership.hpp"
#include "explorer/steps.hpp"
#include "explorer/views.hpp"
#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"
#include "rewrite/identities/identities.hpp"
#include "runtime/files.hpp"
#include "search/space/forest.hpp"

namespace volute::cli {
namespace {

Json all_rule_records() {
  Json list = Json::array();
  for (const Rule* rule : all_rules())
    list.push_back({{"name", rule->name}, {"identity", rule->identity}, {"where", rule->where}});
  for (const NamedIdentity& each : all_identities())
    list.push_back({{"name", each.name}, {"identity", each.identity}, {"where", each.where}});
  return list;
}

/// A record for each rule and each different term that it applies to.
Json applicable_rule_records(const Formula& formula, const RuleSet& rules) {
  Json list = Json::array();
  std::set<std::string> seen;
  for (const Subterm& term : terms_of(formula)) {
    if (!seen.insert(to_string(term.formula)).second) continue;
    std::string_view last;
    for (const Rewrite& rewrite : rewrites_of(term.formula, rules)) {
      if (std::exchange(last, rewrite.name) != rewrite.name)
        list.push_back({{"term", label_of(term.formula)},
                        {"name", rewrite.name},
                        {"identity", rewrite.identity},
                        {"where", rewrite.where},
                        {"ways", Json::array()}});
      list.back()["ways"].push_back(
          {{"rule", rewrite.head}, {"result", to_string(rewrite.result)}});
    }
  }
  return list;
}

/// One clause to a line.
void print_definitions(const std::string& where, std::string_view indent) {
  if (where.empty()) return;
  fmt::print("{}where {}\n", indent,
             boost::replace_all_copy(where, "; ", fmt::format("\n{}      ", indent)));
}

void print_rule_records(const Json& list) {
  constexpr std::size_t longest_result = 400;
  const Paint paint = paint_for(stdout);
  std::string term;
  for (const Json& record : list) {
    const bool applied = record.contains("ways");
    if (applied && record["term"] != term) {
      term = record["term"].get<std::string>();
      fmt::print("{}\n", paint.heading(term));
    }
    fmt::print("{}{}: {}\n", applied ? "  " : "", paint.rule(record["name"]),
               record["identity"].get<std::string>());
    print_definitions(record["where"], applied ? "    " : "  ");
    for (const Json& application : applied ? record["ways"] : Json::array()) {
      const std::string result = application["result"];
      fmt::print("    {}{}\n", application["rule"].get<std::string>(),
                 result.size() > longest_result ? "" : " gives " + result);
    }
  }
  if (list.empty()) fmt::print("no rule applies: it is made of leaves\n");
}

Json step_record(std::string_view rule, const Formula& before, const Formula& after) {
  return {{"rule", rule}, {"before", to_string(before)}, {"after", to_string(after)}};
}

/// From the root down. A child stands for all its copies, so it is rewritten once.
void trace_rules(const Ruletree& tree, Json& steps) {
  RuleApplication application{tree->parameters, {}};
  for (const Ruletree& child : tree->children) application.children.push_back(child->formula);
  if (tree->rule != &rules::direct && tree->rule != &rules::operands)
    steps.push_back(step_record(head_text(*tree->rule, tree->parameters), tree->formula,
                                untagged(tree->rule->apply(tree->formula, application))));
  for (const Ruletree& child : tree->children) trace_rules(child, steps);
}

Forest forest_of(const Request& request) {
  std::set<std::string> names;
  for (const std::string& name : request.rules) {
    if (name.find('(') != std::string::npos)
      throw BadInput(
          fmt::format("{:.60} is one step, and a ruletree needs a rule for all sizes", name),
          "leave out the parameters");
    names.insert(canonical_rewrite_name(name));
  }
  return Forest(rules_of(request.options), names);
}

Json expansion_by_steps(Formula formula, const Request& request) {
  const RuleSet rules = rules_of(request.options);
  Json steps = Json::array();
  for (const std::string& rule : request.rules) {
    const Derivation step = derive(formula, rule, rules);
    steps.push_back(step_record(step.rewrite.head, step.before, step.rewrite.result));
    formula = step.result;
  }
  return {{"trace", steps}, {"formula", to_string(formula)}};
}

Json expansion_by_tree(const Formula& formula, const Request& request) {
  Dice dice(request.options.seed);
  const Ruletree tree = request.options.ruletree
                            ? parse_ruletree(*request.options.ruletree, formula)
                            : forest_of(request).random_tree(formula, dice);
  Json steps = Json::array();
  if (request.trace) trace_rules(tree, steps);
  const Formula result =
      simplify(untagged(tree->expansion),
               [&](const NamedIdentity& identity, const Formula& before, const Formula& after) {
                 if (request.trace) steps.push_back(step_record(identity.name, before, after));
               });
  return {{"trace", steps}, {"ruletree", to_string(tree)}, {"formula", to_string(result)}};
}

void list_ruletrees(const Formula& formula, const Request& request) {
  constexpr std::size_t most_digits = 6;
  Forest forest = forest_of(request);
  const std::string count = forest.count<boost::multiprecision::cpp_int>(formula).str();
  if (count.size() > most_digits) {
    throw BadInput(fmt::format("{} has a million ruletrees or more, which is too many to list",
                               brief(formula)),
                   "--count gives their number; keep to some rules, as with --rule CooleyTukey");
  }
  Json trees = Json::array();
  forest.for_each(formula, [&](const Ruletree& tree) {
    request.json ? trees.push_back(to_string(tree)) : fmt::print("{}\n", to_string(tree));
    return true;
  });
  if (request.json) print_json({{"ruletrees", trees}});
}

}  // namespace

ExitStatus show(const Request& request) {
  const Formula formula = formulas_of(request, request.options.most_values()).front();
  const std::filesystem::path file = request.picture;
  const std::string ending = lower_case(file.extension().string());
  const std::set<std::string> endings{"",     ".svg", ".dot", ".gv", ".txt", ".tex",
                                      ".spl", ".md",  ".c",   ".cu", ".h"};
  if (!endings.contains(ending) || (!file.empty() && !file.has_filename()))
    throw BadInput(fmt::format("cannot write a view into {}", file.string()),
                   "name a file that ends in .svg or .dot, or for the text in .txt, .tex or .c");
  const Medium medium = ending == ".svg"                      ? Medium::Svg
                        : ending == ".dot" || ending == ".gv" ? Medium::Dot
                                                              : Medium::Text;
  const std::string view = !request.view.empty()   ? request.view
                           : medium == Medium::Svg ? "matrix"
                           : medium == Medium::Dot ? "ruletree"
                                                   : "text";
  const std::filesystem::path folder =
      std::filesystem::absolute(file.empty() ? "." : file).parent_path();
  if (!file.empty()) require_writable(folder);
  const bool is_source = ending == ".c" || ending == ".cu" || ending == ".h";
  if (!file.empty() && (is_source || lower_case(view) == "code"))
    Owner{}.require_replaceable(file, "name another file with -o, or remove that one");

  const std::string text = render(formula, view, medium, with_reporting(request.options, formula),
                                  file.empty() && !request.json ? paint_for(stdout) : Paint());
  if (!file.empty()) write_files(folder, {{file.filename().string(), text}});
  if (request.json) {
    print_json({{"formula", to_string(formula)},
                {"view", lower_case(view)},
                {file.empty() ? "text" : "file", file.empty() ? text : file.string()}});
  } else {
    fmt::print("{}", file.empty() ? text : "wrote " + file.string() + '\n');
  }
  return ExitStatus::Done;
}

ExitStatus list_rules(const Request& request) {
  const RuleSet rules = rules_of(request.options);
  const Json list = request.formulas.empty()
                        ? all_rule_records()
                        : applicable_rule_records(formulas_of(request).front(), rules);
  if (request.json) {
    print_json({{"rules", list}});
  } else {
    print_rule_records(list);
  }
  return ExitStatus::Done;
}

ExitStatus expand(const Request& request) {
  const Formula formula = formulas_of(request).front();
  if (request.all) {
    list_ruletrees(formula, request);
    return ExitStatus::Done;
  }
  Json report =
      request.count
          ? Json{{"count", forest_of(request).count<boost::multiprecision::cpp_int>(formula).str()}}
      : request.rules.empty() || request.random ? expansion_by_tree(formula, request)
                                                : expansion_by_steps(formula, request);
  if (!request.trace) report.erase("trace");
  if (request.json) {
    print_json(report);
    return ExitStatus::Done;
  }
  const Paint paint = paint_for(stdout);
  for (const Json& step : report.value("trace", Json::array()))
    fmt::print("{}\n    {}\n  = {}\n", paint.rule(step["rule"]), step["before"].get<std::string>(),
               step["after"].get<std::string>());
  // As a comment, the ruletree leaves the output a formula.
  if (report.contains("ruletree"))
    fmt::print("{}\n", paint.aside("# " + report["ruletree"].get<std::string>()));
  fmt::print("{}\n", report[request.count ? "count" : "formula"].get<std::string>());
  return ExitStatus::Done;
}

}  // namespace volute::cli

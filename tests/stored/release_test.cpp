// The files that a release has written still open, and give right code. tests/fixtures/README.md
// says what they are.

#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "driver/choose.hpp"
#include "driver/settings.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/read_file.hpp"
#include "search/wisdom/profile_file.hpp"
#include "search/wisdom/wisdom.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"

namespace volute::test {
namespace {

using Json = nlohmann::json;

const std::filesystem::path release = VOLUTE_CHECKOUT "/tests/fixtures/ba79f55";

std::vector<std::string> lines_of_fixture(const std::string& name) {
  std::istringstream text(read_file(release / name));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

/// What follows `key = ` in the lines of a TOML file, without quotes.
std::vector<std::string> stored_values(const std::string& name, const std::string& key) {
  std::vector<std::string> values;
  for (std::string line : lines_of_fixture(name)) {
    std::erase(line, '\'');
    if (line.starts_with(key + " = ")) values.push_back(line.substr(key.size() + 3));
  }
  return values;
}

Options stored_options(const std::string& text) {
  std::istringstream words(text);
  std::vector<Setting> settings;
  for (std::string word; words >> word;) {
    if (word.starts_with("--")) {
      settings.push_back({&find_option(word.substr(2)), "true"});
    } else {
      settings.back().value = word;
    }
  }
  return with_settings({}, settings);
}

void collect_rules(const Ruletree& tree, std::set<std::string>& rules) {
  rules.emplace(tree->rule->name);
  for (const Ruletree& child : tree->children) collect_rules(child, rules);
}

/// What the manual says that a text of version 1 is in version 2.
std::string in_version_2(std::string text) {
  for (const auto& [old, now] :
       std::vector<std::pair<std::string, std::string>>{{"v1:", "v2:"},
                                                        {"busy,lean,?|crowded,sparse,?", ""},
                                                        {"(computed,)?tableless", "computed=0"},
                                                        {"narrow", "vector_bytes=50%"},
                                                        {"busy", "values_per_thread=200%"},
                                                        {"lean", "values_per_thread=50%"},
                                                        {"crowded", "threads_per_block=200%"},
                                                        {"sparse", "threads_per_block=50%"}})
    text = std::regex_replace(text, std::regex(old), now);
  return text;
}

/// A ruletree serves any instruction set, so this processor's stands in for one that it lacks.
void check_stored_trees(const std::vector<std::pair<Formula, Options>>& requests) {
  std::vector<Generated> for_cpu, for_cuda;
  for (auto [formula, options] : requests) {
    const bool cuda = options.target == Backend::Cuda;
    if (!cuda && !find_isa(options.isa).on_host()) options.isa = "native";
    INFO(options.ruletree.value());
    const Generated& generated =
        (cuda ? for_cuda : for_cpu).emplace_back(generate_another(formula, options));
    // A Collapse whose child is for another form of the product becomes an identity for that form.
    const std::regex step("Collapse|Given\"[^\"]*\"");
    CHECK(std::regex_replace(generated.ruletrees, step, "step") ==
          std::regex_replace(in_version_2(options.ruletree.value()), step, "step"));
    CHECK(to_string(parse_ruletree(generated.ruletrees, generated.specification.matrix())) ==
          generated.ruletrees);
  }
  check_compiled(for_cpu);
  check_through_shim(for_cuda);
}

TEST_CASE("released ruletrees use every released rule and choice, and give right code") {
  std::vector<std::pair<Formula, Options>> requests;
  std::set<std::string> rules, choices;
  for (const std::string& line : lines_of_fixture("ruletrees.jsonl")) {
    const Json report = Json::parse(line);
    const std::string tree = report["ruletree"], precision = report["precision"],
                      isa = report["isa"];
    const Formula formula = parse_formula(report["formula"].get<std::string>());
    Options options =
        stored_options("--precision " + precision +
                       (report["target"] == "cuda" ? " --target cuda" : " --isa " + isa));
    if (options.target == Backend::Cpu) options.threads = report["threads"];
    options.ruletree = tree;
    collect_rules(parse_ruletree(tree, formula), rules);
    const std::regex choice("[{,]([a-z]+)");
    for (std::sregex_iterator each(tree.begin(), tree.end(), choice), end; each != end; ++each)
      choices.insert((*each)[1]);
    requests.emplace_back(formula, options);
  }
  const auto listed = [](const std::string& name) {
    const std::vector<std::string> lines = lines_of_fixture(name);
    return std::set(lines.begin(), lines.end());
  };
  CHECK(rules == listed("rules.txt"));
  CHECK(choices == listed("choices.txt"));
  check_stored_trees(requests);
}

TEST_CASE("every entry of released wisdom is found, and gives right code") {
  const std::vector<std::string> formulas = stored_values("search.wisdom", "formula"),
                                 settings = stored_values("search.wisdom", "options"),
                                 trees = stored_values("search.wisdom", "ruletree");
  REQUIRE(formulas.size() == 7);
  std::vector<std::pair<Formula, Options>> requests;
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    INFO(formulas[i] << ' ' << settings.at(i));
    const Formula formula = parse_formula(formulas[i]);
    Options options = stored_options(settings.at(i));
    const Problem problem = problem_for(formula, options);
    const Wisdom wisdom(release / "search.wisdom");
    const std::vector<WisdomEntry> entries = wisdom.entries_for(problem);
    REQUIRE(entries.size() == 1);
    options.ruletree = to_string(wisdom.ruletree_of(entries.front(), problem));
    CHECK(options.ruletree == in_version_2(trees.at(i)));
    requests.emplace_back(formula, options);
  }
  check_stored_trees(requests);
}

TEST_CASE("every weight of a released profile is read, and leads to right code") {
  const Profile profile = read_profile(release / "machine.profile");
  Size weights = 0;
  for (std::size_t i = 0; i < profile.size(); ++i) {
    for (const std::string& value :
         stored_values("machine.profile", std::string(all_features()[i].name))) {
      CHECK(profile[i] == std::stod(value));
      ++weights;
    }
    // What the model has learned since would count twice.
    if (all_features()[i].since > 1) CHECK(profile[i] == 0);
  }
  CHECK(weights == 22);
  check_compiled(
      {generate_another(parse_formula("DFT(60)"), {.profile = release / "machine.profile"})});
}

TEST_CASE("a released manifest gives the same functions, from its wisdom, and they are right") {
  const CProject folder({});
  for (const char* name : {"library.toml", "library.wisdom"})
    folder.write(name, read_file(release / name));
  const std::string output =
      folder.output_of("CC=false volute lib library.toml -o out --json 2>log");
  CHECK(!contains(folder.read("log"), "has no entry"));
  const auto functions_in = [](const std::string& report) {
    const Json functions = Json::parse(report)["functions"];
    std::vector<Json> named;
    for (const Json& function : functions) named.push_back({function["name"], function["formula"]});
    return named;
  };
  CHECK(functions_in(output) == functions_in(read_file(release / "library.json")));
  const std::string sources = folder.output_of("cat out/*.c out/*.h");
  for (const std::string& tree : stored_values("library.wisdom", "ruletree"))
    CHECK(contains(sources, in_version_2(tree)));
  const ProcessResult self_test = folder.shell("cc out/*.c -lm -o self_test && ./self_test");
  INFO(self_test.output);
  CHECK(self_test.status == 0);
}

}  // namespace
}  // namespace volute::test

// The identities of the prompt, and the derivations of the papers that they allow.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "explorer/steps.hpp"
#include "formula/reference/compare.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "formula/text/vocabulary.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

Formula after_steps(Formula formula, const std::vector<std::string>& steps) {
  for (const std::string& step : steps) formula = derive(formula, step, {}).result;
  return formula;
}

/// Checks that the steps lead from one formula to the other, and keep its matrix.
void check_steps(const std::string& from, const std::vector<std::string>& steps,
                 const std::string& to) {
  INFO(fmt::format("{}: {}", from, fmt::join(steps, ", ")));
  const Formula result = after_steps(parse_formula(from), steps);
  CHECK(to_string(result) == to_string(parse_formula(to)));
  CHECK(find_difference(result, parse_formula(from)) == std::nullopt);
}

TEST_CASE("the identities for strides and tensor products hold for seeded sizes") {
  Random random(44);
  for (int i = 0; i < 25; ++i) {
    const Size k = random.between(2, 5), m = random.between(2, 5), n = random.between(2, 5);
    const auto check = [&](std::string_view from, std::string_view step, std::string_view to) {
      const auto filled = [&](std::string_view text) {
        return fmt::format(fmt::runtime(text), fmt::arg("k", k), fmt::arg("m", m),
                           fmt::arg("n", n));
      };
      check_steps(filled(from), {filled(step)}, filled(to));
    };
    check("L({k}*{m}*{n}, {n})", "SplitStrideRows({k},{m})",
          "(L({k}*{n}, {n}) (x) I({m})) * (I({k}) (x) L({m}*{n}, {n}))");
    check("L({k}*{m}*{n}, {k}*{m})", "SplitStrideColumns({k},{m})",
          "(I({k}) (x) L({m}*{n}, {m})) * (L({k}*{n}, {k}) (x) I({m}))");
    check("L({k}*{m}*{n}, {k}*{m})", "FactorStride({k},{m})",
          "L({k}*{m}*{n}, {k}) * L({k}*{m}*{n}, {m})");
    check("L({k}*{m}*{n}^2, {k}*{n})", "BlockStride({n})",
          "(L({k}*{m}*{n}, {k}*{n}) (x) I({n})) * (I({k}*{m}) (x) L({n}^2, {n})) * "
          "(I({m}) (x) L({k}*{n}, {k}) (x) I({n}))");
    check("DFT({n}) (x) I({k}*{m})", "SplitIdentity({k},{m})", "DFT({n}) (x) I({k}) (x) I({m})");
    check(
        "J({n}) (x) DFT({k}) (x) Pad({m} + 1, {m})", "CommuteTensor(2)",
        "J({n}) (x) (L({k}*({m} + 1), {k}) * (Pad({m} + 1, {m}) (x) DFT({k})) * L({k}*{m}, {m}))");
    check("2 * I({n}*({k} + 1)) * (Pad({k} + 1, {k}) (x) DFT({n})) * (J({k}) (x) Ones({n}, {m}))",
          "JoinTensors(2,{k})",
          "2 * I({n}*({k} + 1)) * ((Pad({k} + 1, {k}) * J({k})) (x) (DFT({n}) * Ones({n}, {m})))");
  }
}

TEST_CASE("every rewrite of a small stride permutation keeps its matrix, and changes its form") {
  for (Size n = 1; n <= 36; ++n) {
    for (Size k = 1; k <= n; ++k) {
      if (n % k != 0) continue;
      for (const Rewrite& rewrite : rewrites_of(stride(n, k), {})) {
        INFO(rewrite.head << " on " << to_string(stride(n, k)));
        CHECK(find_difference(rewrite.result, stride(n, k)) == std::nullopt);
        CHECK(to_string(rewrite.result) != to_string(stride(n, k)));
      }
    }
  }
}

TEST_CASE("tensor products join only where their halves meet and commute") {
  check_steps("(RDFT(4) (x) F(2)) * (J(4) (x) J(2))", {"JoinTensors"},
              "(RDFT(4) * J(4)) (x) (F(2) * J(2))");
  for (const char* text :
       {"(DFT(2) (x) I(3)) * (I(3) (x) DFT(2))", "(Conj(2) (x) I(3)) * (I(2) (x) DFT(3))"})
    CHECK(contains(refusal([&] { derive(parse_formula(text), "JoinTensors", {}); }),
                   "does not apply"));
}

TEST_CASE("a step names its term in several ways") {
  const Formula formula = parse_formula("I(4) (x) F(2) (x) I(4)");
  for (const char* step : {"SplitIdentity 3", "SplitIdentity(2,2) 3", "split identity at 3",
                           "SplitIdentity (2, 2) at 3", "split-identity(2,2)  to\t3"})
    CHECK(derive(formula, step, {}).term == 3);
  CHECK(derive(formula, "SplitIdentity", {}).term == 1);
  for (const auto& [step, cause] : std::vector<std::pair<std::string, std::string>>{
           {"SplitIdentity at 4", "there is no term '4'"},
           {"SplitIdentity(2,2) at", "there is no term"},
           {"SplitIdentity(2,2) x", "there is no term 'x'"},
           {"SplitIdentity -1", "there is no term '-1'"},
           {"SplitIdentity at 2", "does not apply to F(2)"},
           {"SplitIdentity(2,3)", "does not apply to any term"},
           {"SplitIdentity(2,2", "does not apply"},
           {"", "unknown rule"}}) {
    INFO(step);
    CHECK(contains(refusal([&, &step = step] { derive(formula, step, {}); }), cause));
  }
}

/// Takes the steps at the prompt and with `expand`, and compiles the result.
void check_derivation(Size n, const std::vector<std::string>& steps, const std::string& form,
                      const std::string& options) {
  check_steps(fmt::format("DFT({})", n), steps, form);
  const std::string expected = to_string(parse_formula(form)) + '\n';
  const CProject folder({});
  CHECK(folder.output_of(fmt::format("volute expand 'DFT({})' --rule '{}'", n,
                                     fmt::join(steps, "' --rule '"))) == expected);
  folder.write("script", fmt::format("DFT({})\napply {}\nverify {}\n", n,
                                     fmt::join(steps, "\napply "), options));
  // The status of a script is the highest of its commands.
  const ProcessResult result = folder.shell("volute explore script");
  INFO(result.output);
  CHECK(result.status == 0);
  CHECK(contains(result.output, expected));
}

TEST_CASE("the short-vector Cooley-Tukey FFT is derived step by step, and compiles") {
  for (const auto& [k, m, v] : std::vector<std::array<Size, 3>>{{8, 8, 4}, {6, 10, 2}}) {
    check_derivation(
        k * m,
        {fmt::format("CooleyTukey({},{})", k, m),
         fmt::format("SplitStrideColumns({},{})", k / v, v),
         fmt::format("SplitIdentity({},{}) at 6", k / v, v), "CommuteTensor(2)",
         fmt::format("JoinTensors(3,{})", k / v), fmt::format("SplitStrideRows({},{})", m / v, v),
         fmt::format("SplitIdentity({},{}) at 3", m / v, v)},
        fmt::format("(DFT({k}) (x) I({m}/{v}) (x) I({v})) * T({k}*{m}, {m}) * (I({k}/{v}) (x) "
                    "((L({m}, {v}) (x) I({v})) * (I({m}/{v}) (x) L({v}^2, {v})) * "
                    "(DFT({m}) (x) I({v})))) * (L({k}*{m}/{v}, {k}/{v}) (x) I({v}))",
                    fmt::arg("k", k), fmt::arg("m", m), fmt::arg("v", v)),
        "--precision f32");
  }
}

// For p processors, and u values in a cache line.
TEST_CASE("the multicore Cooley-Tukey FFT is derived step by step, and compiles") {
  for (const auto& [k, m, p, u] :
       std::vector<std::array<Size, 4>>{{16, 16, 2, 4}, {12, 18, 3, 2}}) {
    const std::string columns = fmt::format("SplitIdentity({},{})", m / p / u, u);
    check_derivation(
        k * m,
        {fmt::format("CooleyTukey({},{})", k, m),
         fmt::format("SplitStrideColumns({},{})", p, k / p),
         fmt::format("SplitIdentity({},{}) at 6", p, k / p),
         fmt::format("SplitIdentity({},{}) at 3", p, m / p), "CommuteTensor(1)", "DistributeTensor",
         fmt::format("SplitIdentity({},{}) at 21", k / p / u, u), columns + " at 10",
         columns + " at 3"},
        fmt::format("(L({k}*{p}, {k}) (x) I({m}/{p}/{u}) (x) I({u})) * "
                    "(I({p}) (x) DFT({k}) (x) I({m}/{p})) * "
                    "(L({k}*{p}, {p}) (x) I({m}/{p}/{u}) (x) I({u})) * T({k}*{m}, {m}) * "
                    "(I({p}) (x) I({k}/{p}) (x) DFT({m})) * (I({p}) (x) L({k}*{m}/{p}, {k}/{p})) * "
                    "(L({p}*{m}, {p}) (x) I({k}/{p}/{u}) (x) I({u}))",
                    fmt::arg("k", k), fmt::arg("m", m), fmt::arg("p", p), fmt::arg("u", u)),
        fmt::format("--threads {}", p));
  }
}

std::set<std::string> capitalised_words(const std::string& text) {
  const std::regex word(R"(\b[A-Z]\w*)");
  return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

/// Those with which a clause starts, alone or in a list such as "A, B and C".
std::set<std::string> symbols_defined_in(const std::string& where) {
  const std::regex subject(R"((^|; )[A-Z]\w*((, | and )[A-Z]\w*)*)");
  std::set<std::string> symbols;
  for (std::sregex_iterator match(where.begin(), where.end(), subject), end; match != end; ++match)
    symbols.merge(capitalised_words(match->str()));
  return symbols;
}

TEST_CASE("the list of rules defines every symbol that is no word of the language") {
  const CProject folder({});
  const auto rules = nlohmann::json::parse(folder.output_of("volute rules --json"))["rules"];
  const std::string printed = folder.output_of("volute rules");
  CHECK(rules.size() == rewrite_names().size() - 1);
  for (const nlohmann::json& rule : rules) {
    const std::string identity = rule["identity"], where = rule["where"];
    INFO(rule.dump());
    const std::set<std::string> defined = symbols_defined_in(where);
    for (const std::string& symbol : capitalised_words(identity)) {
      INFO(symbol);
      // No rule may give a word another meaning either.
      CHECK(is_word(symbol) != defined.contains(symbol));
    }
    const std::string lines = std::regex_replace(where, std::regex("; "), "\n        ");
    CHECK(contains(printed,
                   fmt::format("{}{}{}\n", identity, where.empty() ? "" : "\n  where ", lines)));
  }
  CHECK(contains(folder.output_of("echo 'DFT(5)\nrules' | volute explore"),
                 "\n    where P = Powers(p, g)"));
}

}  // namespace
}  // namespace volute::test

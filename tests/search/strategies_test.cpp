// The strategies, on operation counts, where a result does not depend on the clock.

#include <algorithm>
#include <set>

#include "formula/reference/compare.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "search/search.hpp"
#include "search/space/breeder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

Problem counting(const std::string& text) {
  return {{parse_formula(text)}, {&find_isa("scalar"), Precision::F64}, Objective::Operations};
}

SearchResult searched(const Problem& problem, SearchOptions options) {
  static DagCache dags;
  options.budget_seconds = 1e6;
  SearchResult result = search(problem, options, dags);
  CHECK(result.failures.empty());
  return result;
}

Size operations_of(const SearchResult& result) {
  return result.finalists.front().candidate.operations.total();
}

TEST_CASE("the space of a small DFT is as large as a count by hand") {
  // As one codelet: Cooley-Tukey in time and in frequency, and split radix. As loops: those,
  // four-step and Stockham.
  CHECK(Space(counting("DFT(4)")).count() == 3 + 5);
  CHECK(Space(counting("DFT(8)")).count() == (2 * 2 + 1) * 3 + (4 * 2 + 1) * 8);
}

TEST_CASE(
    "exhaustive search visits exactly the counted ruletrees, and the others find its optimum") {
  for (const char* text : {"DFT(12)", "DFT(16)", "DCT2(6)"}) {
    INFO(text);
    const Problem problem = counting(text);
    std::set<std::string> trees;
    Size visits = 0;
    Space(problem).for_each([&](const SearchPoint& point) {
      trees.insert(to_string(point.tree()));
      return ++visits > 0;
    });
    const SearchResult all = searched(problem, {.strategy = Strategy::Exhaustive});
    CHECK(all.points == static_cast<double>(visits));
    CHECK(count_of(trees) == visits);
    CHECK(all.evaluations == visits);
    for (const Strategy strategy :
         {Strategy::Dp, Strategy::Evolve, Strategy::Hill, Strategy::Learned}) {
      INFO(name_of(strategy));
      const SearchResult result = searched(
          problem,
          {.strategy = strategy, .most_evaluations = 200, .guided = strategy == Strategy::Dp});
      // The first trial is the default, which is not the strategy's own find.
      const auto is_optimal = [&](const Trial& trial) {
        return trial.candidate.operations.total() == operations_of(all);
      };
      CHECK(operations_of(result) == operations_of(all));
      CHECK(std::any_of(result.history.begin() + 1, result.history.end(), is_optimal));
    }
  }
}

TEST_CASE("exhaustive search refuses a space that the budget cannot cover") {
  CHECK(contains(refusal([] {
                   searched(counting("DFT(8)"),
                            {.strategy = Strategy::Exhaustive, .most_evaluations = 86});
                 }),
                 "has 87 ruletrees"));
}

TEST_CASE(
    "in a huge space, evolution from random search points beats random search at equal "
    "evaluations") {
  // A single transform has so few decisions that matter to its count that random search finds them.
  const Problem problem =
      counting("DirectSum(DFT(9), DFT(12), DFT(13), DFT(15), DFT(20), DFT(16), DFT(17), DFT(32))");
  REQUIRE(Space(problem).count() > 1e9);
  const auto median = [&](Strategy strategy) {
    std::vector<Size> bests;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      SearchResult result = searched(
          problem, {.strategy = strategy, .most_evaluations = 300, .seed = seed, .guided = false});
      CHECK(result.evaluations == 300);
      const auto best =
          std::min_element(result.history.begin() + 1, result.history.end(),
                           [](const Trial& a, const Trial& b) { return a.cost < b.cost; });
      bests.push_back(best->candidate.operations.total());
    }
    std::sort(bests.begin(), bests.end());
    return bests[4] + bests[5];
  };
  CHECK(median(Strategy::Evolve) < median(Strategy::Random));
}

TEST_CASE("the seed fixes a strategy's random choices") {
  const auto trace = [](Strategy strategy, std::uint64_t seed) {
    std::string text;
    for (const Trial& trial :
         searched(counting("RDFT(24)"),
                  {.strategy = strategy, .most_evaluations = 60, .seed = seed, .guided = false})
             .history)
      text += to_string(trial.candidate.tree());
    return text;
  };
  for (const Strategy strategy :
       {Strategy::Evolve, Strategy::Hill, Strategy::Random, Strategy::Learned}) {
    CHECK(trace(strategy, 1) == trace(strategy, 1));
    CHECK(trace(strategy, 1) != trace(strategy, 2));
  }
}

TEST_CASE("mutation and crossover give ruletrees for the same matrix") {
  const Problem problem({parse_formula("DCT3([6, 20])")}, {&find_isa("avx2"), Precision::F32});
  Space space(problem);
  Dice dice(19);
  Breeder breeder(problem, space, dice, nullptr);
  SearchPoint point = space.random_point(dice);
  for (int i = 0; i < 200; ++i) {
    point =
        i % 3 == 0 ? breeder.crossover(point, space.random_point(dice)) : breeder.mutation(point);
    const Ruletree tree = parse_ruletree(to_string(point.tree()), problem.formula);
    CHECK(find_difference(problem.formula, tree->expansion).value_or("equal") == "equal");
  }
}

}  // namespace
}  // namespace volute::test

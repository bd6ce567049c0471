#include <array>
#include <cstring>
#include <set>

#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "search/cost/model.hpp"
#include "search/cost/regression.hpp"
#include "search/cost/track.hpp"
#include "search/space/dice.hpp"
#include "search/space/family.hpp"
#include "search/strategies/ranking.hpp"
#include "search/strategies/trials.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

const Target avx2_doubles{&find_isa("avx2"), Precision::F64};

Workload workload_for(const std::string& text) {
  DagCache dags;
  const Problem problem({parse_formula(text)}, avx2_doubles);
  return workload_of(
      draft(Ranking(problem, dags).favourite().tree(), problem.arrays, avx2_doubles, dags));
}

TEST_CASE("untimed search gives the same code every time") {
  CHECK(generate(dft(360), {}).sources.source == generate(dft(360), {}).sources.source);
}

TEST_CASE("the model sees spills and cache conflicts") {
  CHECK(workload_for("Tag(DFT(4), unroll) (x) I(12)").spills == 0);
  CHECK(workload_for("Tag(DFT(64), unroll) (x) I(12)").spills > 0);
  CHECK(workload_for("Tag(DFT(16), unroll) (x) I(260)").conflicts == 0);
  CHECK(workload_for("Tag(DFT(16), unroll) (x) I(256)").conflicts > 0);
}

TEST_CASE("a typed factorisation is searched as it stands") {
  const Formula formula =
      parse_formula("(DFT(32) (x) I(32)) * T(1024, 32) * (I(32) (x) DFT(32)) * L(1024, 32)");
  const Ruletree tree = generate(formula, {}).ruletree;
  CHECK(tree->rule == &rules::operands);
  REQUIRE(tree->children.size() == 2);
  for (const Ruletree& factor : tree->children) CHECK(factor->children.at(0)->formula.rows() == 32);
}

TEST_CASE("a timed search reports its progress, and its result is right and can be replayed") {
  std::vector<Progress> reports;
  const Generated searched = generate(
      dft(120), {.search = Strategy::Dp, .budget_seconds = 4, .progress = [&](const Progress& p) {
                   reports.push_back(p);
                 }});
  REQUIRE(reports.size() >= 2);
  CHECK(reports.back().finished);
  CHECK(reports.back().best_cost > 0);
  check_compiled({searched});
  CHECK(generate(dft(120), {.ruletree = to_string(searched.ruletree)}).sources.source ==
        searched.sources.source);
}

TEST_CASE("the smallest code for a real DFT of 64 points fits 4 KiB, and needs no heap") {
  const CProject project(
      {generate(parse_formula("RDFT(64)"),
                {.precision = Precision::F32, .isa = "scalar", .objective = Objective::Bytes})});
  CHECK(std::stol(project.output_of("cc -O2 -c all.c && size all.o | awk 'NR == 2 {print $4}'")) <=
        4096);
  CHECK(!contains(project.output_of("nm -u all.o"), "alloc"));
}

TEST_CASE("a fit finds the weights that made the costs, whatever their unit") {
  Profile truth = built_in_profile();
  truth[0] *= 2;
  truth[2] /= 2;
  std::vector<Series> all(4);
  Dice dice(1);
  for (std::size_t i = 0; i < 40 * all_features().size(); ++i) {
    Workload workload;
    for (const Feature& feature : all_features())
      workload.*feature.count =
          std::pow(static_cast<double>(dice.below(10)), 3) / feature.built_in_weight;
    all[i % 4].push_back({workload, predicted_cycles(workload, truth) * std::pow(1e-3, i % 4)});
  }
  const Profile fitted = fit(all, built_in_profile());
  CHECK(std::abs(fitted[0] / fitted[2] / (truth[0] / truth[2]) - 1) < 0.05);
  CHECK(accuracy_of(all, std::vector(all.size(), fitted)).error <
        accuracy_of(all, std::vector(all.size(), built_in_profile())).error / 10);
}

TEST_CASE("the runners of a race share their memory, and another track has it elsewhere") {
  constexpr Size work_bytes = 10000, page_bytes = 4096;
  // The input of each call, and the place of its scratch in a page.
  static std::set<std::pair<const void*, std::uintptr_t>> seen;
  const Callable noting(
      [](const std::string& name) {
        const auto init = +[] { return 0; };
        const auto work = +[](void* in, void* /*out*/, void* scratch) {
          std::memset(scratch, 0, work_bytes);
          seen.emplace(in, reinterpret_cast<std::uintptr_t>(scratch) % page_bytes);
        };
        return name == "f_init" ? reinterpret_cast<void*>(init) : reinterpret_cast<void*>(work);
      },
      "f");
  const Runner modest{noting, 0}, greedy{noting, work_bytes};
  const Problem problem({dft(4)}, avx2_doubles);
  const std::vector<Real> input(8);
  Track first(problem, input, 0), second(problem, input, 1);
  for (Track* track : {&first, &second})
    CHECK(track->race(std::array{&modest, &greedy}, {1, 0}).size() == 2);
  REQUIRE(seen.size() == 2);
  CHECK(seen.begin()->first != seen.rbegin()->first);
  CHECK(seen.begin()->second != seen.rbegin()->second);
}

TEST_CASE("trees that differ only in codelets and settings share their places") {
  const std::string four = "CooleyTukey(2,2)[Base,Base]", other_four = "FourStep(2,2)[Base,Base]";
  FamilyQuota quota(2);
  const auto admits = [&](const std::string& root, const std::string& codelet) {
    const std::string text = fmt::format("v2:{0}[{1},CooleyTukey(4,4)[{1},{1}]]", root, codelet);
    return quota.admits(point_of(parse_ruletree(text, dft(64))));
  };
  CHECK(admits("CooleyTukey(4,16)", four));
  CHECK(admits("CooleyTukey(4,16){pairs}", four));
  CHECK_FALSE(admits("CooleyTukey(4,16)", other_four));
  CHECK(admits("CooleyTukeyDif(4,16)", four));
}

TEST_CASE("with threads, a new find needs a clear lead, and wisdom does not") {
  const Candidate threaded{}, serial{{{}, {Parameter::Serial}}};
  std::vector<Trial> finalists{{threaded, 100, 0, {"default"}},
                               {threaded, 95, 0, {"wisdom"}},
                               {threaded, 94, 0},
                               {serial, 96, 0},
                               {threaded, 90, 0},
                               {threaded, 105, 0}};
  discount_narrow_leads(finalists, 100);
  std::vector<double> costs(finalists.size());
  std::ranges::transform(finalists, costs.begin(), &Trial::cost);
  CHECK(costs == std::vector<double>{100, 95, never, 96, 90, 105});
}

TEST_CASE("a budget that is over at once gives the untimed default") {
  CHECK(generate(dft(64), {.search = Strategy::Dp, .budget_seconds = 1e-3}).sources.source ==
        generate(dft(64), {}).sources.source);
}

}  // namespace
}  // namespace volute::test

// What the cost model sees in code, and the settings that act on it.
#include "search/cost/model.hpp"

#include <algorithm>

#include "codegen/simd/registers/liveness.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "search/cost/core.hpp"
#include "search/space/schedules.hpp"
#include "search/strategies/ranking.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

Problem problem_on_avx2(const std::string& formula) {
  return {{parse_formula(formula)}, {&find_isa("avx2"), Precision::F64}};
}

Code default_with(const Problem& problem, const std::string& setting) {
  DagCache dags;
  const Ruletree tree = Ranking(problem, dags).favourite().tree();
  return draft(with_schedule(tree, parse_setting(setting)), problem.arrays, problem.target, dags);
}

TEST_CASE("the busiest ports and the longest chain each bound a loop's trip") {
  BasicBlock chain{{{Op::Load, 4}}}, apart = chain;
  for (Node node = 0; node < 1000; ++node) {
    chain.instructions.push_back({Op::Add, 4, {node, node, no_node}});
    apart.instructions.push_back({node % 2 == 0 ? Op::Add : Op::Multiply, 4, {0, 0, no_node}});
  }
  // Intel's cores add and multiply on the same two ports, and AMD's have two for each.
  const Core core;
  CHECK(port_cycles(apart, 0, core.intel.narrow) == 500);
  CHECK(port_cycles(apart, 0, core.amd.narrow) == 250);
  CHECK(port_cycles(chain, 0, core.amd.narrow) == 500);
  CHECK(dependency_cycles(apart, core) == 0);
  CHECK(dependency_cycles(chain, core) > 0.9 * 1000 * core.arithmetic_latency);
}

TEST_CASE("interleaving shortens the waits of the same instructions, and spills nothing more") {
  const Problem problem = problem_on_avx2("DFT(8) (x) I(64)");
  const BasicBlock plain = default_with(problem, "interleaved=off").routines.front().body,
                   woven = default_with(problem, "interleaved").routines.front().body;
  const Core in_order{.queued_instructions = 1};
  CHECK(woven.instructions.size() == plain.instructions.size());
  CHECK(dependency_cycles(woven, in_order) < 0.8 * dependency_cycles(plain, in_order));
  CHECK(assign_slots(woven).count <= std::max(assign_slots(plain).count, 16));
}

TEST_CASE("with aligned, the last stage alone touches a misaligned output") {
  const Problem problem = problem_on_avx2("DFT(4096)");
  const auto stages_in_output = [&](const std::string& setting) {
    const Code code = default_with(problem, setting);
    return std::ranges::count_if(stages_of(code.program.steps), [&](const Stage* stage) {
      return code.program.buffers[stage->target].storage == Storage::Output;
    });
  };
  CHECK(stages_in_output("aligned") == 1);
  CHECK(stages_in_output("aligned=off") > 1);
}

TEST_CASE(
    "a search can give each stage its own layout, width and twiddles, and a subtree its tiles") {
  Problem problem = problem_on_avx2("DFT(2^14)");
  problem.target.isa = &find_isa("avx512");
  DagCache dags;
  std::string below_root;
  for (const SearchPoint& point : neighbours(Ranking(problem, dags).favourite(), problem))
    below_root += to_string(point.structure);
  for (const char* name :
       {"pairs", "blocked", "vector_bytes", "compact", "factored", "registers", "tiled"}) {
    INFO(name);
    CHECK(contains(below_root, name));
  }
}

TEST_CASE("a transform that is over before threads have met runs on one") {
  CHECK(generate(dft(4096), {.isa = "avx2", .threads = 2}).threads == 1);
  CHECK(generate(dft(1 << 18), {.isa = "avx2", .threads = 2}).threads == 2);
}

}  // namespace
}  // namespace volute::test

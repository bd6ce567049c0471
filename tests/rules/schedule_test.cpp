// Settings: their text, what a node inherits, and what their numbers do.
#include <fmt/format.h>

#include <algorithm>

#include "driver/settings.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "formula/text/print.hpp"
#include "rewrite/passes.hpp"
#include "search/space/schedules.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

const Target avx2{&find_isa("avx2"), Precision::F64};

TEST_CASE("settings read back as they are written, in a ruletree, a formula and a file of rules") {
  const std::string tree = "v2:Base{pairs=off,vector_bytes=50%,tiled=4096,prefetch}";
  CHECK(to_string(parse_ruletree("v2:Base{prefetch, tiled = 4096 ,narrow,pairs=off}", dft(2))) ==
        tree);
  CHECK(to_string(parse_ruletree(tree, dft(2))) == tree);
  CHECK(to_string(parse_formula("Tag(F(2), tiled = 4096, narrow, pairs=off)")) ==
        "Tag(F(2), pairs=off, vector_bytes=50%, tiled=4096)");
  RuleSet rules;
  rules.add_identities("DFT(2) =\n  Tag(F(2), tiled=4096)");
  CHECK(to_string(rules.breakdowns(dft(2)).back().application.children.at(0)) ==
        "Tag(F(2), tiled=4096)");
}

TEST_CASE("a setting with a wrong number is refused") {
  for (const std::string setting : {"tiled=", "tiled=-1", "tiled=1.5", "tiled=4k",
                                    "tiled=2147483648", "tiled=10001%", "pairs=1"}) {
    INFO(setting);
    CHECK(contains(refusal([&] { parse_ruletree(fmt::format("v2:Base{{{}}}", setting), dft(2)); }),
                   "cannot be"));
    CHECK(contains(refusal([&] { parse_formula(fmt::format("Tag(F(2), {})", setting)); }),
                   "cannot be"));
    CHECK(contains(refusal([&] {
                     with_settings({}, {{&find_option("schedule"), setting}});
                   }),
                   "cannot be"));
  }
}

TEST_CASE("an error names the setting, or the formula that it does not suit") {
  CHECK(contains(refusal([] { parse_setting("til ed"); }), "unknown schedule parameter 'til ed'"));
  CHECK(contains(refusal([] { parse_setting("tiled=1 2"); }), "tiled cannot be '1 2'"));
  CHECK(contains(refusal([] { parse_setting("narrow=off"); }), "narrow takes no value"));
  CHECK(contains(refusal([] { generate(dft(4096), {.schedule = {Parameter::Unroll}}); }),
                 "DFT(4096) is too large to unroll"));
}

TEST_CASE("a parameter of the whole function holds wherever it stands") {
  CHECK(generate(parse_formula("DFT(65536)"), {.threads = 2}).threads == 2);
  CHECK(generate(parse_formula("Tag(DFT(65536), serial)"), {.threads = 2}).threads == 1);
  const auto has_barriers = [](const char* formula) {
    return contains(generate(parse_formula(formula), {.target = Backend::Cuda}).sources.source,
                    "__syncthreads");
  };
  CHECK(has_barriers("Tag(DFT(16), unroll)"));
  CHECK(!has_barriers("Tag(DFT(16), unroll, direct)"));
}

TEST_CASE("the option schedule reaches all of NAME_many, and the header's command repeats it") {
  const CProject folder({});
  CHECK(!contains(
      folder.output_of(
          "volute gen 'DFT(16)' --name f --many --isa avx2 --schedule vector_bytes=16 && cat f.c"),
      "_mm256_add"));
  CHECK(folder
            .output_of("mv f.c first && sed -n 's/^ \\*   volute/volute/p' f.h >again && . ./again "
                       ">log && cmp f.c first")
            .empty());
}

TEST_CASE("a stage inherits the settings above it, unless its node has its own") {
  const Ruletree tree = parse_ruletree(
      "v2:CooleyTukey(4,4){pairs,vector_bytes=16}[CooleyTukey(2,2){unroll}[Base,Base],CooleyTukey("
      "2,2){unroll,pairs=off,vector_bytes=32}[Base,Base]]",
      dft(16));
  const Program program = to_loops(tree->expansion, arrays_for(dft(16)), avx2);
  const std::vector<const Stage*> stages = stages_of(program.steps);
  REQUIRE(stages.size() == 2);
  CHECK(std::pair(stages[0]->nests[0].paired, stages[0]->nests[0].width()) ==
        std::pair(false, Size{4}));
  CHECK(std::pair(stages[1]->nests[0].paired, stages[1]->nests[0].width()) ==
        std::pair(true, Size{2}));
}

TEST_CASE("the number of tiled bounds the scratch") {
  const Generated usual = generate(dft(1 << 18), {.isa = "avx2", .schedule = {Parameter::Tiled}});
  const Generated smaller = generate(
      dft(1 << 18),
      {.isa = "avx2", .ruletree = usual.ruletrees, .schedule = parse_setting("tiled=131072")});
  CHECK(usual.work_bytes > 200000);
  CHECK(smaller.work_bytes < 140000);
  check_compiled({generate(dft(1 << 18), {.ruletree = smaller.ruletrees})});
}

TEST_CASE("streamed reads a digit reversal in order, between short runs of its output") {
  const std::string eight = "CooleyTukey(2,4){unroll}[Base,CooleyTukey(2,2)[Base,Base]]";
  // Where the first trips of the first stage start, in reals.
  const auto starts = [&](const char* setting, std::vector<Access> LoopNest::*side) {
    const Ruletree tree =
        parse_ruletree(fmt::format("v2:CooleyTukey(8,512){{blocked,{1}}}[{0},CooleyTukey(8,64)[{0},"
                                   "CooleyTukey(8,8)[{0},{0}]]]",
                                   eight, setting),
                       dft(4096));
    const Program program = to_loops(tree->expansion, arrays_for(dft(4096)), avx2);
    const LoopNest& nest = stages_of(program.steps).front()->nests.front();
    std::vector<Size> all;
    for_each_iteration(nest.loops, nest.free_variable(), [&](std::span<const Size> values) {
      all.push_back((nest.*side).front().value().evaluate(values));
    });
    all.resize(6);
    return all;
  };
  // A trip reads four complex values from each row, and writes eight.
  CHECK(starts("streamed=off", &LoopNest::gather) == std::vector<Size>{0, 8, 128, 136, 256, 264});
  CHECK(starts("streamed=0", &LoopNest::gather) == std::vector<Size>{0, 8, 16, 24, 32, 40});
  CHECK(starts("streamed", &LoopNest::gather) == std::vector<Size>{0, 128, 8, 136, 16, 144});
  CHECK(starts("streamed=512", &LoopNest::scatter) == std::vector<Size>{0, 16, 32, 48, 4096, 4112});

  const Schedule streamed{Parameter::Streamed};
  check_compiled({generate(dft(44100), {.schedule = streamed}),
                  generate(parse_formula("IRDFT(30030)"), {.schedule = streamed}),
                  generate(dft(1 << 16), {.threads = 2, .schedule = streamed})});
}

TEST_CASE("registers leaves the tiles and the tables of a large transform small") {
  const Generated generated =
      generate(dft(1 << 20), {.isa = "avx2", .schedule = {Parameter::Registers}});
  CHECK(generated.table_bytes < 1 << 20);
  check_compiled({generate(dft(1 << 20), {.ruletree = generated.ruletrees})});
}

TEST_CASE("tiles are sized for the machine's description") {
  const Ruletree tree =
      generate(dft(1 << 18), {.isa = "avx2", .schedule = {Parameter::Tiled}}).ruletree;
  const auto scratch_bytes = [&](Size second_level_bytes) {
    const volute::Machine machine{.caches = {.second_level_bytes = second_level_bytes}};
    const Target target{avx2.isa, avx2.precision, 1, &machine};
    return 8 * to_loops(tree->expansion, arrays_for(dft(1 << 18)), target).work_length;
  };
  for (const Size cache : {1 << 18, 1 << 20}) {
    CHECK(scratch_bytes(cache) > cache / 4);
    CHECK(scratch_bytes(cache) < cache);
  }
}

TEST_CASE("a search can step to another tile size, and to another layout for one stage") {
  const Problem problem({dft(1 << 18)}, avx2);
  const SearchPoint point = point_of(
      generate(dft(1 << 18), {.isa = "avx2", .schedule = {Parameter::Pairs, Parameter::Tiled}})
          .ruletree);
  const std::vector<SearchPoint> points = neighbours(point, problem);
  const auto reaches = [&](const std::string& part) {
    return std::any_of(points.begin(), points.end(), [&](const SearchPoint& each) {
      return contains(to_string(each.tree()), part);
    });
  };
  CHECK(reaches("tiled=50%"));
  CHECK(reaches("{unroll,pairs=off}"));
}

TEST_CASE("wisdom is found under a formula whose Tag has a short word") {
  const CProject folder({});
  folder.write("w",
               "format = 'volute-wisdom'\nversion = 1\n[[entry]]\nformula = 'Tag(DFT(4), narrow)'\n"
               "options = '--precision f64 --isa avx2'\nstrategy = 'dp'\nruletree = "
               "'v1:Operands[Stockham(2,2)[Base,Base]]'\n");
  CHECK(contains(folder.output_of("volute gen 'Tag(DFT(4), narrow)' --isa avx2 --wisdom w --json"),
                 "v2:Operands[Stockham(2,2)[Base,Base]]"));
}

}  // namespace
}  // namespace volute::test

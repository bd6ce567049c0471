// How the loop form divides the work among threads.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "codegen/ir/build.hpp"
#include "codegen/ir/interpret.hpp"
#include "formula/text/parse.hpp"
#include "rewrite/passes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

struct Division {
  /// How often a share writes into a line that another has written since the last barrier.
  Size shared_lines = 0;
  /// The sum, over the rounds, of the most that one share writes, against an even part of all.
  double imbalance = 0;
};

Division division_of(const Function& function) {
  const Target& target = function.code().target;
  Division division;
  // Scratch starts at a line, where the interpreter leaves one before it.
  std::map<std::pair<const double*, Size>, Size> owners;
  std::map<Size, std::map<Size, Size>> loads;
  Size all = 0;
  std::vector<double> in(function.code().input().length), out(function.code().output().length);
  ir::interpret(ir::module_of(function), function.name, {&in, &out}, 0,
                [&](const ir::Write& write) {
                  if (!loads.contains(write.round)) owners.clear();
                  const auto [owner, is_new] =
                      owners.try_emplace({write.array, write.place / target.line()}, write.share);
                  if (owner->second != write.share) ++division.shared_lines;
                  ++loads[write.round][write.share];
                  ++all;
                });
  for (const auto& [round, shares] : loads) {
    Size most = 0;
    for (const auto& [share, load] : shares) most = std::max(most, load);
    division.imbalance += static_cast<double>(most * target.threads) / static_cast<double>(all);
  }
  return division;
}

TEST_CASE("threads write disjoint cache lines, in balanced shares") {
  struct Case {
    std::string formula;
    Size threads;
    Size batch = 1;
  };
  Random random(20);
  for (const auto& [text, threads, batch] :
       std::vector<Case>{{"DFT(2^16)", 2},      {"DFT(2^16)", 3},         {"DFT(2^16)", 4},
                         {"DFT(2^16)", 8},      {"DFT(2^20)", 64},        {"DFT(3^10)", 4},
                         {"DFT(100000)", 3},    {"DFT(20011)", 4},        {"DFT([256, 256])", 8},
                         {"RDFT(2^17)", 4},     {"IRDFT([300, 500])", 3}, {"DCT2(2^17)", 4},
                         {"MDCT(2^16)", 3},     {"RDFT(3^10)", 2},        {"DCT3([200, 300])", 4},
                         {"DHT(60000)", 2},     {"DFT(2*10007)", 2},      {"DFT(139)", 4, 500},
                         {"DFT(60)", 64, 4096}, {"RDFT(15)", 3, 5001}}) {
    Target target = random.any_target();
    target.threads = threads;
    Options options = options_for(target);
    options.layout.batch = batch;
    const Function function = implement_function(parse_formula(text), options).function;
    const Division division = division_of(function);
    INFO(function.command);
    CHECK(function.code().program.threads == threads);
    CHECK(division.shared_lines == 0);
    CHECK(division.imbalance <= 1.15);
  }
}

TEST_CASE("tiles that are neighbours in memory but not in number write disjoint cache lines") {
  for (const char* text : {"DFT(100000)", "DFT(3^10)", "DFT(44100)", "DFT([90, 50, 30])"}) {
    for (const Size tile_bytes : {1 << 13, 1 << 16, 1 << 19}) {
      const Function function =
          implement_function(parse_formula(fmt::format("Tag({}, tiled={})", text, tile_bytes)),
                             options_for({&find_isa("avx2"), Precision::F32, 3}))
              .function;
      INFO(function.command);
      CHECK(division_of(function).shared_lines == 0);
    }
  }
}

TEST_CASE("the setting serial keeps the work on one thread") {
  const Target target{&find_isa("avx2"), Precision::F64, 4};
  const Formula batch = parse_formula("I(64) (x) DFT(16)"),
                serial = parse_formula("Tag(I(64) (x) DFT(16), serial)");
  CHECK(to_loops(batch, arrays_for(batch), target).threads == 4);
  CHECK(to_loops(serial, arrays_for(serial), target).threads == 1);
}

}  // namespace
}  // namespace volute::test

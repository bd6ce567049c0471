// What the index maps of a launch say about its use of memory.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/choose.hpp"
#include "formula/text/parse.hpp"
#include "rewrite/schedule/requests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"

namespace volute::test {
namespace {

Program program_for(const std::string& formula, Precision precision,
                    const DataLayout& layout = {}) {
  const Options options{.precision = precision, .target = Backend::Cuda, .layout = layout};
  const Problem problem = problem_for(parse_formula(formula), options);
  DagCache dags;
  return draft(choose_ruletree(problem, options, dags), problem.arrays, problem.target, dags)
      .program;
}

/// The bytes of the 32-byte sectors that a request touches, less those that it uses.
Size unused_bytes(const Request& request) {
  std::set<Size> bytes, sectors;
  for (const Size address : request.addresses) {
    for (Size byte = address; byte < address + request.width; ++byte) {
      bytes.insert(byte);
      sectors.insert(byte / 32);
    }
  }
  return 32 * count_of(sectors) - count_of(bytes);
}

/// The most different words that one of the 32 banks has to serve at once. The hardware takes 128
/// bytes' worth of lanes at a time.
Size conflict_ways(const Request& request) {
  std::map<std::pair<Size, Size>, std::set<Size>> words;
  for (Size lane = 0; lane < count_of(request.addresses); ++lane) {
    for (Size word = request.addresses[lane] / 4;
         4 * word < request.addresses[lane] + request.width; ++word)
      words[{lane * request.width / 128, word % 32}].insert(word);
  }
  Size ways = 0;
  for (const auto& [bank, queue] : words) ways = std::max(ways, count_of(queue));
  return ways;
}

struct Survey {
  std::map<Storage, Size> used_bytes;
  std::map<Storage, Size> unused_bytes;
  Size ways = 1;
};

/// Over every access of every warp of the first two blocks.
Survey survey_requests(const OuterLoop& launch, const Program& program) {
  Survey survey;
  const auto take = [&](const Buffer& buffer, const std::vector<Transfer>& transfers,
                        const Warp& warp) {
    for (const Transfer& transfer : transfers) {
      const Request request = request_of(launch, buffer, transfer, warp);
      if (buffer.is_shared()) {
        survey.ways = std::max(survey.ways, conflict_ways(request));
      } else {
        survey.unused_bytes[buffer.storage] += unused_bytes(request);
        survey.used_bytes[buffer.storage] += request.width * count_of(request.addresses);
      }
    }
  };
  for (const Stage* stage : stages_of(launch.body)) {
    for (const LoopNest& nest : stage->nests) {
      for (Size number = 0; number < 2 * ceil_div(nest.trips(), 32); ++number) {
        const Warp warp = warp_of(launch, nest, number % 2, number / 2);
        take(program.buffers[stage->source], nest.work.loads, warp);
        take(program.buffers[stage->target], nest.work.stores, warp);
      }
    }
  }
  return survey;
}

// The rows of a half spectrum do not start on sectors, so the ends of a run share one with the
// next.
TEST_CASE(
    "powers of two waste only the ends of a half spectrum's runs, and have two-way conflicts at "
    "worst") {
  for (const Precision precision : {Precision::F32, Precision::F64}) {
    for (const std::string_view family : {"DFT", "RDFT", "IRDFT"}) {
      for (Size n = 2; n <= 4096; n *= 2) {
        INFO(family << ' ' << n << ' ' << name_of(precision));
        const Program program = program_for(fmt::format("{}({})", family, n), precision);
        REQUIRE(launches_of(program.steps).size() == 1);
        const Survey survey = survey_requests(*launches_of(program.steps).front().launch, program);
        for (const auto& [side, has_spectrum] : {std::pair(Storage::Input, family == "IRDFT"),
                                                 std::pair(Storage::Output, family == "RDFT")})
          CHECK(survey.unused_bytes.at(side) <=
                (has_spectrum ? survey.used_bytes.at(side) / 3 : 0));
        CHECK(survey.ways <= 2);
      }
    }
  }
}

TEST_CASE("a block takes no more real transforms than its threads call for") {
  for (const char* formula : {"RDFT(4096)", "IRDFT(4096)"}) {
    INFO(formula);
    const Program program = program_for(formula, Precision::F32);
    CHECK(launches_of(program.steps).front().launch->block.units <= 2);
  }
}

TEST_CASE("a kernel asks for a second resident block where its registers allow one") {
  CHECK(contains(for_gpu("DFT(4096)", Precision::F64).sources.source, "__launch_bounds__(256, 2)"));
}

TEST_CASE("what just fits in a block is one launch, even where that leaves parts of sectors") {
  for (const auto& [formula, spacing] :
       std::vector<std::pair<std::string, Spacing>>{{"DFT(3125)", {}},
                                                    {"DFT(4096)", {2}},
                                                    {"DFT(4096)", {1, 4097}},
                                                    {"DFT(3969)", {1, 3970}}}) {
    INFO(formula << ' ' << spacing.stride.front());
    CHECK(launches_of(program_for(formula, Precision::F64, {1, spacing, spacing}).steps).size() ==
          1);
  }
}

TEST_CASE("what does not fit in a block takes the fewest passes, each in whole sectors") {
  for (const auto& [formula, passes] :
       std::vector<std::pair<std::string, std::size_t>>{{"DFT([64, 64])", 1},
                                                        {"DFT([16, 16, 16])", 1},
                                                        {"DFT(2^14)", 2},
                                                        {"DFT(2^15)", 2},
                                                        {"DFT(2^16)", 2},
                                                        {"DFT(2^17)", 2},
                                                        {"DFT(2^18)", 2},
                                                        {"DFT(2^19)", 2},
                                                        {"DFT(2^20)", 2},
                                                        {"DFT(2^24)", 3},
                                                        {"DFT([512, 512])", 2},
                                                        {"DFT([64, 64, 64])", 2}}) {
    for (const Precision precision : {Precision::F32, Precision::F64}) {
      INFO(formula << ' ' << name_of(precision));
      const Program program = program_for(formula, precision);
      CHECK(launches_of(program.steps).size() == passes);
      for (const CountedLaunch& each : launches_of(program.steps)) {
        for (const auto& [storage, bytes] : survey_requests(*each.launch, program).unused_bytes)
          CHECK(bytes == 0);
      }
    }
  }
}

}  // namespace
}  // namespace volute::test

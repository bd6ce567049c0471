// Code that is made in process, as programs and the command line use it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/machine_code.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

const std::string no_compiler = "CC=false ";

/// Runs a scenario of tests/programs/client.cpp.
void run_client(const std::string& scenario) {
  require_assembler();
  static_cast<void>(CProject({}).output_of(no_compiler + "restricted apart client " + scenario));
}

/// AddressSanitizer's allocator keeps what is freed, aborts when memory runs out, and leaves its
/// locks taken in the child of a fork.
void require_system_allocator() {
#ifdef __SANITIZE_ADDRESS__
  FAIL("Skipped for want of the system's allocator");
#endif
}

TEST_CASE("threads compile and call at once, and so do the children of forks") {
  require_system_allocator();
  run_client("threads");
}

TEST_CASE("destructors can call threaded code while a thread or the process ends") {
  run_client("late");
}

TEST_CASE("equal requests share their code, and it goes with its owners") { run_client("sharing"); }

TEST_CASE("compiling and dropping transforms leaves memory bounded") {
  require_system_allocator();
  run_client("dropping 400");
}

TEST_CASE("compiling and dropping 10000 transforms leaves memory bounded", "[.][sweep]") {
  require_system_allocator();
  run_client("dropping 10000");
}

TEST_CASE("a failed allocation is an exception, and leaks nothing") {
  require_system_allocator();
  run_client("allocations");
}

TEST_CASE("compiling ends with what its checkpoint throws") { run_client("interruptions"); }

TEST_CASE("without executable memory the C compiler is used, and without that the cause is named") {
  require_assembler();
  const CProject folder({});
  CHECK(folder.shell("restricted never client once").status == 0);
  const std::string verify = "restricted never volute verify 'DFT(60)' --jit";
  CHECK(contains(folder.output_of(verify), "refuses executable memory, so the C compiler is used"));
  const ProcessResult result = folder.shell(no_compiler + verify);
  CHECK(result.status == 3);
  CHECK(contains(result.output, "refuses executable memory"));
  CHECK(contains(result.output, "apt install gcc"));
}

TEST_CASE("verify and bench search and run machine code without a compiler") {
  require_assembler();
  const CProject folder({});
  const auto report = [&](const std::string& line) {
    return nlohmann::json::parse(folder.output_of(line + " --json 2>/dev/null"));
  };
  CHECK(report(no_compiler + "volute verify 'RDFT(60)' --jit --isa portable")["jit"] == true);
  CHECK(report("volute verify 'RDFT(60)'")["jit"] == false);
  const std::string bench = "volute bench 'DFT(60)' --jit --search dp --evaluations 9 --budget 2";
  const nlohmann::json alone = report(no_compiler + bench)["results"][0];
  CHECK(alone["passed"] == true);
  CHECK(!alone.contains("compiled_seconds"));
  CHECK(report(bench)["results"][0]["compiled_seconds"] > 0);
  CHECK(folder.shell("volute verify 'DFT(60)' --jit --target cuda").status == 2);
  CHECK(contains(folder.shell("volute gen 'DFT(60)' --jit").output, "of verify, bench, search"));
}

TEST_CASE("a search for C compiles only its finalists") {
  require_assembler();
  const CProject folder({});
  folder.write(
      "counting",
      R"(for each in "$@"; do case $each in *.c) grep candidate "$each" >>compiled;; esac; done
exec cc "$@")");
  const nlohmann::json report = nlohmann::json::parse(folder.output_of(
      "CC='sh counting' volute search 'DFT(60)' --isa scalar --search random --evaluations 40 "
      "--budget 30 --json 2>/dev/null"));
  CHECK(report["searches"][0]["measured"] > 20);
  CHECK(std::ranges::count(folder.read("compiled"), '\n') == count_of(report["finalists"]));
}

TEST_CASE("perf gets the names of machine code if it is asked to") {
  require_assembler();
  const auto map_with = [](const std::string& setting) {
    return CProject({}).output_of(setting +
                                  " volute verify 'DFT(1024)' --jit --name fft >/dev/null & wait "
                                  "$! && touch /tmp/perf-$!.map "
                                  "&& cat /tmp/perf-$!.map && rm /tmp/perf-$!.map");
  };
  CHECK(std::regex_search(map_with("VOLUTE_PERF_MAP=1"),
                          std::regex("(^|\n)[0-9a-f]+ [0-9a-f]+ fft_stage1\n")));
  CHECK(map_with("").empty());
}

TEST_CASE("quick gives right code for any formula, whatever it has remembered") {
  Random random(43);
  std::vector<Generated> all;
  while (all.size() < 150) {
    const Formula formula = random.one_in(3)   ? random.pipeline()
                            : random.one_in(5) ? random.chain()
                            : random.one_in(4) ? random.formula()
                                               : random.named(3000);
    Options options = options_for(random.target());
    options.search = Strategy::Quick;
    if (random.one_in(3)) options.layout = random.layout(formula);
    if (random.one_in(4)) options.layout = random.with_storage(options.layout, formula);
    all.push_back(generate_another(formula, options));
  }
  check_machine_code(all);
  const CProject folder({});
  for (std::size_t i = 0; i < all.size(); i += 10) {
    const std::string command = describe(all[i]);
    const std::string afresh = command.substr(0, command.find(" --ruletree")) + " --search quick";
    CHECK(nlohmann::json::parse(folder.output_of(afresh + " --json"))["ruletree"] ==
          all[i].ruletrees);
  }
}

}  // namespace
}  // namespace volute::test

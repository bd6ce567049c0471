// Timed searches, wisdom, profiles and the user's rules, through the program.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

using Json = nlohmann::json;
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Version 1, as it was first written.
constexpr const char* wisdom_v1 = R"(# The ruletrees that Volute's searches have found.
format = 'volute-wisdom'
version = 1

[[entry]]
formula = 'DFT(4)'
options = '--precision f64 --isa scalar'
processor = 'Another, family 1, model 2'
compiler = 'GCC 12.2.0'
strategy = 'dp'
cost = 2.1000e-09
ruletree = 'v2:Stockham(2,2)[Base,Base]'

# A poor one.
[[entry]]
formula = 'DFT(6)'
options = '--precision f64 --isa scalar --objective ops'
strategy = 'random'
cost = 56
ruletree = 'v2:CooleyTukey(2,3)[Base,Pairing]'
)";

Json json_of(const CProject& folder, const std::string& line) {
  return Json::parse(folder.output_of(line + " --json 2>/dev/null"));
}

void check_refused(const CProject& folder, const std::string& line, const std::string& cause) {
  const ProcessResult result = folder.shell(line);
  INFO(line << '\n' << result.output);
  CHECK(result.status == 2);
  CHECK(contains(result.output, cause));
}

/// A C compiler that puts functions of its own in the place of a candidate's. They run $FIRST for
/// the candidate that a search compiles first, which is its default, and $OTHERS for the rest. In
/// these statements, RIGHT calls the candidate's own code, and SLOW takes far longer than that.
constexpr const char* meddling_compiler = R"sh(
for each in "$@"; do case $each in *.c) folder=${each%/*};; esac; done
for file in "$folder"/candidate*.c; do
  [ -f "$file" ] || continue
  name=$(basename "$file" .c)
  if mkdir seen 2>/dev/null; then body=$FIRST; else body=$OTHERS; fi
  sed -i -E "s/\b($name|${name}_work)\(/own_\1(/g" "$file" "$folder/$name.h"
  cat >>"$file" <<END
#define SLOW for (volatile int i = 0; i < 20000; ++i) {}
#define RIGHT own_$name(in, out)
int $name(const double *in, double *out) { $body; return 0; }
void ${name}_work(const double *in, double *out, void *work) { $body; }
END
done
exec cc "$@"
)sh";

/// Without executable memory, every candidate goes through the compiler.
std::string with_meddling(const std::string& first, const std::string& others) {
  return "rm -rf seen; FIRST='" + first + "' OTHERS='" + others +
         "' CC='sh meddle' restricted never ";
}

TEST_CASE("a comparison times candidates of every strategy, and reports the best of each") {
  const CProject folder({});
  const Json report = json_of(
      folder,
      "volute search 'DFT(12)' --isa scalar --compare --evaluations 8 --budget 20 --plot p.svg");
  REQUIRE(report["searches"].size() == 5);
  for (const Json& search : report["searches"]) {
    CHECK(search["measured"] > 1);
    CHECK(search["failures"].empty());
  }
  std::string titles;
  for (const Json& finalist : report["finalists"]) titles += finalist["titles"].dump();
  for (const char* title : {"default", "dp", "evolve", "hill", "random", "learned"})
    CHECK(contains(titles, title));
  CHECK(folder.output_of("grep -c -e stroke-linecap -e '>evolve<' p.svg") == "6\n");
}

TEST_CASE("no strategy ends behind the default, and each leaves a default that is slow") {
  const CProject folder({});
  folder.write("meddle", meddling_compiler);
  const std::string gen = "volute gen 'DFT(12)' --isa scalar";
  const Json standard = json_of(folder, gen)["ruletree"];
  for (const std::string strategy : {"dp", "evolve", "hill", "random", "learned"}) {
    INFO(strategy);
    const std::string search =
        fmt::format("{} --evaluations 8 --budget 10 --search {}", gen, strategy);
    CHECK(json_of(folder, with_meddling("RIGHT", "SLOW; RIGHT") + search)["ruletree"] == standard);
    CHECK(json_of(folder, with_meddling("SLOW; RIGHT", "RIGHT") + search)["ruletree"] != standard);
  }
}

TEST_CASE("a candidate that is wrong, crashes or does not compile is reported, and cannot win") {
  const CProject folder({});
  folder.write("meddle", meddling_compiler);
  const std::string request = " 'DFT(4)' --isa scalar";
  const Json standard = json_of(folder, "volute gen" + request)["ruletree"];
  for (const auto& [damage, fault] : Pairs{{"RIGHT; out[3] = -out[3]", "wrong results"},
                                           {"__builtin_trap()", "crashes"},
                                           {"?", "does not compile"}}) {
    // Only the default is right, and it is by far the slowest.
    const Json report =
        Json::parse(folder.output_of(with_meddling("SLOW; RIGHT", damage) + "volute search" +
                                     request + " --search exhaustive --budget 20 --json 2>log"));
    const std::string notes = folder.read("log");
    INFO(notes);
    CHECK(report["ruletree"] == standard);
    CHECK(report["finalists"].size() == 1);
    CHECK(contains(notes, fault));
    CHECK(contains(notes,
                   "This is a bug in Volute; please report it with:\n  volute verify 'DFT(4)'"));
  }
}

TEST_CASE("Ctrl-C keeps the best so far") {
  const CProject folder({});
  const Json report = Json::parse(
      folder.output_of("{ env --default-signal volute search 'DFT(60)' --isa scalar --search "
                       "evolve --wisdom w --json 2>log & "
                       "until grep -qs tried log; do sleep 0.1; done; kill -INT $!; wait $!; }"));
  CHECK(report["searches"][0]["interrupted"] == true);
  CHECK(json_of(folder, "CC=false volute gen 'DFT(60)' --isa scalar --wisdom w")["ruletree"] ==
        report["ruletree"]);
}

TEST_CASE(
    "wisdom of version 1 is used without a compiler, with a note if it is another processor's") {
  const CProject folder({});
  folder.write("w", wisdom_v1);
  folder.write("windows", "\uFEFF" + folder.output_of("sed 's/$/\\r/' w"));
  for (const std::string file : {"w", "windows"}) {
    const std::string command = "CC=false volute gen 'fft(2^2)' --isa scalar --wisdom " + file;
    CHECK(json_of(folder, command)["ruletree"] == "v2:Stockham(2,2)[Base,Base]");
    CHECK(contains(folder.output_of(command), "timed on another processor"));
    CHECK(contains(folder.output_of(command + " --precision f32"), "has no entry"));
  }
  CHECK(folder.output_of("cat w") == wisdom_v1);
}

TEST_CASE("a search replaces a worse entry, keeps a better one, and leaves the rest of the file") {
  const CProject folder({});
  folder.write("w", wisdom_v1);
  const std::string text = folder.output_of(
      "volute search 'DFT(6)' --isa scalar --objective ops --wisdom w >/dev/null 2>&1; cat w");
  CHECK(text.starts_with(
      std::string(wisdom_v1).substr(0, std::string(wisdom_v1).find("strategy = 'random'")) +
      "strategy = 'dp'\ncost = 44\nruletree = 'v2:GoodThomas"));
  CHECK(folder.output_of(
            "volute gen 'DFT(6)' --isa scalar --objective ops --search random --evaluations 1 "
            "--wisdom w >/dev/null 2>&1;"
            "volute gen 'DFT(4)' --isa scalar --search model --wisdom w >/dev/null; cat w") ==
        text);
}

TEST_CASE("wisdom that was edited by hand keeps its comments, and its costs are not trusted") {
  const CProject folder({});
  folder.write("w", wisdom_v1);
  const std::string search = "volute search 'DFT(6)' --isa scalar --objective ops --wisdom w";
  CHECK(folder.output_of("sed -i 's/= 56/= 1 # mine/' w;" + search +
                         " >/dev/null 2>&1; grep mine w") == "cost = 44 # mine\n");
  CHECK(folder.output_of("printf '# ours' >w;" + search +
                         " >/dev/null 2>&1; grep -c -e '^# ours$' -e '^cost' w") == "2\n");
  check_refused(folder, search + " --plot w", "the plot cannot go to w");
  check_refused(folder, "sed -i '4,$d' w; echo 'entry = []' >>w;" + search, "w: line 4");
}

TEST_CASE("damaged or newer wisdom is named with its line, and is not overwritten") {
  const CProject folder({});
  folder.write("good", wisdom_v1);
  for (const auto& [damage, cause] :
       Pairs{{"s/version = 1/version = 2/", "w: line 3: the file has version 2"},
             {"s/= 56/56/", "w: line 19: the file is damaged"},
             {"$d", "w: line 15: expected a text for 'ruletree'"},
             {"s/Base,Pairing/Base,Base/", "w: line 20: Base does not apply to DFT(3)"},
             {"s/volute-wisdom/other/", "not a file of the format"}}) {
    const std::string before = folder.output_of("sed '" + damage + "' good | tee w");
    for (const char* search : {"", " --search dp"})
      check_refused(
          folder,
          std::string("volute gen 'DFT(6)' --isa scalar --objective ops --wisdom w") + search,
          cause);
    CHECK(folder.output_of("cat w") == before);
  }
}

TEST_CASE("processes that add to one wisdom file lose nothing, and a killed one leaves it whole") {
  const CProject folder({});
  CHECK(folder.output_of("for n in $(seq 2 17); do volute search \"DFT($n)\" --search model "
                         "--wisdom w >/dev/null & done; wait; grep -c '^ruletree' w") == "16\n");
  // A search this small takes some milliseconds, so the kills fall on all parts of it.
  CHECK(folder.output_of("for n in $(seq 10 99); do timeout -s KILL 0.00$n volute search \"J($n)\" "
                         "--search model --wisdom w;"
                         "volute gen 'DFT(2)' --wisdom w || echo broken >>log; done >/dev/null "
                         "2>&1; cat log 2>/dev/null; grep -c \"^formula = 'DFT\" w") == "16\n");
}

TEST_CASE("a calibration gives a profile, which changes the default only where it is named") {
  const CProject folder({});
  const Json usual = json_of(folder, "volute gen 'DFT(360)'");
  // Without optimisation the compiler leaves time for enough timings, also on a busy machine.
  folder.write("quick", "exec cc \"$@\" -O0\n");
  const Json report = json_of(folder, "CC='sh quick' volute calibrate --budget 30 --isa scalar");
  CHECK(report["measurements"] > count_of(all_features()));
  CHECK(report["error_after"] > 0);
  CHECK(json_of(folder, "volute gen 'DFT(360)'") == usual);
  CHECK(json_of(folder, "volute gen 'DFT(360)' --profile volute.profile").contains("ruletree"));
  folder.write("v1", "format = 'volute-profile'\nversion = 1\n[weights]\niterations = 1000\n");
  CHECK(json_of(folder, "volute gen 'DFT(360)' --profile v1")["ruletree"] != usual["ruletree"]);
  check_refused(folder, "sed s/1000/-1/ v1 >bad; volute gen 'DFT(8)' --profile bad", "bad: line 4");
  check_refused(folder, "volute calibrate --budget 1", "too small");
  check_refused(folder, "echo notes >other; volute calibrate -o other", "other: line 1");
}

TEST_CASE("a calibration with too few timings fails, and leaves the profile that was there") {
  const CProject folder({});
  const std::string profile = "format = 'volute-profile'\nversion = 1\n[weights]\niterations = 9\n";
  folder.write("volute.profile", profile);
  folder.write("busy", "sleep 2; exec cc \"$@\"\n");
  const ProcessResult result =
      folder.shell("CC='sh busy' restricted never volute calibrate --budget 10 --isa scalar");
  INFO(result.output);
  CHECK(result.status == 3);
  CHECK(contains(result.output, "too few timings"));
  CHECK(folder.read("volute.profile") == profile);
}

TEST_CASE("a user's identity joins the search, and its ruletree replays without the file") {
  const CProject folder({});
  folder.write("rules",
               "\uFEFF# Rank one.\r\nMat([[2, 3], [4, 6]]) =\r\n  Mat([[1], [2]]) * Mat([[2, 3]]); "
               "# two steps\r\n\r\n"
               "DFT(6) = (DFT(2) (x) I(3)) * T(6, 3) * (I(2) (x) DFT(3)) * L(6, 2)\r\n");
  const Json report = json_of(
      folder,
      "volute gen 'Mat([[2, 3], [4, 6]]) (x) I(2)' --isa scalar --objective ops --rules rules");
  CHECK(report["ops"] == Json{{"add", 2}, {"mul", 6}, {"fma", 0}});
  CHECK(contains(report["ruletree"], "Given"));
  folder.write("tree", report["ruletree"]);
  CHECK(
      contains(folder.output_of("volute verify 'Mat([[2, 3], [4, 6]]) (x) I(2)' --ruletree @tree"),
               "verified"));
  const std::string count = "volute search 'DFT(12)' --search model";
  CHECK(json_of(folder, count + " --rules rules")["ruletrees"] >
        json_of(folder, count)["ruletrees"]);
}

TEST_CASE("an identity that is false, endless or mistyped is refused with its line") {
  const CProject folder({});
  for (const auto& [identity, cause] : Pairs{
           {"DFT(4) = IDFT(4)", "r: line 3: the identity for DFT(4) is false: they differ in row"},
           {"DFT(4) = Take(4, 8) * L(8, 2) * DFT(8) * Pad(8, 4)",
            "r: line 3: the identity for DFT(4) leads back"},
           {"DFT(4) = Conj(4) * IDFT(4) * Conj(4)", "over the reals only"},
           {"DFT(4) = DFT(4", "r: line 3: expected"}}) {
    folder.write("r", "DFT(2) = F(2)\n\n" + identity + '\n');
    check_refused(folder, "volute gen 'DFT(8)' --rules r", cause);
  }
  check_refused(folder, R"sh(volute gen 'DFT(2)' --ruletree 'v2:Given"J(2)"[Direct]')sh",
                "is false");
}

}  // namespace
}  // namespace volute::test

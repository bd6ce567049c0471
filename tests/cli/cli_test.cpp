#include <nlohmann/json.hpp>

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

using Json = nlohmann::json;
using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("gen writes two files, and describes them") {
  const CProject folder({});
  const Json report = Json::parse(folder.output_of(
      "volute gen 'fft(2^4)' --precision F32 --isa scalar --objective ops -o a/b --json"));
  CHECK(report["formula"] == "DFT(16)");
  CHECK(report["isa"] == "scalar");
  CHECK(report["files"] == Json{"a/b/dft_16_f32.h", "a/b/dft_16_f32.c"});
  CHECK(report["ops"] == Json{{"add", 144}, {"mul", 24}, {"fma", 0}});
  CHECK(report["work_bytes"] == 0);
  CHECK(report["table_bytes"] == 0);
  CHECK(report["ruletree"].get<std::string>().starts_with("v2:"));
  CHECK(folder.output_of("ls -A a/b") == "dft_16_f32.c\ndft_16_f32.h\n");
}

TEST_CASE("verify and bench name their judge") {
  const CProject folder({});
  CHECK(contains(folder.output_of("volute verify 'IDFT(12)'"), "verified against FFTW"));
  CHECK(contains(folder.output_of("CC='clang -Wall' volute verify 'DFT(12, 5)'"),
                 "verified against the reference evaluator"));
  const Json results =
      Json::parse(folder.output_of("volute bench 'DFT(8)' 'F(2) (x) I(8)' --json"))["results"];
  CHECK(results[0]["ratio"].get<double>() > 0);
  CHECK(results[0]["error"] <= results[0]["bound"]);
  CHECK(results[1].contains("seconds"));
  CHECK(!results[1].contains("ratio"));
}

TEST_CASE("bench names what FFTW ran in place of a transform that it lacks") {
  const Json result =
      Json::parse(CProject({}).output_of("volute bench 'IMDCT(8)' --batch 3 --json"))["results"][0];
  CHECK(result["reference"] == "evaluator");
  CHECK(result["fftw_formula"] == "DCT4(8)");
}

TEST_CASE("bench times a product beside its factors, and searched code beside the default") {
  const Json result = Json::parse(
      CProject({}).output_of("volute bench '2 * RDFT(16) * Diag(real w[16])' --search hill "
                             "--evaluations 1 --json 2>/dev/null"))["results"][0];
  for (const char* field : {"plain_seconds", "untimed_seconds", "factors_seconds",
                            "transforms_seconds", "fftw_seconds"})
    CHECK(result.value(field, 0.0) > 0);
  CHECK(result["data_bytes"] == (16 + 18) * 8);
}

TEST_CASE("an option for one side wins over that for both, in any order") {
  CHECK(CProject({}).output_of("volute gen 'DHT(4)' --out-stride 2 --stride 3 >/dev/null && grep "
                               "_LEN dht_4_f64.h | cut -d' ' -f3") == "10\n7\n");
}

TEST_CASE("an interrupted search leaves no temporary files") {
  CHECK(CProject({})
            .output_of("TMPDIR=. timeout 2 volute gen 'DFT(4096)' --search dp 2>/dev/null; ls -A")
            .empty());
}

TEST_CASE("verify fails when the compiled code is wrong") {
  const CProject folder({});
  folder.write("spoil",
               "for last in \"$@\"; do case $last in *.c) sed -i 's/ - t/ + t/' "
               "\"${last%/*}\"/*.c;; esac; done\nexec cc \"$@\"\n");
  const ProcessResult result = folder.shell("CC='sh spoil' volute verify 'DFT(8)' --isa scalar");
  CHECK(result.status == 1);
  CHECK(contains(result.output, "FAILED"));
}

TEST_CASE("apply and equal use the reference evaluator") {
  const CProject folder({});
  folder.write("formula", "\uFEFFTake(2, 4) *\r\nDFT(4);\r\n");
  folder.write("numbers", "1, 2\r\n3, 4\r\n");
  CHECK(folder.output_of("volute apply @formula numbers") == "10\n-2+2i\n");
  CHECK(folder.output_of("echo 1 i | volute apply '-J(2)'") == "0-1i\n-1\n");
  CHECK(folder.output_of("volute equal 'DFT(2)' 'F(2)'") == "equal\n");
  CHECK(folder.shell("volute equal 'DFT(4)' 'IDFT(4)'").status == 1);
}

TEST_CASE("bad input gets status 2, and changes no file") {
  const CProject folder({});
  // Volute may replace this file.
  const std::string kept = folder.output_of("volute show 'DFT(2)' --as code | tee f.c");
  for (const auto& [arguments, cause] : Pairs{
           {"gen 'DFT(8' --name f", "expected"},
           {"gen 'DFT(0)' --name f -o new", "at least 1"},
           {"gen 'DFT(8)' --name f --fast", "--fast"},
           {"gen 'DFT(8)' --name f --isa mmx", "choose one of"},
           {"gen 'DFT(8)' --name f --isa avx2,mmx", "choose one of"},
           {"search 'DFT(8)' --isa portable", "one instruction set"},
           {"gen 'DFT(8)' --name f --threads 0", "--threads"},
           {"gen 'DFT(8)' --name f --threads 100000", "--threads"},
           {"gen 'DFT(2^28)' --name f", "limit"},
           {"gen 'DFT(8)' --name f --budget 0", "budget"},
           {"gen 'DFT(8)' --name f --seed -1", "--seed"},
           {"gen 'DFT(8)' --name f --ruletree v2:Base", "does not apply"},
           {"gen 'DFT(8)' --name ../f", "not a C identifier"},
           {"gen 'DFT(8)' --name 2f", "not a C identifier"},
           {"gen 'DFT(8)' --name int", "belongs to C"},
           {"gen 'DFT(8)' --name sin", "belongs to C"},
           {"gen 'Diag([1e60])' --precision f32 --name f", "too large for f32"},
           {"gen 'Tag(DFT(2^16), unroll)' --name f", "too large to unroll"},
           {"gen 'DFT(2^26 + 15)' --name f", "1 GiB"},
           {"gen 'DFT(8)' --name pthread_cond", "belongs to C"},
           {"gen 'DFT(8)' --name RAND_MAX", "belongs to C"},
           {"gen 'Tag(DFT(4096), unroll)' --name f", "DFT(4096) is too large to unroll"},
           {"gne 'DFT(8)'", "unknown command 'gne'"},
           {"gen 'DCT1(1)' --name f", "at least 2"},
           {"gen 'DFT(8)' --name f --batch 0", "at least 1"},
           {"gen 'DFT(8)' --name f --batch 2^4", "whole number"},
           {"gen 'DFT(8)' --name f --batch 99999999", "past the limit"},
           {"gen 'DFT(8)' --name f --stride 0", "outputs overlap"},
           {"gen 'DFT([4, 4])' --name f --stride 3,1", "outputs overlap"},
           {"gen 'DFT([4, 4])' --name f --stride 16,4,1", "has 2 dimensions"},
           {"gen 'DFT(8)' --name f --batch 2,3 --dist 8", "a distance for each dimension"},
           {"gen 'DFT(8)' --name f --batch 2,", "cannot be ''"},
           {"gen 'DFT(8)' --name f --stride -1 --target cuda", "go forwards"},
           {"gen 'DFT(8)' --name f --batch 9 --dist 9223372036854775807", "past the limit"},
           {"gen 'DFT(8)' --name f --batch 3 --stride 2 --dist 3", "transform 2 starts at value 3"},
           {"gen 'DCT2(8)' --name f --split", "no complex side"},
           {"gen 'RDFT(8)' --name f --split --in-place --target cuda", "both split and in place"},
           {"gen 'MDCT(8)' --name f --norm ortho", "takes no norm"},
           {"gen 'DFT(8) * DHT(8)' --name f --norm forward", "takes no norm"},
           {"verify 'Diag([1e-50])' --precision f32", "underflow"},
           {"gen @missing --name f", "cannot read"},
           {"gen", "required"},
           {"", "no command"},
           {"apply 'DFT(4)' f.c", "expected a number"},
           {"apply 'DFT(4)' /dev/null", "takes 4 values"},
       }) {
    const ProcessResult result = folder.shell("volute " + arguments);
    INFO(arguments << '\n' << result.output);
    CHECK(result.status == 2);
    CHECK(contains(result.output, cause));
    CHECK(contains(result.output, "\nhint: "));
  }
  CHECK(folder.output_of("ls -A; cat f.c") == "f.c\n" + kept);
}

TEST_CASE("what the machine lacks gets status 3, and gen needs none of it") {
  const CProject folder({});
  folder.write("file", "");
  for (const auto& [line, remedy] : Pairs{
           {"CC=no-such-compiler volute verify 'DFT(8)'", "apt install gcc"},
           {"CC=false volute gen 'DFT(8)' --search dp", "apt install gcc"},
           {"VOLUTE_FFTW_DIR=. volute bench 'DFT(8)'", "apt install libfftw3-dev"},
           {"volute gen 'DFT(8)' -o file/below", "name a folder"},
       }) {
    const ProcessResult result = folder.shell(line);
    INFO(line << '\n' << result.output);
    CHECK(result.status == 3);
    CHECK(contains(result.output, remedy));
  }
  CHECK(folder.shell("CC=false VOLUTE_FFTW_DIR=. volute gen 'DFT(8)'").status == 0);
}

TEST_CASE("code for another processor can be generated, but not run or timed") {
  const CProject folder({});
  const std::string isa = find_isa("neon").on_host() ? "avx512" : "neon";
  for (const char* command : {"verify", "bench", "search", "gen --search dp"}) {
    const ProcessResult result =
        folder.shell(std::string("volute ") + command + " 'DFT(64)' --isa " + isa);
    INFO(command << '\n' << result.output);
    CHECK(result.status == 3);
    CHECK(contains(result.output, isa));
  }
  CHECK(folder.shell("volute gen 'DFT(64)' --isa " + isa).status == 0);
}

}  // namespace
}  // namespace volute::test

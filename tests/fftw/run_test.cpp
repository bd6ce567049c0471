// `volute run`, and the way from a recorded manifest to a fixed library.

#include <fmt/format.h>

#include <cstdlib>

#include "fftw/recording.hpp"
#include "libgen/manifest.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fftw_problems.hpp"

namespace volute::test {
namespace {

/// Plans each size that it is given, twice, and prints which library that was.
constexpr const char* planning_program = R"(#include <fftw3.h>
#include <stdlib.h>
int main(int count, char **words) {
  float x[2];
  for (int i = 2; i < 2 * count; ++i) {
    if (!fftwf_plan_r2r_1d(atoi(words[i / 2]), x, x + 1, FFTW_R2HC, FFTW_ESTIMATE)) return 1;
    fftwf_forget_wisdom();
  }
  return puts(fftwf_version) < 0;
})";

TEST_CASE("volute run hands its arguments, its streams and its status to the program") {
  require_plain_libraries();
  const CProject folder({});
  folder.write("p.c", planning_program);
  CHECK(!contains(folder.output_of("cc p.c -lfftw3f && ./a.out 8"), "volute"));
  CHECK(contains(folder.output_of("volute run -- ./a.out 8"), "volute"));
  CHECK(folder.output_of("echo a | volute run sh -c 'cat; echo \"$0|$1\"' '-f(x)' --help") ==
        "a\n-f(x)|--help\n");
  CHECK(folder.shell("volute run -- sh -c 'exit 7'").status == 7);
  CHECK(contains(folder.output_of("LD_PRELOAD=libm.so.6 volute run printenv LD_PRELOAD"),
                 ":libm.so.6"));
  CHECK(contains(folder.output_of("mkdir 'a b' && cp " VOLUTE_PROGRAM " " VOLUTE_BUILD
                                  "/libvolute_fftw.so.0 'a b' && 'a b/volute' run ./a.out 8"),
                 "volute"));
  for (const char* line : {"volute run", "volute run -- ./none", "volute run --recrd f -- true",
                           "volute run --record '' true"})
    CHECK(folder.shell(line).status == 2);
}

TEST_CASE("several processes record each plan once, and lose nothing of the manifest") {
  require_plain_libraries();
  const CProject folder({});
  folder.write("p.c", planning_program);
  folder.write("my plans.toml", "");
  CHECK(folder
            .output_of("cc p.c -lfftw3f && volute run --record 'my plans.toml' -- sh -c "
                       "'mkdir elsewhere; cd elsewhere; for i in 1 2 3 4 5 6; do ../a.out 4 6 1$i "
                       "8 & done; wait' >/dev/null")
            .empty());
  CHECK(folder.output_of("grep -c '^formula' 'my plans.toml'") == "9\n");
  CHECK(contains(folder.output_of("volute lib 'my plans.toml' -o out --isa scalar"),
                 "my_plans: 9 functions"));

  const std::string own =
      "# mine\r\nname = 'my'\r\nfftw_api = true\r\n[[transform]]\r\nname = "
      "'plan_R2HC_5'\r\nformula = 'R2HC(5)'";
  folder.write("own.toml", own);
  CHECK(contains(
      folder.output_of("volute run --record own.toml ./a.out 5 && volute lib own.toml -o own"),
      "2 functions"));
  CHECK(folder.read("own.toml").starts_with(own));

  for (const std::string& text :
       {std::string("int mine;"), std::string("name = 'my'"), "norm = 'ortho'\n" + own}) {
    folder.write("other", text);
    const ProcessResult refused = folder.shell("volute run --record other ./a.out 5");
    CHECK((refused.status == 2 && contains(refused.output, "cannot record into other")));
    CHECK(folder.read("other") == text);
  }
}

TEST_CASE("a library from a recorded manifest gives FFTW's results, with no copy") {
  const CProject folder({});
  const std::string place = folder.output_of("printf %s \"$PWD\"");
  const auto check_problems = [](const SharedLibrary& library) {
    Random random(63);
    for (int i = 0; i < 80; ++i)
      check_against_fftw(random_fftw_problem(random, 40), library, random);
  };
  setenv(fftw::record_variable, (place + "/plans.toml").c_str(), 1);
  check_problems(volute_fftw());
  unsetenv(fftw::record_variable);
  REQUIRE(read_manifest(place + "/plans.toml").entries.size() > 50);
  CHECK(contains(
      folder.output_of("volute lib plans.toml -o out --isa scalar --search quick --parts 1 && "
                       "cc -shared -fPIC -Wl,-Bsymbolic out/part0.c -o plans.so -lm && "
                       "cc out/plans_self_test.c ./plans.so -lm && ./a.out"),
      "functions passed"));
  const std::optional<SharedLibrary> fixed = SharedLibrary::open(place + "/plans.so");
  Random random(63);
  for (int i = 0; i < 80; ++i) {
    const std::string plan = check_against_fftw(random_fftw_problem(random, 40), fixed.value(),
                                                random, Refusals::MayBeFewer);
    CHECK(!contains(plan, "times"));
  }
}

/// What a line of shell prints, first with FFTW and then with Volute, which has to have planned.
void check_program(const CProject& folder, const std::string& line, double tolerance) {
  folder.write("line.sh", line);
  const std::string expected = folder.output_of("sh -e line.sh");
  check_same_numbers(
      folder.output_of("rm -f plans.toml && volute run --record plans.toml sh -e line.sh"),
      expected, tolerance);
  CHECK(contains(folder.read("plans.toml"), "[[transform]]"));
}

TEST_CASE("Debian's programs give FFTW's results under volute run", "[.][sweep]") {
  const CProject folder({});
  CHECK(folder
            .output_of("sndfile-generate-chirp -from 100 -to 3000 22050 4 chirp.wav >/dev/null && "
                       "convert -seed 1 -size 331x210 plasma: plasma.png")
            .empty());
  for (const char* options : {"-B 4096", "-B 3000 -H 500", "-B 1009 -H 300 -p specacf"})
    check_program(folder, fmt::format("aubiopitch -i chirp.wav {}", options), 1e-5);
  for (const char* size : {"640 480", "1001 733"})
    check_program(folder,
                  fmt::format("sndfile-spectrogram --no-border chirp.wav {} s.png; convert s.png "
                              "-compress none ppm:- | tail -n +2",
                              size),
                  1e-4);
  for (const char* size : {"256x256", "331x210", "202x202"})
    check_program(
        folder,
        fmt::format(
            "convert plasma.png -resize {}! -depth 16 -fft -write both.miff -ift -compress none "
            "ppm:- | tail -n +2; convert 'both.miff[0]' -compress none ppm:- | tail -n +2",
            size),
        1e-5);
  for (const auto& [type, tolerance] : {std::pair("double", 1e-14), std::pair("single", 1e-6)}) {
    const std::string script = fmt::format(R"(rand('seed', 1);
        show = @(y) printf('%.17g ', real(y), imag(y));
        x = {0}(rand(1009, 6)); z = x + i * {0}(rand(1009, 6)); v = {0}(rand(30, 17, 12));
        show(fft(x)); show(ifft(z)); show(fft(z, [], 2)); show(fft(x(:, 1), 44100));
        show(fft2(x)); show(ifft2(z)); show(fftn(v)); show(ifftn(v + i)); show(fft(v, [], 2));)",
                                           type);
    check_program(folder, "octave-cli -qH --eval \"" + script + '"', tolerance);
  }
}

}  // namespace
}  // namespace volute::test

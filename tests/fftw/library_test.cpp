// libvolute_fftw, in programs that are written for FFTW.

#include <fmt/format.h>

#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/fftw_problems.hpp"

namespace volute::test {
namespace {

constexpr std::string_view shared_library =
                               "-L" VOLUTE_BUILD " -Wl,-rpath," VOLUTE_BUILD " -lvolute_fftw",
                           static_library = VOLUTE_BUILD "/libvolute_fftw.a -lstdc++",
                           all_static = "-static " VOLUTE_BUILD
                                        "/libvolute_fftw.a -lstdc++ -Wl,--no-warnings",
                           original_library = "-lfftw3_threads -lfftw3f_threads -lfftw3 -lfftw3f";

/// The command that makes ./NAME. It has our header, unless it links with FFTW.
std::string building(std::string_view name, std::string_view library) {
  require_plain_libraries();
  return fmt::format("cc -O1 -Wall -Wextra -Werror -pthread {2} " VOLUTE_CHECKOUT
                     "/tests/fftw/{0}.c -o {0} {1} -lm",
                     name, library,
                     library == original_library ? "" : "-I" VOLUTE_BUILD "/include/volute/fftw");
}

TEST_CASE("libvolute_fftw has FFTW's public names and no others, and needs only the runtimes") {
  require_plain_libraries();
  const CProject folder({});
  const auto names_in = [&](std::string_view files) {
    return fmt::format("nm --defined-only {} | awk 'NF == 3 {{ print $3 }}' | sort -u", files);
  };
  // FFTW also exports its inner parts, which its header does not name.
  CHECK(
      folder
          .output_of(
              R"(cc -E -x c -include fftw3.h /dev/null | grep -oE '\bfftwf?_\w+' | sort -u >declared && )" +
              names_in("-D $(for part in 3 3f 3_threads 3f_threads; do cc "
                       "-print-file-name=libfftw$part.so; done)") +
              " >all && { comm -12 all declared; grep '^[ds]fftw_' all; } >public && "
              "printf '%s\\n' fftw_copy_plan fftwf_copy_plan fftw_codelet_optim "
              "fftwf_codelet_optim "
              "dfftw_copy_plan_ dfftw_copy_plan__ sfftw_copy_plan_ sfftw_copy_plan__ >>public")
          .empty());
  const std::string expected = folder.output_of("sort -u public");
  REQUIRE(contains(expected, "fftwf_plan_guru64_split_dft_c2r\n"));
  CHECK(folder.output_of(names_in("-D " VOLUTE_BUILD "/libvolute_fftw.so")) == expected);
  CHECK(folder.output_of(names_in("-g " VOLUTE_BUILD "/libvolute_fftw.a")) == expected);
  CHECK(folder
            .output_of("readelf -d " VOLUTE_BUILD "/libvolute_fftw.so | grep NEEDED | "
                       R"(awk '!/\[(lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+|[a-z]+san)\.so|ld-)/')")
            .empty());
}

TEST_CASE("flags and wisdom behave as FFTW's do, and each library declines the other's wisdom") {
  const CProject folder({});
  CHECK(folder.output_of(building("wisdom", original_library) + " && ./wisdom theirs").empty());
  CHECK(folder.output_of("volute run -- ./wisdom ours theirs && ./wisdom theirs ours").empty());

  // It is a wisdom file like any other. Only what had the time for it was raced.
  const std::string wisdom = folder.read("ours");
  CHECK(contains(wisdom, "rigour = 'patient'"));
  CHECK(contains(wisdom.substr(wisdom.find("DFT(700)")), "strategy = 'quick'"));
  const std::string generated = folder.output_of("volute gen 'DFT(360)' --wisdom ours --json");
  const std::size_t start = generated.find("v2:");
  CHECK(contains(wisdom, generated.substr(start, generated.find('"', start) - start)));
}

TEST_CASE("libvolute_fftw is a good guest in a process") {
  const CProject folder({});
  for (const std::string_view library : {shared_library, static_library, all_static}) {
    CHECK(folder.output_of(building("process", library)).empty());
    for (const char* check :
         {"threads", "sharing", "memory", "nonsense", "traps", "searches", "distances"})
      CHECK(folder.output_of(fmt::format("./process {}", check)).empty());
    CHECK(folder.output_of("PLAN_EARLY=1 ./process constructors").empty());
  }
}

TEST_CASE("sixteen threads plan, execute and destroy at once") {
  CHECK(CProject({}).output_of(building("crowd", shared_library) + " && ./crowd").empty());
}

TEST_CASE("FFTW's interface takes a batch and a volume of more than 2^27 values") {
  CHECK(CProject({})
            .output_of(building("large", shared_library) + " && ./large rows volume")
            .empty());
}

TEST_CASE("FFTW's interface takes any problem of more than 2^27 values", "[.][sweep]") {
  CHECK(CProject({})
            .output_of(building("large", shared_library) + " && ./large columns transposition line")
            .empty());
}

TEST_CASE("a Fortran program gets FFTW's results through both of its interfaces") {
  require_plain_libraries();
  const CProject folder({});
  const auto results_with = [&](std::string_view library, std::string_view includes) {
    return folder.output_of(
        fmt::format("gfortran -ffpe-trap=invalid,zero,overflow -I{} " VOLUTE_CHECKOUT
                    "/tests/fftw/both_fortrans.f90 {} && ./a.out",
                    includes, library));
  };
  constexpr std::string_view theirs = "$(pkg-config --variable=includedir fftw3)",
                             ours = VOLUTE_BUILD "/include/volute/fftw";
  const std::string expected = results_with(original_library, theirs);
  check_same_numbers(results_with(shared_library, theirs), expected, 1e-14);
  check_same_numbers(results_with(static_library, ours), expected, 1e-14);
}

}  // namespace
}  // namespace volute::test

// Volute as other CMake projects get it: installed, as a package, and from a git repository.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formula/text/read_file.hpp"
#include "runtime/loader.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/cuda.hpp"
#include "tests/support/machines.hpp"

namespace volute::test {
namespace {

/// The prefix is moved, so that nothing can rely on where it was.
const std::string install =
    "cmake --install " VOLUTE_BUILD " --prefix staged >/dev/null && mv staged prefix && ";
const std::string configure = "cmake -B build -DCMAKE_PREFIX_PATH=$PWD/prefix ",
                  make = " >/dev/null && cmake --build build";
const std::string preamble = "cmake_minimum_required(VERSION 3.21)\n";

const std::string sum_program = R"(#include "spectrum.h"
int main(void) {
  float x[SPECTRUM_IN_LEN], y[SPECTRUM_OUT_LEN];
  for (int i = 0; i < SPECTRUM_IN_LEN; ++i) x[i] = 1;
  return spectrum(x, y) ? 0 : (int)y[0];
})";

const std::string sum_targets =
    "volute_add_library(spectrum FORMULA \"RDFT(12)\" PRECISION f32)\nadd_executable(app "
    "main.c)\ntarget_link_libraries(app PRIVATE spectrum)\n";

TEST_CASE("a small project builds with the Debian package, for this machine and for another") {
  const CProject folder({});
  folder.write("CMakeLists.txt",
               preamble + "project(app C)\nfind_package(volute 0.1 REQUIRED)\n" + sum_targets);
  folder.write("main.c", sum_program);
  CHECK(contains(
      folder.output_of("cpack --config " VOLUTE_BUILD
                       "/CPackConfig.cmake -B deb >/dev/null 2>&1 && dpkg-deb -x deb/volute_*.deb "
                       "root && mv root/usr prefix && dpkg-deb -f deb/volute_*.deb Depends"),
      "libedit"));
  CHECK(folder.shell("grep -rI " VOLUTE_CHECKOUT " prefix").output.empty());
  CHECK(folder.shell(configure + make + " && build/app").status == 12);
  const Machine other = qemu("aarch64", "cortex-a53");
  CHECK(folder
            .shell("rm -r build && CC='" + other.compiler + "' " + configure +
                   "-DCMAKE_SYSTEM_NAME=Linux" + make + " && " + other.launcher + " build/app")
            .status == 12);
}

/// Commits the checkout as it is, and builds a project that fetches it.
int status_from_git(const std::string& options) {
  const CProject folder({});
  folder.write("CMakeLists.txt",
               preamble +
                   "project(app C)\ninclude(FetchContent)\nFetchContent_Declare(volute "
                   "GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/origin GIT_TAG main)\n"
                   "FetchContent_MakeAvailable(volute)\n" +
                   sum_targets);
  folder.write("main.c", sum_program);
  const std::string git = "git --git-dir=origin/.git --work-tree=" VOLUTE_CHECKOUT
                          " -c user.name=test -c user.email=test -c commit.gpgsign=false ";
  const ProcessResult result = folder.shell("git init -q -b main origin && " + git + "add -A && " +
                                            git + "commit -qm test && " + configure + "-G Ninja " +
                                            options + make + " && build/app");
  UNSCOPED_INFO(result.output.substr(0, 3000));
  return result.status;
}

TEST_CASE("a project that fetches Volute uses a generator of this machine when it cross-compiles") {
  CHECK(status_from_git("-DCMAKE_SYSTEM_NAME=Linux") == 12);
}

TEST_CASE("a project that fetches Volute builds the generator", "[.sweep]") {
  CHECK(status_from_git("") == 12);
}

TEST_CASE("a project that fetches Volute needs no library of the system", "[.sweep]") {
  CHECK(status_from_git(
            "-DCMAKE_FIND_ROOT_PATH=$PWD/none -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY "
            "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY "
            ">log && [ $(grep -c Downloading log) = 6 ]") == 12);
}

TEST_CASE("a library from a manifest follows its inputs, and links only what is called") {
  for (const std::string generator : {"Ninja", "'Unix Makefiles'"}) {
    const CProject folder({});
    folder.write("CMakeLists.txt",
                 preamble +
                     "project(app CXX)\nfind_package(volute REQUIRED)\nvolute_add_library(fft "
                     "MANIFEST m.toml ISA scalar)\n"
                     "add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE fft)\n");
    folder.write("main.cpp",
                 "#include \"my.h\"\nint main() { double x[99] = {}, y[99]; return my_a_f64(x, y) "
                 "+ MY_A_F64_IN_LEN; }");
    const auto manifest = [&](const std::string& size) {
      folder.write("m.toml",
                   "name = 'my'\nwisdom = 'w'\n[[transform]]\nname = 'a'\nformula = 'DFT(" + size +
                       ")'\n[[transform]]\nformula = 'DHT(n)'\nn = [2, 3, 4, 5, 6, 7, 8, 9, 10]\n");
    };
    INFO(generator);
    manifest("4");
    folder.write("w", "");
    CHECK(folder.shell(fmt::format("{}{}-G {}{} && build/app", install, configure, generator, make))
              .status == 8);
    CHECK(!contains(folder.output_of("nm build/app"), "dht"));
    CHECK(!contains(folder.output_of("cmake --build build"), "Generating"));
    manifest("6");
    CHECK(folder.shell("cmake --build build && build/app").status == 12);
    const std::string after_wisdom = folder.output_of("touch w && cmake --build build");
    CHECK(contains(after_wisdom, "Generating my"));
    CHECK(!contains(after_wisdom, "Building"));
  }
}

TEST_CASE("a build follows the files that its formulas name") {
  const CProject folder({});
  folder.write("CMakeLists.txt", preamble + R"cmake(project(app C)
find_package(volute REQUIRED)
volute_add_library(one FORMULA "Mat(@row.txt)" IN_TYPE i16 INPUTS 1,1 ISA scalar)
volute_add_library(rest MANIFEST m.toml ISA scalar)
add_executable(app main.c)
target_link_libraries(app PRIVATE one rest)
)cmake");
  folder.write(
      "m.toml",
      "name = 'my'\n[[transform]]\nname = 'gain'\nformula = 'Diag(@gain.txt)'\nout_type = 'u8'\n");
  folder.write("main.c", R"(#include "my.h"
#include "one.h"
int main(void) {
  const int16_t a = 1, b = 10;
  double sum = 0;
  uint8_t y = 0;
  return one(&a, &b, &sum) || my_gain_f64(&sum, &y) ? 0 : y;
})");
  folder.write("row.txt", "1 2");
  folder.write("gain.txt", "2");
  CHECK(folder.shell(install + configure + "-G Ninja" + make + " && build/app").status == 42);
  CHECK(!contains(folder.output_of("cmake --build build"), "Generating"));
  CHECK(folder.shell("echo 3 4 >row.txt && cmake --build build && build/app").status == 86);
  CHECK(folder.shell("echo 100 >gain.txt && cmake --build build && build/app").status == 255);
}

TEST_CASE("volute_add_library makes CUDA code and inline codelets") {
  if (!has_nvcc()) return;
  const CProject folder({});
  folder.write("CMakeLists.txt", preamble + R"cmake(project(app CXX CUDA)
find_package(volute REQUIRED)
volute_add_library(one FORMULA "DCT2([8,
                                      8]);" TARGET cuda)
volute_add_library(codelet FORMULA "F(2)" INLINE ISA scalar)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE one codelet)
)cmake");
  folder.write("main.cpp",
               "#include \"one.h\"\n#include \"codelet.h\"\nint main() { double x[] = {5, 2}, "
               "y[2]; codelet(x, y); return one(x, y, 0, 0) + y[0]; }");
  CHECK(folder
            .shell(install + configure + "-G Ninja -DCMAKE_CUDA_ARCHITECTURES=80" + make +
                   " && build/app")
            .status == 7);
}

TEST_CASE("the installed libvolute_fftw is found by CMake, by pkg-config and by volute run") {
  require_plain_libraries();
  const CProject folder({});
  folder.write("CMakeLists.txt", preamble + R"(project(app C)
find_package(volute REQUIRED)
foreach(library fftw fftw_static)
  add_executable(${library} main.c)
  target_link_libraries(${library} volute::${library})
endforeach())");
  folder.write("main.c", R"(#include <fftw3.h>
int main(void) {
  float x[3] = {1, 2, 4};
  fftwf_execute(fftwf_plan_r2r_1d(3, x, x, FFTW_R2HC, FFTW_MEASURE));
  return printf("%g %s\n", x[0], fftwf_version) < 0;
})");
  const std::string line = "7 fftw-3.3.10-volute\n";
  CHECK(folder.output_of(install + configure + make +
                         " >/dev/null && build/fftw && build/fftw_static") == line + line);
  CHECK(folder.output_of("export PKG_CONFIG_PATH=$(echo $PWD/prefix/lib*/pkgconfig) && "
                         "cc main.c $(pkg-config --cflags --libs volute_fftw) && "
                         "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./a.out && "
                         "cc main.c -lfftw3f && prefix/bin/volute run ./a.out") == line + line);
}

TEST_CASE("the installed C++ library parses, generates, and compiles to a callable") {
  const CProject folder({});
  folder.write("CMakeLists.txt", preamble + R"(project(app CXX)
find_package(volute REQUIRED)
link_libraries(volute::volute)
add_executable(app main.cpp)
add_executable(example example.cpp))");
  const std::string page = read_file(VOLUTE_CHECKOUT "/docs/machine-code.md");
  const std::size_t example = page.find("#include");
  folder.write("example.cpp", page.substr(example, page.find("```", example) - example));
  folder.write("main.cpp",
               R"cpp(#include <iostream>
#include <vector>
#include <volute/volute.hpp>
                     int main() {
                       const volute::ParsedFormula formula = volute::parse("rfft(2*2)");
                       const volute::CompiledFunction rdft =
                           volute::compile(formula, {{"precision", "f32"}, {"isa", "scalar"}});
                       std::vector<float> x{1, 2, 3, 4};
                       std::complex<float> y[3];
                       rdft(x, y);
                       std::cout << formula.text() << ' ' << formula.rows() << ' ' << y[1] << ' '
                                 << rdft.address<int()>("_init")() << ' '
                                 << volute::generate(formula, {{"target", "cuda"}}).source_ending
                                 << '\n';
                       try {
                         rdft(x, x);
                       } catch (const volute::BadInput& error) {
                         std::cout << error.what() << '\n';
                       }
                       try {
                         volute::generate(formula, {{"precison", "f32"}});
                       } catch (const volute::Error& error) {
                         std::cout << error.report();
                       }
                     })cpp");
  const std::string path = obstacle_to_machine_code() ? "" : "PATH= ";
  // A library that was built with a sanitizer needs it in the program too.
  const std::string options = "-G Ninja -DCMAKE_CXX_FLAGS='" VOLUTE_CXX_FLAGS "'";
  CHECK(folder.output_of(install + configure + options + make + " >/dev/null && " + path +
                         "build/app") ==
        "RDFT(4) 3 (-2,2) 0 .cu\nthe input and the output overlap"
        "\nerror: unknown option 'precison'\nhint: did you mean precision?\n");
  CHECK(folder.shell(path + "build/example").status == 0);
}

/// A second of 1000 Hz at 16 kHz.
std::string tone_file() {
  std::string file(
      "RIFF\0\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x80\x3e\0\0\0\x7d\0\0\2\0\x10\0data\0\x7d\0\0", 44);
  for (int i = 0; i < 16000; ++i) {
    const auto sample =
        static_cast<unsigned>(std::lround(20000 * std::sin(2 * std::numbers::pi * i / 16)));
    file += {static_cast<char>(sample), static_cast<char>(sample >> 8U)};
  }
  return file;
}

TEST_CASE("the examples build with the installed package, and do what they say") {
  const CProject folder({});
  folder.write("tone.wav", tone_file());
  CHECK(!contains(
      folder.output_of(install + "export CFLAGS='-Wall -Wextra' CXXFLAGS='-Wall -Wextra' && " +
                       configure + "-G Ninja -S prefix/share/doc/volute/examples" + make),
      "warning"));

  CHECK(folder.output_of("build/spectrogram/spectrogram tone.wav >a.pgm").empty());
  const std::string picture = folder.read("a.pgm"), head = "P5\n98 201\n255\n";
  REQUIRE(picture.starts_with(head));
  const auto brightest = std::max_element(picture.begin() + count_of(head), picture.end(),
                                          [](unsigned char a, unsigned char b) { return a < b; });
  CHECK(200 - (brightest - picture.begin() - count_of(head)) / 98 == 1000 * 400 / 16000);

  CHECK(folder.shell("build/image/round_trip 0.1 <a.pgm | cmp - a.pgm").status == 0);
  CHECK(folder.shell("build/image/round_trip 50 <a.pgm | cmp - a.pgm").status == 1);
  CHECK(folder.output_of("build/ofdm/ofdm 'Forty bytes or so, in three symbols: ω'") ==
        "Forty bytes or so, in three symbols: ω\n");
  // The longest filter, as a delay by 256 samples.
  CHECK(folder
            .shell("{ head -c 512 /dev/zero; head -c -512 tone.wav; } >late && "
                   "build/overlap_save/convolve $(yes 0 | head -256) 1 <tone.wav | cmp - late")
            .status == 0);
  CHECK(folder.output_of("build/fftw_program/heat_with_volute") ==
        folder.output_of("build/fftw_program/heat_with_fftw"));
  CHECK(!contains(folder.output_of("ldd build/fftw_program/heat_with_volute"), "libfftw"));
}

TEST_CASE("the example of firmware finds its tone on a Cortex-M4 and on a Cortex-M55") {
  for (const auto& [options, board] :
       {std::pair("", "mps2-an386"), {"-DCORE=m55 -DISA=helium", "mps3-an547"}}) {
    const CProject folder({});
    CHECK(
        !contains(folder.output_of(fmt::format(
                      "{}export CFLAGS='-Wall -Wextra' && {}{} -G Ninja --toolchain cortex_m.cmake "
                      "-DCMAKE_BUILD_TYPE=Release -S prefix/share/doc/volute/examples/bare_metal{}",
                      install, configure, options, make)),
                  "warning"));
    CHECK(folder
              .shell(std::string("qemu-system-arm -nographic -semihosting -kernel build/firmware "
                                 "</dev/null -machine ") +
                     board)
              .status == 11);
  }
}

}  // namespace
}  // namespace volute::test

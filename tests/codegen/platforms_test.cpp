// The compilers and systems of the table in docs/generated-code.md.
#include <fmt/format.h>

#include "formula/spl/constructors.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/impulse.hpp"

namespace volute::test {
namespace {

const std::string no_warnings = " -Wall -Wextra -Werror ";
const std::string mingw = "x86_64-w64-mingw32-gcc", wasi = "clang --target=wasm32-wasi",
                  cortex_m0 = "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb",
                  msvc_headers = " -isystem " VOLUTE_CHECKOUT "/tests/support/msvc",
                  msvc = "clang --target=x86_64-pc-windows-msvc" + msvc_headers;

/// Runs a.out under Node, with its status.
constexpr const char* wasi_launcher = R"(const {WASI} = require('wasi');
const wasi = new WASI({version: 'preview1', returnOnExit: true});
const program = new WebAssembly.Module(require('fs').readFileSync('a.out'));
process.exit(wasi.start(new WebAssembly.Instance(program, {wasi_snapshot_preview1: wasi.wasiImport})));
)";
const std::string run_wasi =
    "node --no-warnings $(node --help | grep -o -- --experimental-wasi-unstable-preview1) wasi.js";

void write_impulse_program(const CProject& project) {
  project.write("main.c",
                fmt::format("#include \"f.h\"\n{}{}", impulse_check,
                            "static double out[F_OUT_LEN];\n"
                            "int main(void) { return !is_right(out) || !is_right(out); }\n"));
  project.write("wasi.js", wasi_launcher);
}

TEST_CASE("portable threaded code with computed tables needs only libc") {
  const CProject project({generate(dft(65536), {.isa = "sse2,avx2", .threads = 2, .name = "f"})});
  write_impulse_program(project);
  const std::string build = no_warnings + "-O1 main.c f.c -lm && ";
  CHECK(project.output_of(mingw + build + "! x86_64-w64-mingw32-nm a.exe | grep ' pthread_'")
            .empty());
  CHECK(project.output_of(wasi + build + run_wasi).empty());
  CHECK(project.output_of("musl-gcc -static" + build + "./a.out").empty());
  CHECK(project.output_of(cortex_m0 + no_warnings + "-c f.c").empty());
  const std::string needed = project.output_of("cc -std=c99 -fopenmp -c f.c && nm -u f.o");
  CHECK(!contains(needed, "pthread"));
  CHECK(!contains(needed, "atomic"));
  CHECK(project.output_of("cc -shared -fPIC -Wl,--no-undefined f.c").empty());
}

TEST_CASE("a Cortex-M0 program that calls only NAME_work has no heap, atomics or exit handler") {
  const CProject project({generate(parse_formula("RDFT(4096)"),
                                   {.precision = Precision::F32, .isa = "scalar", .name = "f"})});
  project.write("main.c", R"(#include "f.h"
static float x[F_IN_LEN], y[F_OUT_LEN];
static char work[F_WORK_BYTES];
void _start(void) { f_init(), f_work(x, y, work); }
)");
  for (const char* flags : {"-O2", "-O0 -ffreestanding"}) {
    const std::string symbols = project.output_of(
        fmt::format("{}{}{} -ffunction-sections -Wl,--gc-sections -nostdlib main.c f.c -lgcc && "
                    "arm-none-eabi-nm a.out && arm-none-eabi-objdump -h a.out",
                    cortex_m0, no_warnings, flags));
    CHECK(contains(symbols, "f_work"));
    for (const char* word : {"alloc", "free", "atomic", "exit", "fini_array"})
      CHECK(!contains(symbols, word));
  }
}

TEST_CASE("portable code has its vector variants and their dispatch for Microsoft's ABI") {
  const CProject project(
      {generate(dft(256), {.precision = Precision::F32, .isa = "portable", .name = "f"}),
       generate(dft(65536), {.isa = "sse2", .threads = 2, .name = "g"})});
  const std::string to_assembly = no_warnings + "-S -o - all.c";
  // Without its own macros, Clang takes the branches for MSVC, which allows any intrinsic anywhere.
  project.write("as_msvc.h",
                "#include <intrin.h>\n#undef __clang__\n#undef __CLANG_ATOMIC_POINTER_LOCK_FREE\n"
                "#define __attribute__(list) not_in_msvc\n#define __asm__ not_in_msvc\n");
  for (const char* flags :
       {" -O1 -fopenmp", " -O1 -x c++", " -march=skylake-avx512 -include as_msvc.h"}) {
    const std::string assembly = project.output_of(fmt::format("{}{}{}", msvc, flags, to_assembly));
    for (const char* word : {"cpuid", "xgetbv", "%ymm", "%zmm", "xchg"}) {
      INFO(flags << ' ' << word);
      CHECK(contains(assembly, word));
    }
  }
  CHECK(contains(project.output_of("clang --target=aarch64-pc-windows-msvc" + msvc_headers +
                                   no_warnings + "-O1 -S -o - f.c"),
                 "fmla"));
}

TEST_CASE("portable code picks wasm and generic vectors where the compiler's target has them") {
  const CProject project({generate(parse_formula("RDFT(64)"),
                                   {.precision = Precision::F32, .isa = "portable", .name = "f"})});
  const auto check = [&](const std::string& compiler, const std::string& variant,
                         const char* word) {
    INFO(compiler);
    const std::string text = project.output_of(compiler + " -O2 -ffreestanding -E f.c");
    for (const Isa& isa : all_isas())
      CHECK(contains(text, fmt::format("f_{}_", isa.name)) == (isa.name == variant));
    CHECK(contains(project.output_of(compiler + no_warnings + "-O2 -ffreestanding -S -o - f.c"),
                   word));
  };
  check("clang --target=wasm32 -msimd128", "wasm", "f32x4.mul");
  check("clang --target=wasm32 -std=c99 -pedantic", "scalar", "f32.mul");
  check("s390x-linux-gnu-gcc -march=z14 -std=c99 -pedantic", "generic", "vfasb");
  check("s390x-linux-gnu-gcc -march=z13", "scalar", "aebr");
  check("clang --target=riscv64 -march=rv64gcv -mllvm -riscv-v-vector-bits-min=128", "generic",
        "vfadd.vv");
  check("clang --target=riscv64 -march=rv64gc", "scalar", "fadd.s");
  check("clang --target=powerpc64le-linux-gnu -x c++ -DVOLUTE_HAS_SYSTEM=0", "generic", "xvaddsp");
  check("clang --target=aarch64_be-linux-gnu", "generic", ".4s");
}

TEST_CASE("in a list, generic serves the architectures that have no variant of their own") {
  const CProject project({generate(dft(16), {.isa = "generic,neon", .name = "f"}),
                          generate(dft(16), {.isa = "generic,avx2", .name = "g"})});
  const std::string for_x86 = "clang --target=x86_64-linux-gnu", for_arm = "aarch64-linux-gnu-gcc";
  for (const std::string& compiler : {for_x86, for_arm}) {
    const std::string text = project.output_of(compiler + " -O2 -ffreestanding -E all.c");
    CHECK(contains(text, "f_generic_") == (compiler == for_x86));
    CHECK(contains(text, "g_generic_") == (compiler == for_arm));
    CHECK(!contains(text, "f_scalar_"));
    CHECK(project.output_of(compiler + no_warnings + "-O2 -ffreestanding -c all.c").empty());
  }
}

TEST_CASE("a library with FFTW's interface builds for Windows, WASI and Cortex-M0") {
  const CProject folder({});
  folder.write("m.toml", R"toml(name = "my"
isa = "sse2,neon"
fftw_api = true
[[transform]]
formula = "RDFT(n)"
n = [12, 16411]
)toml");
  folder.write("wasi.js", wasi_launcher);
  CHECK(folder.shell("volute lib m.toml -o out --parts 1").status == 0);
  CHECK(folder.output_of(mingw + no_warnings + "out/*.c").empty());
  CHECK(folder.output_of(msvc + no_warnings + "-c out/part0.c").empty());
  CHECK(folder.output_of(wasi + no_warnings + "-O1 out/*.c && " + run_wasi) ==
        "2 of 2 functions passed\n");
  CHECK(folder
            .output_of(cortex_m0 + no_warnings +
                       "-c out/part0.c && ! arm-none-eabi-nm -u part0.o | grep 'atomic\\|pthread'")
            .empty());
}

/// Configures for clang-cl, and prints the commands that a Debug build would run.
std::string debug_commands_for_msvc(const CProject& folder, const std::string& project) {
  return folder.output_of(
      "ln -sf \"$(realpath \"$(command -v clang)\")\" clang-cl && cmake -G Ninja -B windows -S " +
      project +
      " -DCMAKE_BUILD_TYPE=Debug -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$PWD/clang-cl"
      " -DCMAKE_C_COMPILER_WORKS=ON -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
      " -DCMAKE_AR=lld-link -DCMAKE_LINKER=lld-link >/dev/null && ninja -C windows -t commands");
}

/// The first line that has the word.
std::string line_with(const std::string& text, const std::string& word) {
  const std::size_t place = text.find(word);
  REQUIRE(place != std::string::npos);
  const std::size_t start = text.rfind('\n', place) + 1;
  return text.substr(start, text.find('\n', place) - start);
}

TEST_CASE("CMake optimises generated code in a Debug build, and leaves the program's flags alone") {
  const CProject folder({});
  folder.write("m.toml", "name = 'my'\nisa = 'scalar'\n[[transform]]\nformula = 'DFT(65536)'\n");
  folder.write("main.c", "int main(void) { return 0; }\n");
  folder.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.21)
project(app C)
include()cmake" VOLUTE_CHECKOUT R"cmake(/cmake/VoluteAddLibrary.cmake)
add_executable(app main.c)
volute_add_library(one FORMULA "DFT(4)")
add_subdirectory(out)
target_link_libraries(app PRIVATE one my)
)cmake");
  const std::string here = folder.output_of(
      "volute lib m.toml -o out && cmake -G Ninja -B here -DCMAKE_BUILD_TYPE=Debug >/dev/null && "
      "ninja -C here -t commands");
  const std::string windows = debug_commands_for_msvc(folder, ".");
  for (const char* object : {"one.c.o", "my_dft_65536_f64.c.o"}) {
    CHECK(contains(line_with(here, object), "-O2"));
    CHECK(contains(line_with(windows, object), "-O2"));
    CHECK(!contains(line_with(windows, object), "RTC"));
  }
  CHECK(!contains(line_with(here, "main.c.o"), "-O2"));
  CHECK(contains(line_with(windows, "main.c.o"), "/Od /RTC1"));
  CHECK(contains(here, "-lm"));
  CHECK(!contains(windows, " m.lib"));
}

TEST_CASE("computed tables are rounded correctly without long double") {
  const CProject project(
      {generate(parse_formula("T(30000, 120)"), {.isa = "scalar", .name = "f"})});
  REQUIRE(contains(project.read("f.c"), "_fill0(void)"));
  // The entries of the diagonal are the powers w^(ab) of a root of unity.
  project.write("main.c", R"(#include <math.h>
#include "f.h"
static double x[F_IN_LEN], y[F_OUT_LEN];
int main(void) {
  for (int i = 0; i < F_IN_LEN; i += 2) x[i] = 1;
  if (f(x, y) != 0) return 2;
  for (int i = 0; i < 30000; ++i) {
    const long double angle = 2 * acosl(-1) * (i / 120 * (i % 120)) / 30000;
    if (!(fmaxl(fabsl(y[2 * i] - cosl(angle)), fabsl(y[2 * i + 1] + sinl(angle))) < 0x1.08p-54))
      return 1;
  }
  return 0;
})");
  for (const char* flags : {"-O0", "-O2 -march=native", "-O2 -march=native -ffast-math"}) {
    INFO(flags);
    CHECK(project.output_of(fmt::format("cc {} -c f.c && cc main.c f.o -lm && ./a.out", flags))
              .empty());
  }
  CHECK(!contains(project.read("f.c"), "long double"));
}

TEST_CASE("a compiler that reorders sums keeps the arguments of exp and sin reduced") {
  const CProject project(
      {generate(parse_formula("VStack(Map(64, x -> exp(x)), Map(64, x -> sin(x^8)))"),
                {.isa = "scalar", .name = "f"})});
  // The eighth power of a small integer is exact.
  project.write("main.c", R"(#include <math.h>
#include "f.h"
static double x[64], y[128];
int main(void) {
  for (int i = 0; i < 64; ++i) x[i] = i;
  if (f(x, y) != 0) return 2;
  for (int i = 0; i < 64; ++i) {
    if (!(fabsl(y[i] / expl(i) - 1) < 0x1p-51 && fabsl(y[64 + i] - sinl(powl(i, 8))) < 0x1p-51))
      return 1;
  }
  return 0;
})");
  for (const char* compiler : {"gcc", "clang"}) {
    INFO(compiler);
    CHECK(project
              .output_of(fmt::format("{} -O2 -ffast-math -c f.c && cc main.c f.o -lm && ./a.out",
                                     compiler))
              .empty());
  }
}

}  // namespace
}  // namespace volute::test

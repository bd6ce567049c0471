#include "tests/support/machines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include "runtime/verify/wasm/module.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace volute::test {
namespace {

constexpr std::uintptr_t largest_page = 65536;

struct ArraySize {
  Size length;
  Size element_bytes;

  [[nodiscard]] Size bytes() const { return length * element_bytes; }
};

/// Of each distinct array of a call.
std::vector<ArraySize> array_sizes(const Generated& generated) {
  const Arrays arrays = generated.specification.arrays();
  const Precision precision = generated.target.precision;
  std::vector<ArraySize> sizes;
  const auto add = [&](const ArrayMap& side) {
    for (Size a = 0; a < side.arrays(); ++a)
      sizes.push_back({side.of_array(a).length, bytes_of(side.type.value_or(precision))});
  };
  add(arrays.in);
  if (!arrays.in_place) add(arrays.out);
  for (const NamedDiagonal& diagonal : arrays.diagonals)
    sizes.push_back({diagonal.reals(), bytes_of(precision)});
  return sizes;
}

std::string with_elements_reversed(std::string contents, const std::vector<ArraySize>& sizes) {
  auto next = contents.begin();
  for (const auto& [length, bytes] : sizes) {
    for (Size i = 0; i < length; ++i, next += bytes) std::reverse(next, next + bytes);
  }
  return contents;
}

}  // namespace

const std::string_view driver_source = R"(#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include "all.c"
static int call(int number, void **p);
int main(int argc, char **argv) {
  const long page = sysconf(_SC_PAGESIZE), arrays = argc / 2 - 1;
  FILE *file = fopen("arrays", "r+b");
  void *p[20] = {0};
  size_t bytes[20];
  for (int a = 0; a < arrays; ++a) {
    const long start = atol(argv[2 * a + 3]) % page;
    bytes[a] = atol(argv[2 * a + 2]);
    const size_t open = (start + bytes[a] + page - 1) / page * page;
    char *memory = mmap(NULL, open + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + page, open, PROT_READ | PROT_WRITE);
    p[a] = memory + page + start;
    if (fread(p[a], 1, bytes[a], file) != bytes[a]) return 2;
  }
  const int status = call(atoi(argv[1]), p);
  rewind(file);
  for (int a = 0; a < arrays; ++a) fwrite(p[a], 1, bytes[a], file);
  return status || fclose(file);
}
)";

std::string pointers_of(const Generated& generated) {
  const Arrays arrays = generated.specification.arrays();
  std::vector<Size> pointers;
  const Size distinct = count_of(array_sizes(generated)),
             data = distinct - count_of(arrays.diagonals);
  for (Size a = 0; a < arrays.in.arrays() + arrays.out.arrays(); ++a) pointers.push_back(a % data);
  for (Size a = data; a < distinct; ++a) pointers.push_back(a);
  return fmt::format("p[{}]", fmt::join(pointers, "], p["));
}

int call_in(const CProject& project, std::string command, const Generated& generated,
            std::vector<void*> pointers, bool big_endian) {
  if (const Arrays arrays = generated.specification.arrays(); arrays.in_place)
    pointers.erase(pointers.begin(), pointers.begin() + arrays.in.arrays());
  const std::vector<ArraySize> sizes = array_sizes(generated);
  const auto converted = [&](const std::string& contents) {
    return big_endian ? with_elements_reversed(contents, sizes) : contents;
  };
  std::string contents;
  for (std::size_t a = 0; a < sizes.size(); ++a) {
    contents.append(static_cast<const char*>(pointers[a]), sizes[a].bytes());
    command += fmt::format(" {} {}", sizes[a].bytes(),
                           reinterpret_cast<std::uintptr_t>(pointers[a]) % largest_page);
  }
  project.write("arrays", converted(contents));
  const int status = project.shell(command).status;
  contents = converted(project.read("arrays"));
  for (std::size_t a = 0, start = 0; a < sizes.size(); start += sizes[a++].bytes())
    std::memcpy(pointers[a], contents.data() + start, sizes[a].bytes());
  return status;
}

Machine qemu(const std::string& architecture, const std::string& processor) {
  // A library of the host's own architecture is not under the prefix, and is found without it.
  return {architecture + "-linux-gnu-gcc -O2 -fopenmp",
          fmt::format("qemu-{0} -L /usr/{0}-linux-gnu -cpu {1}", architecture, processor)};
}

Machine riscv_with_vectors() {
  // Before version 16, Clang has to be told that a vector holds at least 128 bits.
  return {
      "clang --target=riscv64-linux-gnu -march=rv64gcv "
      "-mllvm -riscv-v-vector-bits-min=128 -O2",
      qemu("riscv64", "rv64,v=true,vlen=128,vext_spec=v1.0").launcher};
}

Machine s390x_with_vectors() {
  const Machine machine = qemu("s390x", "max");
  return {machine.compiler + " -march=z14", machine.launcher, true};
}

Machine cortex(const std::string& core) {
  const std::string folder = "'" VOLUTE_CHECKOUT "'/tests/support/cortex_m";
  return {fmt::format("{0}/board {1} cc -O2 {0}/reset.c", folder, core),
          fmt::format("{}/board {} run", folder, core)};
}

Machine emulator_of(const Isa& isa) {
  if (isa.name == "helium") return cortex("m55");
  if (isa.name == "neon") return qemu("aarch64", "cortex-a53");
  return {
      "cc -O0 -DVOLUTE_OPTIMISED -fopenmp -Wno-psabi '-DVOLUTE_TARGET(features)=' -isystem "
      "'" VOLUTE_SIMDE_HEADERS "'"};
}

std::vector<Call> calls_on(const Machine& machine, const std::vector<Generated>& all) {
  const auto project = std::make_shared<const CProject>(all);
  std::string cases(call_opening);
  std::vector<Call> calls;
  for (std::size_t i = 0; i < all.size(); ++i) {
    cases += fmt::format("  if (number == {}) return {}({});\n", i, all[i].sources.name,
                         pointers_of(all[i]));
    calls.emplace_back([project, command = fmt::format("{} ./a.out {}", machine.launcher, i),
                        generated = all[i],
                        big_endian = machine.big_endian](const std::vector<void*>& pointers) {
      return call_in(*project, command, generated, pointers, big_endian);
    });
  }
  project->write("main.c", std::string(driver_source) + cases + "  return 1;\n}\n");
  CHECK(project->output_of(machine.compiler + " -Wall -Wextra main.c -lm").empty());
  return calls;
}

void check_on(const Machine& machine, const std::vector<Generated>& all) {
  const std::vector<Call> calls = calls_on(machine, all);
  for (std::size_t i = 0; i < all.size(); ++i) check_call(all[i], calls[i]);
}

std::vector<Call> calls_under_node(const std::vector<Generated>& all) {
  REQUIRE(contains(CProject({}).output_of("clang --target=wasm32 --version"), "wasm32"));
  std::vector<Function> functions;
  functions.reserve(all.size());
  for (const Generated& each : all) functions.push_back(each.function());
  WasmTools tools = WasmTools::find();
  tools.compiler.insert(tools.compiler.end(), {"-Wall", "-Wextra", "-Werror"});
  const auto module = std::make_shared<const WasmModule>(tools, functions, true);
  std::vector<Call> calls;
  calls.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    calls.emplace_back(
        [=](const std::vector<void*>& pointers) { return module->call(i, pointers); });
  return calls;
}

void check_under_node(const std::vector<Generated>& all) {
  const std::vector<Call> calls = calls_under_node(all);
  for (std::size_t i = 0; i < all.size(); ++i) check_call(all[i], calls[i]);
}

}  // namespace volute::test

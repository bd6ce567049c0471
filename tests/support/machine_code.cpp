#include "tests/support/machine_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/ir/build.hpp"
#include "codegen/jit/assemble.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace volute::test {
namespace {

/// As tests/programs/image_runner.cpp reads it.
std::string file_of(const jit::Image& image, const std::string& entry_point) {
  std::string file =
      fmt::format("{} {} {} {} {} {} {}\n", image.zeroed_bytes, image.constant_bytes,
                  image.kept_buffers, image.fill.value_or(-1), image.entry_points.at(entry_point),
                  image.constants.size(), image.code.size());
  for (const std::vector<std::byte>* part : {&image.constants, &image.code})
    file.append(reinterpret_cast<const char*>(part->data()), part->size());
  return file;
}

/// What follows the pointers in a call.
std::string spacings_of(const Generated& generated) {
  if (!generated.function().has_many()) return "";
  const DataLayout& layout = generated.specification.layout;
  return fmt::format(", {}, {}, {}, {}, {}", layout.transforms(), layout.in.stride.at(0),
                     layout.in.distance.at(0), layout.out.stride.at(0), layout.out.distance.at(0));
}

}  // namespace

void require_assembler() {
  if (!jit::has_assembler()) FAIL("Skipped for want of asmjit");
}

void check_same_bits(const std::vector<Generated>& all, Architecture architecture) {
  const CProject project(all);
  std::string calls = "void *load_entry_point(const char *name);\n" + std::string(call_opening);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string name = all[i].sources.name + (all[i].function().has_many() ? "_many" : "");
    project.write(name,
                  file_of(jit::assemble(ir::module_of(all[i].function()), {architecture}), name));
    calls += fmt::format(
        "  if (number / 2 == {0}) return (number % 2 ? {1} : (__typeof__(&{1}))"
        "load_entry_point(\"{1}\"))({2}{3});\n",
        i, name, pointers_of(all[i]), spacings_of(all[i]));
  }
  project.write("main.c", std::string(driver_source) + calls + "  return 1;\n}\n");

  const bool emulated = architecture != host_architecture();
  const std::string system = architecture == Architecture::AArch64 ? "aarch64" : "x86_64",
                    tools = emulated ? system + "-linux-gnu-" : "";
  const std::string launcher = emulated ? qemu(system, "max").launcher : "";
  const std::string flags = " -O1 -ffp-contract=off -c ";
  CHECK(project
            .output_of(fmt::format(
                "for each in tests/programs/image_runner runtime/jit/loaded_image "
                "runtime/jit/services runtime/jit/team os/posix/memory os/posix/threads "
                "formula/number/integers; do echo "
                "\"#include \\\"$each.cpp\\\"\"; done >runner.cpp && "
                "{{ {0}g++ -std=c++20 -I'{2}' {1} runner.cpp & {0}gcc {1} main.c && wait $!; }} && "
                "{0}g++ -static main.o runner.o",
                tools, flags, VOLUTE_CHECKOUT))
            .empty());

  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto run = [&](std::size_t number, const std::vector<void*>& pointers) {
      return call_in(project, fmt::format("{} ./a.out {}", launcher, number), all[i], pointers);
    };
    check_call(all[i], [&](const std::vector<void*>& pointers) { return run(2 * i, pointers); });

    std::vector<std::string> results;
    for (const std::size_t number : {2 * i, 2 * i + 1}) {
      CallBuffers buffers(all[i].specification.arrays(), all[i].target.precision);
      buffers.assign_input(random_reals(count_of(buffers.input()), i));
      REQUIRE(run(number, buffers.pointers()) == 0);
      results.push_back(project.read("arrays"));
    }
    INFO(describe(all[i]));
    CHECK((results[0] == results[1]));
  }
}

}  // namespace volute::test

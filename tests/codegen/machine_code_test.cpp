// Machine code against the C of the same ruletree. check_compiled() also runs it, against the
// bound, in every test that compiles code for this processor.
#include "tests/support/machine_code.hpp"

#include <fmt/format.h>

#include "formula/text/parse.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// Each has something that the random ones seldom do.
void add_rare_cases(const Target& target, std::vector<Generated>& all) {
  const auto add = [&](const std::string& formula, const std::function<void(Options&)>& change) {
    Options options = options_for(target);
    options.search = Strategy::Quick;
    change(options);
    all.push_back(generate_another(parse_formula(formula), options));
  };
  // Tables that are filled at run time, from a spectrum, with scratch from the heap.
  add("DFT(12289)", [](Options&) {});
  add("DFT(4099)", [](Options& options) {
    options.precision = options.precision == Precision::F64 ? Precision::F32 : Precision::F64;
    options.threads = 3;
  });
  add("DFT(16384)", [](Options& options) { options.threads = 2; });
  // Spills.
  add("Tag(DFT(64), unroll) (x) I(16)", [](Options&) {});
  // Arguments on the stack.
  std::string windows = "DFT(6)";
  for (int i = 0; i < 9; ++i) windows += fmt::format(" * Diag(complex h{}[6])", i);
  add(windows, [](Options& options) { options.layout.split = true; });
  for (const auto& spacing : {Spacing{1, 14}, Spacing{39, 1}, Spacing{2, 27}}) {
    add("DFT(12)", [&](Options& options) {
      options.many = true;
      options.threads = spacing.stride.front() == 1 ? 3 : 1;
      options.layout = {
          .batch = 37, .in = spacing, .out = spacing, .split = spacing.stride.front() == 2};
    });
  }
}

void check_instruction_sets(Architecture architecture, std::size_t for_each) {
  require_assembler();
  Random random(41);
  std::vector<Generated> all;
  for (const Isa& isa : all_isas()) {
    if (isa.architecture.value_or(architecture) != architecture ||
        (architecture == host_architecture() ? !isa.on_host() : isa.vector_bytes > 32))
      continue;
    for (const std::size_t end = all.size() + for_each; all.size() < end;) {
      Target target = random.any_target();
      target.isa = &isa;
      Options options = options_for(target);
      const Formula formula = random.one_in(2) ? random.formula() : random.pipeline();
      options.ruletree = to_string(random.ruletree(formula));
      all.push_back(random.one_in(3) ? generate_another(formula, options)
                                     : random.combination(target));
    }
    if (isa.vector_bytes > 0)
      add_rare_cases({&isa, isa.vector_bytes == 32 ? Precision::F32 : Precision::F64}, all);
  }
  check_same_bits(all, architecture);
}

TEST_CASE("machine code for x86-64 gives the bits of its C") {
  check_instruction_sets(Architecture::X86_64, 20);
}

TEST_CASE("machine code for AArch64 gives the bits of its C") {
  check_instruction_sets(Architecture::AArch64, 20);
}

TEST_CASE("machine code gives the bits of its C in many more cases", "[.][sweep]") {
  check_instruction_sets(Architecture::X86_64, 250);
  check_instruction_sets(Architecture::AArch64, 250);
}

}  // namespace
}  // namespace volute::test

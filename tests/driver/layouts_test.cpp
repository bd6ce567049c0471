// Batches, strides, split arrays, transforms in place, and norms, as compiled code.

#include <fmt/format.h>

#include <map>
#include <set>

#include "codegen/c/emit_header.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/transforms.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/c_project.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

TEST_CASE("any transform in any layout is within the bound, between guard pages") {
  Random random(17);
  std::vector<Generated> all;
  while (all.size() < 250) {
    Target target = random.target();
    target.threads = random.threads();
    all.push_back(random.combination(target));
  }
  check_compiled(all);
}

TEST_CASE("a layout may have a stride for each dimension, in any order and direction") {
  Random random(23);
  std::vector<Generated> all;
  while (all.size() < 60) {
    const Formula formula = random.one_in(4) ? random.formula() : random.named(300);
    Options options = options_for(random.target());
    options.threads = random.threads();
    options.layout = random.guru_layout(formula);
    if (random.one_in(4)) options.layout = random.with_storage(options.layout, formula);
    options.search = Strategy::Quick;
    if (random.one_in(2)) options.ruletree = to_string(random.ruletree(formula));
    all.push_back(generate_another(formula, options));
  }
  check_compiled(all);
}

TEST_CASE("200 transforms in any layout are within the bound with Helium", "[.sweep]") {
  Random random(24);
  const Isa& isa = find_isa("helium");
  for (int round = 0; round < 10; ++round) {
    std::vector<Generated> all;
    while (all.size() < 20) all.push_back(random.combination({&isa, Precision::F32}));
    check_on(emulator_of(isa), all);
  }
}

TEST_CASE("any transform in any layout is within the bound on emulated instruction sets") {
  Random random(19);
  for (const Isa& isa : all_isas()) {
    // These two are emulated everywhere, so that the emulation is tested too.
    if (isa.on_host() && isa.name != "avx512" && isa.name != "neon") continue;
    if (isa.name == "wasm") continue;
    std::vector<Generated> all;
    while (all.size() < (isa.microcontroller ? 12 : 40)) {
      Target target = random.any_target();
      target.isa = &isa;
      all.push_back(
          random.combination(isa.microcontroller ? Target{&isa, Precision::F32} : target));
    }
    check_on(emulator_of(isa), all);
  }
}

std::vector<Generated> combinations_for(const char* isa, Random& random, Size count) {
  std::vector<Generated> all;
  while (count_of(all) < count) {
    Target target = random.any_target();
    target.isa = &find_isa(isa);
    all.push_back(random.combination(target));
  }
  return all;
}

void check_wasm_and_generic(std::uint64_t seed, Size count) {
  Random random(seed);
  check_under_node(combinations_for("wasm", random, 2 * count));
  check_compiled(combinations_for("generic", random, count));
  check_on(s390x_with_vectors(), combinations_for("generic", random, count));
  std::vector<Generated> for_riscv = combinations_for("generic", random, count);
  std::erase_if(for_riscv, [](const Generated& each) {
    return contains(each.sources.source, "volute_rounded_");
  });
  CHECK(2 * count_of(for_riscv) >= count);
  check_on(riscv_with_vectors(), for_riscv);
}

TEST_CASE("any transform in any layout is within the bound in wasm and in generic vectors") {
  check_wasm_and_generic(23, 8);
}

TEST_CASE("many transforms in any layout are within the bound in wasm and in generic vectors",
          "[.sweep]") {
  for (int round = 0; round < 4; ++round) check_wasm_and_generic(100 + round, 20);
}

/// Calls NAME_many with the layout that NAME has built in, and requires the same results up to
/// rounding, and the same gaps. Each pointer has an array of exactly its length.
constexpr std::string_view many_driver = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "all.c"
#include "formula/reference/sketch.h"
static void *filled(int type, size_t bytes, int length, int seed) {
  void *array = malloc(length * bytes);
  for (int i = 0; i < length; ++i) {
    const double x = sin(i * i + seed);
    volute_sketch_put(array, type, i, type < 2 ? x : floor(4 + 3 * x));
  }
  return array;
}
static void compare(const char *name, const void *p, const void *q, int type, int length, double tolerance) {
  double error = 0, size = 0;
  for (int i = 0; i < length; ++i) {
    const double x = volute_sketch_get(p, type, i);
    error += fabs(x - volute_sketch_get(q, type, i)), size += fabs(x);
  }
  if (!(error <= tolerance * (size + length))) printf("%s differs\n", name);
}
)";

std::string comparison_with_many(const Generated& generated) {
  const Arrays arrays = generated.specification.arrays();
  const Precision precision = generated.target.precision;
  const auto filled = [](ScalarType type, Size length, Size seed) {
    return fmt::format("filled({}, {}, {}, {})", number_of(type), bytes_of(type), length, seed);
  };
  std::vector<std::string> pointers;
  for (const ArrayMap& side : {arrays.in, arrays.out}) {
    for (Size a = 0; a < side.arrays(); ++a)
      pointers.push_back(
          filled(side.type.value_or(precision), side.of_array(a).length, count_of(pointers)));
  }
  for (const NamedDiagonal& each : arrays.diagonals)
    pointers.push_back(filled(precision, each.reals(), count_of(pointers)));
  const Size first = arrays.in.arrays(), last = first + arrays.out.arrays();
  std::string text =
      fmt::format("{{\nvoid *p[] = {{{0}}}, *q[] = {{{0}}};\n", fmt::join(pointers, ", "));
  for (Size a = first; arrays.in_place && a < last; ++a)
    text += fmt::format("p[{0}] = p[{1}], q[{0}] = q[{1}];\n", a, a - first);

  const auto list = [&](char array) {
    std::string words;
    for (Size i = 0; i < count_of(pointers); ++i)
      words += fmt::format("{}{}[{}]", i == 0 ? "" : ", ", array, i);
    return words;
  };
  const auto spacing = [](const ArrayMap& map) {
    return fmt::format("{}, {}", map.stride() / map.value_length(),
                       map.distance() / map.value_length());
  };
  const std::string& name = generated.sources.name;
  text += fmt::format("if ({0}({1}) || {0}_many({2}, {3}, {4}, {5})) return 1;\n", name, list('p'),
                      list('q'), arrays.in.transforms(), spacing(arrays.in), spacing(arrays.out));
  // Two results that differ in their last bits may round to neighbours in a narrow type.
  const ScalarType type = arrays.out.type.value_or(precision);
  for (Size a = first; a < last; ++a)
    text += fmt::format("compare(\"{0}\", p[{1}], q[{1}], {2}, {3}, {4});\n", name, a,
                        number_of(type), arrays.out.length, is_floating(type) ? 1e-5 : 1e-2);
  return text + "}\n";
}

/// Whether, in place, each transform of the batch keeps to memory of its own.
bool keeps_transforms_apart(const Arrays& arrays) {
  std::map<Size, Size> owners;
  for (const ArrayMap& map : {arrays.in, arrays.out}) {
    for (Size transform = 0; transform < map.transforms(); ++transform) {
      for (Size real = 0; real < map.reals(); ++real) {
        if (owners.emplace(map.place_of(transform, real), transform).first->second != transform)
          return false;
      }
    }
  }
  return true;
}

TEST_CASE("NAME_many does with run-time arguments what NAME does with fixed ones") {
  Random random(18);
  std::vector<Generated> all;
  std::string main = std::string(many_driver) + "int main(void) {\n", commands;
  while (all.size() < 40) {
    Target target = random.target();
    target.threads = random.threads();
    const Generated generated = random.combination(target, true);
    const Arrays arrays = generated.specification.arrays();
    if (arrays.in_place && !keeps_transforms_apart(arrays)) continue;
    // One distance serves all inputs, where the default gives each its own.
    if (!arrays.in.inputs.empty() && generated.specification.layout.in.distance.empty()) continue;
    main += comparison_with_many(all.emplace_back(generated));
    commands += describe(generated) + '\n';
  }
  const CProject project(all);
  project.write("main.c", main + "return 0;\n}\n");
  INFO(commands);
  const std::string complaints = project.output_of(
      "cc -O0 -Wall -Wextra -Werror -fopenmp -fsanitize=address -I'" VOLUTE_CHECKOUT
      "' main.c -lm && ASAN_OPTIONS=detect_leaks=0 ./a.out");
  INFO(complaints);
  CHECK(complaints.empty());
}

TEST_CASE("NAME_many takes a count of zero, and negative strides") {
  const CProject project({generate(parse_formula("WHT(2)"), {.name = "wht", .many = true})});
  project.write("main.c", R"(#include "wht.c"
int main(void) {
  double x[4] = {1, 2, 4, 8}, y[4] = {0};
  if (wht_many(NULL, NULL, 0, 1, 2, 1, 2) || wht_many(x + 3, y, 2, -1, -2, 2, 1)) return 1;
  return y[0] != 12 || y[1] != 3 || y[2] != 4 || y[3] != 1;
})");
  CHECK(project.output_of("cc -O2 main.c && ./a.out").empty());
}

TEST_CASE("large layouts with loops over blocks and computed tables are within the bound") {
  std::vector<Generated> all;
  for (const auto& [text, layout] : std::vector<std::pair<std::string, DataLayout>>{
           {"RDFT([40, 96])", {.batch = 5, .in_place = true}},
           {"IRDFT(1000)", {.batch = 30, .in = {1, 600}, .out = {1, 1003}, .in_place = true}},
           {"DFT(256)", {.batch = 64, .in = {64, 1}, .split = true, .in_place = true}},
           {"DCT2(512)", {.batch = 50, .in = {1, 128}, .out = {2}}},
           {"RDFT(8209)", {.batch = 2, .in = {3}, .split = true}}}) {
    all.push_back(generate_another(parse_formula(text), {.layout = layout, .many = true}));
  }
  check_compiled(all);
}

TEST_CASE("a batch of small transforms stays a loop") {
  for (const std::string formula : {"DCT2(16)", "RDFT(16)", "DST2(8)", "DFT(16)"}) {
    for (const Size batch : {128, 1000, 1024}) {
      for (const Spacing& spacing : {Spacing{}, Spacing{batch, 1}}) {
        const Generated generated =
            generate(parse_formula(formula), {.isa = "avx2", .layout = {batch, spacing, spacing}});
        INFO(describe(generated));
        CHECK(generated.sources.source.size() < 100'000);
      }
    }
  }
}

TEST_CASE("outputs are refused exactly if two of them meet") {
  for (Size stride = 1; stride <= 7; ++stride) {
    for (Size distance = 0; distance <= 30; ++distance) {
      std::set<Size> places;
      for (Size i = 0; i < 12; ++i) places.insert(i / 4 * distance + i % 4 * stride);
      INFO(stride << ' ' << distance);
      CHECK(contains(refusal([&] {
                       arrays_for(dft(4), {3, {}, {stride, distance}});
                     }),
                     "overlap") == (places.size() < 12));
    }
  }
}

TEST_CASE("the most transforms of a GPU's batch are those before two outputs meet") {
  for (const Size n : {1, 2, 3, 4}) {
    for (Size stride = 1; stride <= 4; ++stride) {
      for (Size distance = 0; distance <= 70; ++distance) {
        const Formula formula = transform(Family::Irdft, {3, n});
        DataLayout layout{.out = {stride, distance}, .in_place = true};
        const Size most = arrays_for(formula, layout).out.most_transforms().value_or(100);
        INFO(n << ' ' << stride << ' ' << distance);
        layout.batch = most;
        CHECK(!outputs_overlap(formula, layout));
        layout.batch = most + 1;
        CHECK(outputs_overlap(formula, layout) == (most < 100));
      }
    }
  }
}

TEST_CASE("the header spells out the padded rows of a real DFT in place") {
  for (const Target& target : host_targets()) {
    Options options = options_for(target);
    options.name = "f";
    options.layout.in_place = true;
    const std::string header = generate(parse_formula("RDFT([4, 4, 4])"), options).sources.header;
    CHECK(contains(header, "6*j0"));
    CHECK(contains(header, "96 in all"));
    CHECK(contains(header, "F_IN_LEN 96 "));
  }
}

}  // namespace
}  // namespace volute::test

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
    options.search = Strategy::Quick;
    if (random.one_in(2)) options.ruletree = to_string(random.ruletree(formula));
    all.push_back(generate_another(formula, options));
  }
  check_compiled(all);
}

TEST_CASE("any transform in any layout is within the bound on emulated instruction sets") {
  Random random(19);
  for (const Isa& isa : all_isas()) {
    // These two are emulated everywhere, so that the emulation is tested too.
    if (isa.on_host() && isa.name != "avx512" && isa.name != "neon") continue;
    std::vector<Generated> all;
    while (all.size() < 40) {
      Target target = random.any_target();
      target.isa = &isa;
      all.push_back(random.combination(target));
    }
    check_on(emulator_of(isa), all);
  }
}

/// Calls NAME_many with the layout that NAME has built in, and requires the same results up to
/// rounding, and the same gaps. Each pointer has an array of exactly its length.
constexpr std::string_view many_driver = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "all.c"
#define ARRAYS(T, p, in_len, out_len, ins, in_place)                                     \
  T *p[4];                                                                               \
  for (int a = 0; a < 4; ++a) {                                                          \
    const int length = a < ins ? in_len : out_len;                                       \
    p[a] = in_place && a >= ins ? p[a - ins] : (T *)malloc(length * sizeof(T));          \
    for (int i = 0; i < length; ++i) p[a][i] = (T)sin(i * i + a);                        \
  }
#define COMPARE(name, first, last, length)                                               \
  double error = 0, size = 0;                                                            \
  for (int a = first; a < last; ++a) {                                                   \
    for (int i = 0; i < length; ++i) error += fabs(p[a][i] - q[a][i]), size += fabs(p[a][i]); \
  }                                                                                      \
  if (!(error <= 1e-5 * (size + length))) printf("%s differs\n", name);
)";

std::string comparison_with_many(const Generated& generated) {
  const auto [in, out, in_place, diagonals] = generated.specification.arrays();
  const auto pointers = [count = in.arrays() + out.arrays(),
                         more = count_of(diagonals)](char array) {
    std::string list;
    for (Size i = 0; i < count; ++i) list += fmt::format("{}{}[{}]", i == 0 ? "" : ", ", array, i);
    for (Size i = 0; i < more; ++i) list += fmt::format(", d{}", i);
    return list;
  };
  const auto spacing = [](const ArrayMap& map) {
    return fmt::format("{}, {}", map.stride() / map.value_length(),
                       map.distance() / map.value_length());
  };
  const std::string& name = generated.sources.name;
  std::string text = "{\n";
  const char* real = generated.target.precision == Precision::F64 ? "double" : "float";
  for (std::size_t i = 0; i < diagonals.size(); ++i)
    text +=
        fmt::format("{0} d{1}[{2}];\nfor (int i = 0; i < {2}; ++i) d{1}[i] = ({0})cos(i + {1});\n",
                    real, i, diagonals[i].reals());
  for (const char array : {'p', 'q'}) {
    text += fmt::format("ARRAYS({0}, {1}, {2}_IN_LEN, {2}_OUT_LEN, {3}, {4:d})\n", real, array,
                        macro_prefix(name), in.arrays(), in_place);
  }
  return text + fmt::format(
                    "if ({0}({1}) || {0}_many({2}, {3}, {4}, {5})) return 1;\nCOMPARE(\"{0}\", "
                    "{6}, {7}, {8})\n}}\n",
                    name, pointers('p'), pointers('q'), in.transforms(), spacing(in), spacing(out),
                    in.arrays(), in.arrays() + out.arrays(), out.length);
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
    main += comparison_with_many(all.emplace_back(generated));
    commands += describe(generated) + '\n';
  }
  const CProject project(all);
  project.write("main.c", main + "return 0;\n}\n");
  INFO(commands);
  CHECK(project
            .output_of("cc -O0 -Wall -Wextra -Werror -fopenmp -fsanitize=address main.c -lm && "
                       "ASAN_OPTIONS=detect_leaks=0 ./a.out")
            .empty());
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

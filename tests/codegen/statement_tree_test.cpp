// The statement tree, run by its interpreter, against the formula.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codegen/ir/build.hpp"
#include "codegen/ir/interpret.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/parse.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random.hpp"

namespace volute::test {
namespace {

/// Calls an entry point on arrays of this layout, with more arguments after them. Each transform
/// has to be right, and all gaps have to stay as they were.
void check_entry_point(const Function& function, const ir::Module& module,
                       const std::string& ending, const DataLayout& layout,
                       const std::vector<Size>& more, std::size_t variant = 0) {
  const Specification& specification = function.specification;
  const Arrays arrays = arrays_for(specification.formula, layout);
  const auto filled = [](Size count, Size length, Size seed) {
    std::vector<std::vector<double>> all(count, std::vector<double>(length));
    for (Size i = 0; i < count * length; ++i)
      all[i / length][i % length] = std::sin(static_cast<double>(seed + i * i));
    return all;
  };
  auto in = filled(arrays.in.arrays(), arrays.in.length, 1),
       separate = filled(arrays.out.arrays(), arrays.out.length, 2);
  auto& out = arrays.in_place ? in : separate;
  const auto given = in;
  auto expected = out;
  std::vector<std::vector<double>> diagonals;
  for (const NamedDiagonal& each : arrays.diagonals) {
    diagonals.emplace_back();
    for (Size i = 0; i < each.reals(); ++i)
      diagonals.back().push_back(static_cast<double>(stand_in(each, i)));
  }
  std::vector<ir::Input> arguments;
  for (auto* group : {&in, &out, &diagonals}) {
    for (std::vector<double>& array : *group) arguments.emplace_back(&array);
  }
  arguments.insert(arguments.end(), more.begin(), more.end());
  REQUIRE(ir::interpret(module, function.name + ending, arguments, variant) == 0);

  const Formula matrix = specification.matrix();
  const double tolerance = (function.code().target.precision == Precision::F64 ? 1e-14 : 1e-6) *
                           static_cast<double>(error_bound(matrix).gain);
  const auto cell = [](auto& side, const ArrayMap& map, Size transform, Size real) -> auto& {
    return side[map.place_of(transform, real) / map.length]
               [map.place_of(transform, real) % map.length];
  };
  for (Size transform = 0; transform < layout.transforms(); ++transform) {
    std::vector<Real> x(arrays.in.reals()), y(arrays.out.reals());
    for (Size i = 0; i < count_of(x); ++i) x[i] = cell(given, arrays.in, transform, i);
    for (Size i = 0; i < count_of(y); ++i)
      y[i] = cell(expected, arrays.out, transform, i) = cell(out, arrays.out, transform, i);
    REQUIRE(distance(y, evaluate_reals(matrix, arrays.in.domain, x)) <= tolerance * norm(x));
  }
  // In place, the values of the input may be lost.
  for (Size i = 0; arrays.in_place && i < layout.transforms() * arrays.in.reals(); ++i)
    cell(expected, arrays.in, i / arrays.in.reals(), i % arrays.in.reals()) =
        cell(out, arrays.in, i / arrays.in.reals(), i % arrays.in.reals());
  REQUIRE((out == expected));
}

Function random_function(Random& random, Options options, Size points) {
  const Formula formula = random.one_in(2)   ? random.named(points)
                          : random.one_in(2) ? random.formula()
                                             : random.pipeline();
  if (random.one_in(2)) options.layout = random.layout(formula);
  if (!random.one_in(5)) options.ruletree = to_string(random.ruletree(formula));
  return implement_function(formula, options).function;
}

TEST_CASE("the statement tree of a random formula computes it on every processor") {
  Random random(31);
  for (int i = 0; i < 400; ++i) {
    const Function function =
        random_function(random, options_for(random.any_target()), i % 8 == 0 ? 1500 : 100);
    INFO(function.command);
    check_entry_point(function, ir::module_of(function), "", function.specification.layout, {});
  }
}

TEST_CASE("the statement tree of a random formula computes it with Helium") {
  Random random(34);
  for (int i = 0; i < 100; ++i) {
    const Function function =
        random_function(random, {.precision = Precision::F32, .isa = "helium"}, 300);
    INFO(function.command);
    check_entry_point(function, ir::module_of(function), "", function.specification.layout, {});
  }
}

TEST_CASE("the statement tree of a random formula computes it on a GPU") {
  Random random(32);
  for (int i = 0; i < 200; ++i) {
    Options options{.precision = random.among<Precision>({Precision::F32, Precision::F64}),
                    .target = Backend::Cuda};
    options.layout.batch = i % 8 == 0 ? 2 : random.between(1, 40);
    const Function function = random_function(random, options, i % 8 == 0 ? 12000 : 100);
    const DataLayout& layout = function.specification.layout;
    INFO(function.command << ", with a batch of " << layout.transforms());
    if (i % 2 == 0) {
      check_entry_point(function, ir::module_of(function), "_host", layout, {layout.transforms()});
    } else {
      check_entry_point(function, ir::module_of(function), "", layout, {layout.transforms(), 0});
    }
  }
}

TEST_CASE("the statement tree of NAME_many takes any count and spacing, in tiles and one by one") {
  Random random(33);
  Size tiled = 0;
  for (int i = 0; i < 80; ++i) {
    Options options = options_for(random.any_target());
    options.many = true;
    const Function function = random_function(random, options, 24);
    const ir::Module module = ir::module_of(function);
    tiled += function.variants.front().many.size() > 2 ? 1 : 0;
    DataLayout layout = function.specification.layout;
    const Size count = random.between(1, 40);
    layout.batch = count;
    const Arrays one = arrays_for(function.specification.formula,
                                  {.split = layout.split, .in_place = layout.in_place});
    const Size room = std::max(one.in.length, one.out.length) + 2;
    // In place, the strides count the values of each side, so only like sides can share gaps.
    const bool alike = !layout.in_place || one.in.value_length() == one.out.value_length();
    for (const Spacing& spacing : {Spacing{1, room}, Spacing{count + 3, 1}, Spacing{2, 2 * room}}) {
      if (!alike && spacing.stride.front() > 1) continue;
      const auto on = [&](const ArrayMap& map) {
        return alike ? spacing : Spacing{1, 2 * room / map.value_length()};
      };
      layout.in = on(one.in), layout.out = on(one.out);
      INFO(function.command << ", with a count of " << count << " and a stride of "
                            << spacing.stride.front());
      check_entry_point(function, module, "_many", layout,
                        {count, layout.in.stride.at(0), layout.in.distance.at(0),
                         layout.out.stride.at(0), layout.out.distance.at(0)});
    }
  }
  CHECK(tiled >= 20);
}

TEST_CASE("the statement tree fills large tables, in each variant and for a GPU") {
  for (const std::string formula : {"DFT(12289)", "DFT(8209) * Diag(complex h[8209])"}) {
    const Function function =
        implement_function(parse_formula(formula), {.isa = "scalar,avx2,neon", .threads = 3})
            .function;
    REQUIRE(function.computes_tables());
    const ir::Module module = ir::module_of(function);
    for (std::size_t variant = 0; variant < 3; ++variant)
      check_entry_point(function, module, "", {}, {}, variant);
  }
  const Function function =
      implement_function(parse_formula("DFT(18433)"), {.target = Backend::Cuda}).function;
  REQUIRE(function.computes_tables());
  check_entry_point(function, ir::module_of(function), "_host", {}, {1});
}

TEST_CASE(
    "the interpreter of statement trees notices each missing barrier, and too little scratch") {
  Function function =
      implement_function(parse_formula("DFT(1024)"), {.target = Backend::Cuda}).function;
  std::vector<double> in(2048), out(2048);
  Size barriers = 0;
  for (Stage* stage : stages_of(function.variants.front().code.program.steps)) {
    for (bool* barrier : {&stage->waits, &stage->overwrites}) {
      if (!std::exchange(*barrier, false)) continue;
      CHECK_THROWS_AS(
          ir::interpret(ir::module_of(function), function.name + "_host", {&in, &out, 1}),
          std::logic_error);
      *barrier = true;
      ++barriers;
    }
  }
  CHECK(barriers > 0);

  function =
      implement_function(parse_formula("DFT(1024)"), {.isa = "avx2", .layout = {.in_place = true}})
          .function;
  CHECK(ir::interpret(ir::module_of(function), function.name, {&in, &in}) == 0);
  --function.variants.front().code.program.work_length;
  CHECK_THROWS_AS(ir::interpret(ir::module_of(function), function.name, {&in, &in}),
                  std::logic_error);
}

}  // namespace
}  // namespace volute::test

// A program that checks every function of a library where it is built, with no other library.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "codegen/c/writer.hpp"
#include "codegen/cuda/emit_harness.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/reference/sketch.h"
#include "formula/reference/test_inputs.hpp"
#include "formula/reference/tolerance.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "libgen/files.hpp"
#include "runtime/parallel.hpp"

namespace volute {
namespace {

constexpr Size self_test_sums = 32;
/// So few sums only estimate the error, so the test allows this many times the bound.
constexpr Real allowance = 2;

/// Every rank holds whole arrays, so larger functions for MPI are left out.
constexpr Size most_distributed_values = Size{1} << 21;

// {0} is the sketch, {1} the number of sums, {2} the calls, {3} the cases, {4} the rest, and {5} a
// line for each function that is left out.
constexpr std::string_view self_test_source =
    R"(/* Runs each function once, in the variant that this processor picks. The status is 0 if all are right. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

{0}
#define SUMS {1}

/* Lengths count reals. */
typedef struct {{ size_t arrays, length; int type; }} Side;

typedef struct {{
  const char *name;
  int (*call)(char *in, char *out);
  int positive, in_place;
  Side in, out;
  /* How many reals the results have, and the place of each. */
  size_t reals;
  ptrdiff_t (*place)(ptrdiff_t);
  /* The scale and the step of the inputs. Each sum has a limit, and all together a tolerance. */
  double scale, step, tolerance, sums[SUMS], limits[SUMS];
}} Case;

{2}
static const Case cases[] = {{
{3}  {{NULL, NULL, 0, 0, {{0, 0, 0}}, {{0, 0, 0}}, 0, NULL, 0, 0, 0, {{0}}, {{0}}}}}};
static const char untested[] = "{5}";

{4})";

constexpr std::string_view self_test_main =
#include "self_test.inc"
    ;

constexpr std::string_view self_test_ranks =
#include "self_test_ranks.inc"
    ;

std::string side_of(const ArrayMap& map, Precision precision) {
  return fmt::format("{{{}, {}, {}}}", map.arrays(), map.length,
                     number_of(map.type.value_or(precision)));
}

/// ArrayMap::place_of for real i of the whole batch, in C.
std::string place_text(const ArrayMap& map) {
  std::vector<Dimension> digits = map.loops;
  digits.insert(digits.end(), map.axes.begin(), map.axes.end());
  digits.push_back({parts_of(map.domain), map.split ? map.length : 1});
  if (map.is_contiguous()) return "i";
  std::string text = std::to_string(map.origin);
  Size weight = map.transforms() * map.reals();
  for (const auto& [extent, stride] : digits)
    text += fmt::format(" + i / {} % {} * {}", weight /= extent, extent, stride);
  return text;
}

/// Opens the function that makes the call, and fills the diagonals. Gives their names.
std::vector<std::string> open_call(const Formula& formula, const ArrayMap& output,
                                   Precision precision, std::size_t number, CWriter& writer) {
  writer.line("static ptrdiff_t place{}(ptrdiff_t i) {{ return {}; }}", number, place_text(output));
  writer.open("static int call{}(char *in, char *out)", number);
  const std::string_view real = c_name_of(precision);
  std::vector<std::string> names;
  for (const NamedDiagonal& each : run_time_diagonals(formula)) {
    const std::string& name = names.emplace_back(fmt::format("diagonal{}", names.size()));
    writer.line("static {} {}[{}];", real, name, each.reals());
    writer.line("for (size_t i = 0; i < {}; ++i) {}[i] = ({})volute_sketch_input({}U + i);",
                each.reals(), name, real, stand_in_start(each));
  }
  return names;
}

std::string call_of(const DistributedFunction& function, std::size_t number) {
  const Distribution& distribution = function.distribution;
  const Specification& specification = function.specification;
  CWriter writer;
  std::vector<std::string> wholes = open_call(specification.formula, specification.arrays().out,
                                              function.precision(), number, writer),
                           parts;
  wholes.insert(wholes.begin(), {"in", "out"});
  writer.line("{}_plan *plan = NULL;", function.name);
  writer.line("if ({}_create(all_ranks(), &plan) != 0) return 1;", function.name);
  for (Size side = 0; side < distribution.sides(); ++side) {
    const DistributedArray& array = distribution.arrays[side];
    writer.line("Box box{} = {{{}, {{{}{}}}, {{0, 0, 0}}, {{1, 1, 1}}}};", side,
                parts_of(array.domain) * bytes_of(function.precision()),
                fmt::join(array.extents, ", "), array.extents.size() == 2 ? ", 1" : "");
    writer.line("{0}_box(plan, {1}, box{1}.start, box{1}.count);", function.name, side);
    writer.line("char *const part{0} = part_of(&box{0}, {1});", side, wholes[side]);
    parts.push_back(fmt::format("({} *)part{}", c_name_of(function.precision()), side));
  }
  writer.line("const int status = {}(plan, {});", function.name, fmt::join(parts, ", "));
  writer.line("gather(&box1, out, part1);");
  for (Size side = 0; side < distribution.sides(); ++side) writer.line("free(part{});", side);
  writer.line("{}_destroy(plan);", function.name);
  writer.line("return status;");
  writer.close();
  return writer.text();
}

std::string call_of(const Function& function, std::size_t number) {
  const Code& code = function.code();
  const auto pointers = [&](std::string_view name, BufferId side) {
    const Buffer& buffer = code.program.buffers[side];
    std::string list = fmt::format("({} *){}", c_name_of(buffer.type), name);
    for (Size array = 1; array < buffer.map.value().arrays(); ++array)
      list += fmt::format(", ({} *){} + {}", c_name_of(buffer.type), name,
                          array * buffer.map.value().length);
    return list;
  };
  CWriter writer;
  std::string diagonals;
  for (const std::string& name : open_call(function.specification.formula, code.output(),
                                           code.target.precision, number, writer))
    diagonals += ", " + name;
  writer.line("return {}{}({}, {}{}{});", function.name, code.target.is_gpu() ? "_host" : "",
              pointers("in", Program::input), pointers("out", Program::output), diagonals,
              code.target.is_gpu() ? ", 1" : "");
  writer.close();
  return writer.text();
}

/// A formula whose values leave the range of its precision fails the test.
double as_literal(const Real& x) {
  constexpr double largest = std::numeric_limits<double>::max();
  return is_finite(x) ? static_cast<double>(std::clamp<Real>(x, -largest, largest)) : 0;
}

void list_sums(const std::vector<Real>& sums, int digits, CWriter& writer) {
  constexpr std::size_t line_width = 88;
  std::string line = "  {";
  for (const Real& sum : sums) {
    if (line.size() > line_width) writer.line("{}", std::exchange(line, "   "));
    line += fmt::format("{}{:.{}e},", line.size() > 3 ? " " : "", as_literal(sum), digits - 1);
  }
  writer.line("{}}},", line);
}

std::string case_of(const std::string& name, const Specification& specification, const ArrayMap& in,
                    const ArrayMap& out, Precision precision, std::size_t number,
                    const std::optional<RoundingError>& stated = {}) {
  const TestInputs inputs(specification, precision);
  std::vector<Real> x;
  for (Size i = 0; i < in.transforms() * in.reals(); ++i)
    x.emplace_back(inputs(volute_sketch_input(in.place_of(i / in.reals(), i % in.reals()))));
  std::vector<Real> y =
      evaluate_reals(tensor(identity(in.transforms()), specification.matrix()), in.domain, x);
  const Tolerance tolerance = stated ? tolerance_for(*stated, count_of(y))
                                     : tolerance_for(specification, format_of(precision), x, y);
  y = as_stored(std::move(y), specification.layout, precision);
  // Rounding to another type comes near its bound in every output, and so may a sum's error.
  const int room = specification.layout.out_type ? 4 : 1;

  std::vector<Real> sums(std::min(self_test_sums, count_of(y))), limits(sums.size());
  for (Size i = 0; i < count_of(y); ++i) {
    sums[i % self_test_sums] += volute_sketch_sign(i) * y[i];
    limits[i % self_test_sums] += raised(room * tolerance.of_output(i), 2);
  }
  // The sums are written with more digits than the precision has, or with those of a double.
  const int bits = std::min(digits_of(precision) + 6, 52);
  const Real written = std::ldexp(1.0, -bits);
  for (std::size_t i = 0; i < sums.size(); ++i)
    limits[i] = sqrt(limits[i]) + written * abs(sums[i]);

  CWriter writer(1);
  writer.line("{{\"{}\", call{}, {:d}, {:d}, {}, {}, {}, place{}, {}, {}, {:.2e},", name, number,
              inputs.positive, specification.layout.in_place, side_of(in, precision),
              side_of(out, precision), count_of(y), number, inputs.scale, inputs.step,
              as_literal(allowance * tolerance.whole + written * norm(sums)));
  list_sums(sums, std::min(bits / 3 + 1, 17), writer);
  list_sums(limits, 2, writer);
  writer.line("}},");
  return writer.text();
}

}  // namespace

File self_test_of(const Library& library) {
  std::vector<const DistributedFunction*> distributed;
  std::string untested;
  for (const DistributedFunction& function : library.distributed) {
    const Formula& formula = function.specification.formula;
    if (std::max(formula.rows(), formula.cols()) <= most_distributed_values)
      distributed.push_back(&function);
    else
      untested += fmt::format("too large to test: {}\\n", function.name);
  }
  const std::size_t local = library.functions.size();
  std::vector<std::string> calls(local + distributed.size()), cases(calls.size());
  for_each_in_parallel(cases.size(), [&](std::size_t i) {
    if (i < local) {
      const Function& function = library.functions[i];
      const Code& code = function.code();
      calls[i] = call_of(function, i);
      cases[i] = case_of(function.name, function.specification, code.input(), code.output(),
                         code.target.precision, i, function.rounding_error());
    } else {
      const DistributedFunction& function = *distributed[i - local];
      const Arrays arrays = function.specification.arrays();
      calls[i] = call_of(function, i);
      cases[i] = case_of(function.name, function.specification, arrays.in, arrays.out,
                         function.precision(), i);
    }
  });
  if (!distributed.empty()) calls.insert(calls.begin(), std::string(self_test_ranks) + '\n');
  return {library.name + "_self_test.c",
          fmt::format(self_test_source, sketch_source(), self_test_sums, fmt::join(calls, ""),
                      fmt::join(cases, ""), self_test_main, untested)};
}

}  // namespace volute

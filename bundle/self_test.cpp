// A program that checks every function of a library where it is built, with no other library.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bundle/files.hpp"
#include "codegen/c_writer.hpp"
#include "codegen/emit_harness.hpp"
#include "codegen/spelling.hpp"
#include "formula/accuracy.hpp"
#include "formula/evaluate.hpp"
#include "formula/run_time.hpp"
#include "formula/sketch.h"
#include "runtime/parallel.hpp"

namespace volute {
namespace {

constexpr Size self_test_sums = 32;
/// So few sums only estimate the error, so the test allows this many times the bound.
constexpr Real allowance = 2;

// {0} is the sketch, {1} the number of sums, {2} the calls, {3} the cases, and {4} the rest.
constexpr std::string_view self_test_source =
    R"(/* Runs each function once, in the variant that this processor picks. The status is 0 if all are right. */
#include <stdio.h>
#include <stdlib.h>

{0}
#define SUMS {1}

/* Lengths and strides count reals. */
typedef struct {{
  size_t arrays, length, parts, rows, row_stride, columns, column_stride, distance;
}} Side;

typedef struct {{
  const char *name;
  int (*call)(char *in, char *out);
  int single, in_place;
  size_t batch;
  Side in, out;
  long double tolerance, sums[SUMS];
}} Case;

{2}
static const Case cases[] = {{
{3}}};

{4})";

constexpr std::string_view self_test_main =
#include "self_test.inc"
    ;

std::string side_of(const ArrayMap& map) {
  return fmt::format("{{{}, {}, {}, {}, {}, {}, {}, {}}}", map.arrays(), map.length,
                     parts_of(map.domain), map.rows.extent, map.rows.stride, map.columns.extent,
                     map.columns.stride, map.batch.stride);
}

std::string call_of(const Function& function, std::size_t number) {
  const Code& code = function.code();
  const auto pointers = [&](std::string_view side, const ArrayMap& map) {
    const std::string first = fmt::format("({} *){}", Spelling(code.target).real_type(), side);
    return map.split ? fmt::format("{0}, {0} + {1}", first, map.length) : first;
  };
  CWriter writer;
  writer.open("static int call{}(char *in, char *out)", number);
  const std::string_view real = Spelling(code.target).real_type();
  std::string diagonals;
  Size count = 0;
  for (const NamedDiagonal& each : run_time_diagonals(function.specification.formula)) {
    writer.line("static {} diagonal{}[{}];", real, count, each.reals());
    writer.line("for (size_t i = 0; i < {}; ++i) diagonal{}[i] = ({})volute_sketch_input({}U + i);",
                each.reals(), count, real, stand_in_start(each));
    diagonals += fmt::format(", diagonal{}", count++);
  }
  writer.line("return {}{}({}, {}{}{});", function.name, code.grid ? "_host" : "",
              pointers("in", code.input()), pointers("out", code.output()), diagonals,
              code.grid ? ", 1" : "");
  writer.close();
  return writer.text();
}

std::string case_of(const Function& function, std::size_t number) {
  const Code& code = function.code();
  const ArrayMap &in = code.input(), &out = code.output();
  const Formula &formula = function.specification.formula, matrix = function.specification.matrix();
  std::vector<Real> x(in.reals()), sums(std::min(self_test_sums, out.batch.extent * out.reals()));
  Real size = 0;
  for (Size transform = 0, output = 0; transform < in.batch.extent; ++transform) {
    for (Size i = 0; i < count_of(x); ++i) x[i] = volute_sketch_input(in.place_of(transform, i));
    const std::vector<Real> y = evaluate_reals(matrix, in.domain, x);
    for (const Real value : y) {
      sums[output % self_test_sums] += volute_sketch_sign(output) * value;
      ++output;
    }
    size = std::hypot(size, error_scale(formula, x, y));
  }
  // Adding up the sums has an error too, where a long double has 64 bits.
  const Real adding =
      std::sqrt(static_cast<Real>(out.batch.extent * out.reals()) / self_test_sums) * 0x1p-63L;
  const Precision precision = code.target.precision;
  CWriter writer(1);
  writer.line("{{\"{}\", call{}, {:d}, {:d}, {}, {}, {}, {:.2e}L, {{", function.name, number,
              precision == Precision::F32, function.specification.layout.in_place, in.batch.extent,
              side_of(in), side_of(out),
              (allowance * bound_in(precision, formula) + adding) * size);
  for (std::span<const Real> rest = sums; !rest.empty();
       rest = rest.subspan(std::min<std::size_t>(3, rest.size())))
    writer.line("  {:.{}e}L,", fmt::join(rest.first(std::min<std::size_t>(3, rest.size())), "L, "),
                precision == Precision::F32 ? 10 : 19);
  writer.line("}}}},");
  return writer.text();
}

}  // namespace

File self_test_of(const Bundle& bundle) {
  std::vector<std::string> calls(bundle.functions.size()), cases(calls.size());
  for_each_in_parallel(cases.size(), [&](std::size_t i) {
    calls[i] = call_of(bundle.functions[i], i);
    cases[i] = case_of(bundle.functions[i], i);
  });
  return {bundle.name + "_self_test.c",
          fmt::format(self_test_source, sketch_source(), self_test_sums, fmt::join(calls, ""),
                      fmt::join(cases, ""), self_test_main)};
}

}  // namespace volute

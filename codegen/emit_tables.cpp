#include "codegen/emit_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codegen/spelling.hpp"
#include "codegen/tables.hpp"
#include "formula/entries.hpp"

namespace volute {
namespace {

// What the fill function computes with. In each text, {0} is the prefix, {1} a type that is wider
// than the tables', and {2} the suffix of its functions.

constexpr std::string_view multiply_source =
    R"(static void {0}_multiply({1} z[2], {1} re, {1} im) {{
  const {1} x = z[0], y = z[1];
  z[0] = x * re - y * im;
  z[1] = x * im + y * re;
}}

)";

constexpr std::string_view rotate_source =
    R"(/* Multiplies z by exp(2 pi i ab/n). The angle is reduced to an octant in integers. */
static void {0}_rotate({1} z[2], long long n, long long a, long long b) {{
  const long long eighths = 8 * ((a % n * (b % n) % n + n) % n), octant = eighths / n;
  const long long rest = octant % 2 ? n - eighths % n : eighths % n;
  const {1} angle = ({1})0.785398163397448309615660845819875721L * ({1})rest / ({1})n;
  const {1} c = cos{2}(angle), s = sin{2}(angle);
  const {1} x = (octant + 1) & 2 ? s : c, y = (octant + 1) & 2 ? c : s;
  {0}_multiply(z, (octant + 2) & 4 ? -x : x, octant & 4 ? -y : y);
}}

)";

constexpr std::string_view power_source =
    R"(static long long {0}_power(long long base, long long exponent, long long modulus) {{
  long long result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {{
    if (exponent % 2) result = result * base % modulus;
  }}
  return result;
}}

)";

// {1} is the base, and {2} the modulus.
constexpr std::string_view logarithm_source =
    R"(/* The exponent for which {1}^exponent = x modulo {2}. */
static long long {0}_log_{1}_{2}(long long x) {{
  static int32_t exponents[{2}];
  if (exponents[0] == 0) {{
    long long power = 1;
    for (int32_t e = 0; e < {2} - 1; ++e, power = power * {1} % {2}) exponents[power] = e;
    exponents[0] = {2} - 1;
  }}
  return exponents[x];
}}

)";

// {1} and {2} are the lengths of the matrix's input and output, {3} that of its scratch, and {4}
// the reals in a value.
constexpr std::string_view row_sums_source =
    R"(/* The matrix above times a vector of ones, or NULL. */
static double *{0}_sums(void) {{
  double *ones = (double *)calloc({1} + {3}, sizeof(double));
  double *sums = ones ? (double *)malloc({2} * sizeof(double)) : NULL;
  if (sums) {{
    for (size_t i = 0; i < {1}; i += {4}) ones[i] = 1;
    {0}_run(ones, sums, ones + {1});
  }}
  free(ones);
  return sums;
}}

)";

std::string declarator_of(const Code& code, int table) {
  return fmt::format("[{}]{}", code.tables[table].length(),
                     code.target.lanes() > 1 ? " __attribute__((aligned(64)))" : "");
}

Definition constant_table(const Code& code, int table) {
  const Spelling spelling(code.target);
  std::vector<std::string> items;
  for (const Real value : contents_of(code.tables[table])) {
    items.push_back(code.tables[table].holds_indices()
                        ? std::to_string(static_cast<Size>(value))
                        : spelling.literal(rounded(value, code.target.precision)));
  }
  CWriter initialiser;
  initialiser.array("", items);
  return {.type = fmt::format("{}const {}", code.grid ? "__device__ __align__(16) " : "",
                              element_type(code, table)),
          .declarator = declarator_of(code, table),
          .body = initialiser.text()};
}

class FillEmitter {
 public:
  FillEmitter(const Code& code, const std::string& prefix)
      : code_(code),
        prefix_(prefix),
        single_(code.target.precision == Precision::F32),
        wide_(single_ ? "double" : "long double") {}

  void emit(CWriter& writer) {
    CWriter body(1);
    for (int table = 0; table < count_of(code_.tables); ++table) fill(table, body);

    for (const std::string_view source : {multiply_source, rotate_source, power_source}) {
      if (needed_.contains(source))
        writer.verbatim(fmt::format(fmt::runtime(source), prefix_, wide_, single_ ? "" : "l"));
    }
    for (const auto& [base, modulus] : logarithms_)
      writer.verbatim(fmt::format(logarithm_source, prefix_, base, modulus));
    list_constants(writer);
    for (std::size_t i = 0; i < code_.spectra.size(); ++i) {
      const Code& inner = *code_.spectra[i].code;
      const Vector& input = inner.vectors[Program::input];
      writer.verbatim(fmt::format(row_sums_source, spectrum_prefix(prefix_, i), input.length,
                                  inner.vectors[Program::output].length, inner.work_bytes() / 8,
                                  parts_of(input.domain)));
    }

    writer.open("static int {}_fill(void)", prefix_);
    for (std::size_t i = 0; i < code_.spectra.size(); ++i) {
      const std::string inner = spectrum_prefix(prefix_, i);
      const std::string ready =
          code_.spectra[i].code->computes_tables() ? inner + "_fill() ? NULL : " : "";
      writer.line("double *sums{} = {}{}_sums();", i, ready, inner);
      writer.line("if (!sums{}) {{ {}return 1; }}", i, release(i));
    }
    writer.verbatim(body.text());
    writer.line("{}return 0;", release(code_.spectra.size()));
    writer.close();
    writer.blank();
  }

 private:
  static std::string release(std::size_t spectra) {
    std::string text;
    for (std::size_t i = 0; i < spectra; ++i) text += fmt::format("free(sums{}); ", i);
    return text;
  }

  void fill(int number, CWriter& writer) {
    const Table& table = code_.tables[number];

    if (table.loops.empty()) writer.open("/* one row */");
    for (const Loop& loop : table.loops) writer.open_loop(loop, true);
    writer.line("{} *row = {}{};", element_type(code_, number), table_name(prefix_, number),
                row_offset(table));
    std::vector<std::string> statements;
    for (const Scale& scale : table.scales) statements.push_back(statements_for(scale));
    for (std::size_t i = 0; i < table.indices.size(); ++i) {
      statements.push_back(fmt::format("row[{}] = (int32_t)({});", table.place_in_row(i),
                                       text_of(table.indices[i])));
    }
    for (std::size_t i = 0; i < table.cells.size(); ++i) {
      using Part = Table::Cell::Part;
      const auto [part, scale] = table.cells[i];
      if (part == Part::Unused) continue;
      statements[scale] += fmt::format("\nrow[{}] = ({}){}z[{}];", table.place_in_row(i),
                                       element_type(code_, number),
                                       part == Part::MinusIm ? "-" : "", part == Part::Re ? 0 : 1);
    }
    writer.rolled(statements);
    writer.close(std::max(static_cast<int>(table.loops.size()), 1));
  }

  /// Leaves the factor in z.
  std::string statements_for(const Scale& scale) {
    std::string text = fmt::format("{} z[2] = {{{}, {}}};", wide_, literal(scale.constant.real()),
                                   literal(scale.constant.imag()));
    if (!scale.is_constant()) needed_.insert(multiply_source);
    for (const Scale::Root& root : scale.roots) {
      needed_.insert(rotate_source);
      text += fmt::format("\n{}_rotate(z, {}, {}, {});", prefix_, root.order, text_of(root.a),
                          text_of(root.b));
    }
    for (const auto& [diagonal, index] : scale.entries) {
      const std::string array = array_of(diagonal);
      const bool real = diagonal.linearity() == Linearity::RealMatrix;
      text += fmt::format("\n{}_multiply(z, {}[{}], {});", prefix_, array,
                          text_of(index * (real ? 1 : 2)),
                          real ? "0" : fmt::format("{}[{}]", array, text_of(index * 2 + 1)));
    }
    return text;
  }

  [[nodiscard]] std::string literal(Real value) const {
    const double held = rounded(value, code_.target.precision);
    return value == 0 || value == 1 ? fmt::format("{:.1f}", held)
                                    : fmt::format("{:.20e}{}", value, single_ ? "" : "L");
  }

  std::string text_of(const Index& index) {
    return to_string(index, [&](const Opaque& operation) {
      const std::string argument = text_of(operation.argument);
      switch (operation.kind) {
        case Opaque::Kind::Quotient: return fmt::format("(({}) / {})", argument, operation.modulus);
        case Opaque::Kind::Remainder:
          return fmt::format("(({}) % {})", argument, operation.modulus);
        case Opaque::Kind::Power:
          needed_.insert(power_source);
          return fmt::format("{}_power({}, {}, {})", prefix_, operation.base, argument,
                             operation.modulus);
        case Opaque::Kind::Logarithm:
          logarithms_.emplace(operation.base, operation.modulus);
          return fmt::format("{}_log_{}_{}({})", prefix_, operation.base, operation.modulus,
                             argument);
        case Opaque::Kind::Lookup: break;
      }
      return fmt::format("(long long){}[{}]", array_of(operation.permutation.value()), argument);
    });
  }

  /// The array with the entries of a diagonal or of a permutation.
  std::string array_of(const Formula& f) {
    for (std::size_t i = 0; i < code_.spectra.size(); ++i) {
      if (same(code_.spectra[i].diagonal, f)) return fmt::format("sums{}", i);
    }
    auto found = std::find_if(listed_.begin(), listed_.end(),
                              [&](const Formula& each) { return same(each, f); });
    if (found == listed_.end()) found = listed_.insert(found, f);
    return fmt::format("{}_list{}", prefix_, found - listed_.begin());
  }

  void list_constants(CWriter& writer) const {
    for (std::size_t number = 0; number < listed_.size(); ++number) {
      const Formula& f = listed_[number];
      const auto* permutation = f.as<spl::Permutation>();
      std::vector<std::string> items;
      for (Size i = 0; i < f.rows(); ++i) {
        items.push_back(permutation != nullptr ? std::to_string(permutation->sources[i])
                                               : literal(diagonal_entry(f, i).real()));
        if (f.linearity() == Linearity::ComplexMatrix)
          items.push_back(literal(diagonal_entry(f, i).imag()));
      }
      writer.array(fmt::format("static const {} {}_list{}[]",
                               permutation != nullptr ? "int32_t" : wide_, prefix_, number),
                   items);
      writer.blank();
    }
  }

  const Code& code_;
  const std::string& prefix_;
  bool single_;
  std::string_view wide_;
  std::set<std::string_view> needed_;
  /// Bases with their moduli.
  std::set<std::pair<Size, Size>> logarithms_;
  std::vector<Formula> listed_;
};

}  // namespace

std::string table_name(const std::string& prefix, int table) {
  return fmt::format("{}_table{}", prefix, table);
}

std::string device_table_name(const Code& code, const std::string& prefix, int table) {
  return table_name(prefix, table) + (code.computes_tables() ? "_on_device" : "");
}

std::string_view element_type(const Code& code, int table) {
  return code.tables[table].holds_indices() ? "int32_t" : Spelling(code.target).real_type();
}

std::string row_offset(const Table& table) {
  std::string text;
  Size stride = (table.length() - table.slack) / table.row_length() * table.row_step();
  for (const Loop& loop : table.loops)
    text += fmt::format(" + {}*n{}", stride /= loop.trips(), loop.variable);
  return text;
}

std::string spectrum_prefix(const std::string& prefix, std::size_t spectrum) {
  return fmt::format("{}_spectrum{}", prefix, spectrum);
}

std::vector<std::string> emit_tables(const Code& code, const std::string& prefix,
                                     Definitions& definitions, CWriter& writer) {
  std::vector<std::string> names;
  for (int table = 0; table < count_of(code.tables); ++table) {
    std::string& name = names.emplace_back(table_name(prefix, table));
    if (!code.computes_tables()) {
      name = definitions.define(constant_table(code, table), name, "", writer);
      continue;
    }
    writer.line("static {} {}{};", element_type(code, table), name, declarator_of(code, table));
    if (code.grid)
      writer.line("static __device__ __align__(16) {} {}{};", element_type(code, table),
                  device_table_name(code, prefix, table), declarator_of(code, table));
  }
  if (code.computes_tables()) {
    writer.blank();
    FillEmitter(code, prefix).emit(writer);
  }
  return names;
}

}  // namespace volute

#include "codegen/c/emit_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>

#include "codegen/c/intrinsics.hpp"
#include "codegen/simd/tables.hpp"
#include "formula/spl/entries.hpp"

namespace volute {
namespace {

// What the fill function computes with. In each text, {0} is the prefix.

/// Arithmetic that is wider than the tables' own. `long double` is not, on many systems.
struct FillArithmetic {
  std::string_view type;
  /// What makes one of these of a double, and a double of one of these.
  std::string_view widened;
  std::string_view narrowed;
  std::string_view multiply_source;
  std::string_view rotate_source;
};

constexpr std::string_view rotate_opening =
    R"(/* Multiplies z by exp(2 pi i ab/n). The angle is reduced to an octant in integers. */
static void {0}_rotate({1} z[2], long long n, long long a, long long b) {{
  const long long eighths = 8 * ((a % n * (b % n) % n + n) % n), octant = eighths / n;
  const double rest = (double)(octant % 2 ? n - eighths % n : eighths % n);
)";

constexpr FillArithmetic for_floats{
    "double", "{}", "{}",
    R"(static void {0}_multiply(double z[2], double re, double im) {{
  const double x = z[0], y = z[1];
  z[0] = x * re - y * im;
  z[1] = x * im + y * re;
}}

)",
    R"(  const double angle = 0.78539816339744831 * rest / (double)n, c = cos(angle), s = sin(angle);
  const double x = (octant + 1) & 2 ? s : c, y = (octant + 1) & 2 ? c : s;
  {0}_multiply(z, (octant + 2) & 4 ? -x : x, octant & 4 ? -y : y);
}}

)"};

constexpr FillArithmetic for_doubles{
    "volute_wide", "volute_widen({}, 0)", "volute_narrow({})",
    R"(static void {0}_multiply(volute_wide z[2], volute_wide re, volute_wide im) {{
  const volute_wide x = z[0], y = z[1];
  z[0] = volute_add(volute_multiply(x, re), volute_negate(volute_multiply(y, im)));
  z[1] = volute_add(volute_multiply(x, im), volute_multiply(y, re));
}}

)",
    R"(  const volute_wide eighth_turn = volute_widen(0.78539816339744831, 3.061616997868383e-17);
  const volute_wide angle = volute_divide(volute_multiply(eighth_turn, volute_widen(rest, 0)), (double)n);
  const volute_wide c = volute_series(angle, 0), s = volute_multiply(angle, volute_series(angle, 1));
  const volute_wide x = (octant + 1) & 2 ? s : c, y = (octant + 1) & 2 ? c : s;
  {0}_multiply(z, (octant + 2) & 4 ? volute_negate(x) : x, octant & 4 ? volute_negate(y) : y);
}}

)"};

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
    R"(/* For each x, the exponent for which {1}^exponent = x modulo {2}. */
static int32_t {0}_log_{1}_{2}[{2}];

static void {0}_fill_log_{1}_{2}(void) {{
  long long power = 1;
  for (int32_t e = 0; e < {2} - 1; ++e, power = power * {1} % {2}) {0}_log_{1}_{2}[power] = e;
  {0}_log_{1}_{2}[0] = {2} - 1;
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
  return fmt::format("[{}]", code.tables[table].length());
}

std::string alignment_of(const Code& code) {
  return code.target.lanes() > 1 ? "VOLUTE_ALIGNED " : "";
}

Definition constant_table(const Code& code, int table) {
  const Intrinsics intrinsics(code.target);
  std::vector<std::string> items;
  for (const Real value : contents_of(code.tables[table])) {
    items.push_back(code.tables[table].holds_indices()
                        ? std::to_string(static_cast<Size>(value))
                        : intrinsics.literal(rounded(value, code.target.precision)));
  }
  CWriter initialiser;
  initialiser.array("", items);
  return {.attribute = alignment_of(code),
          .type = fmt::format("{}const {}", code.grid ? "__device__ __align__(16) " : "",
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
        wide_(single_ ? for_floats : for_doubles) {}

  void emit(CWriter& writer) {
    CWriter body(1);
    for (int table = 0; table < count_of(code_.tables); ++table) fill(table, body);

    for (const std::string_view source :
         {wide_.multiply_source, rotate_opening, wide_.rotate_source, power_source}) {
      if (needed_.contains(source))
        writer.verbatim(fmt::format(fmt::runtime(source), prefix_, wide_.type));
    }
    for (const auto& [base, modulus] : logarithms_)
      writer.verbatim(fmt::format(logarithm_source, prefix_, base, modulus));
    list_constants(writer);
    for (std::size_t i = 0; i < code_.spectra.size(); ++i) {
      const Code& inner = *code_.spectra[i].code;
      const Buffer& input = inner.buffers[Program::input];
      writer.verbatim(fmt::format(row_sums_source, spectrum_prefix(prefix_, i), input.length,
                                  inner.buffers[Program::output].length, inner.work_bytes() / 8,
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
    for (const auto& [base, modulus] : logarithms_)
      writer.line("{}_fill_log_{}_{}();", prefix_, base, modulus);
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
      statements[scale] += fmt::format(
          "\nrow[{}] = ({}){}{};", table.place_in_row(i), element_type(code_, number),
          part == Part::MinusIm ? "-" : "",
          fmt::format(fmt::runtime(wide_.narrowed), part == Part::Re ? "z[0]" : "z[1]"));
    }
    writer.rolled(statements);
    writer.close(std::max(static_cast<int>(table.loops.size()), 1));
  }

  /// Leaves the factor in z.
  std::string statements_for(const Scale& scale) {
    std::string text = fmt::format("{} z[2] = {{{}, {}}};", wide_.type,
                                   literal(scale.constant.real()), literal(scale.constant.imag()));
    if (!scale.is_constant()) needed_.insert(wide_.multiply_source);
    for (const Scale::Root& root : scale.roots) {
      needed_.insert({rotate_opening, wide_.rotate_source});
      text += fmt::format("\n{}_rotate(z, {}, {}, {});", prefix_, root.order, text_of(root.a),
                          text_of(root.b));
    }
    for (const auto& [diagonal, index] : scale.entries) {
      const bool real = diagonal.linearity() == Linearity::RealMatrix;
      text += fmt::format("\n{}_multiply(z, {}, {});", prefix_,
                          entry_of(diagonal, index * (real ? 1 : 2)),
                          real ? widened("0") : entry_of(diagonal, index * 2 + 1));
    }
    return text;
  }

  [[nodiscard]] std::string widened(const std::string& value) const {
    return fmt::format(fmt::runtime(wide_.widened), value);
  }

  /// One real of a diagonal.
  std::string entry_of(const Formula& diagonal, const Index& index) {
    return widened(fmt::format("{}[{}]", array_of(diagonal), text_of(index)));
  }

  /// Throws BadInput for a value that is too large for the tables.
  [[nodiscard]] std::string double_literal(const Real& value) const {
    rounded(value, code_.target.precision);
    return Intrinsics({code_.target.isa, Precision::F64}).literal(static_cast<double>(value));
  }

  /// An initialiser of the wide type.
  [[nodiscard]] std::string literal(const Real& value) const {
    if (single_) return double_literal(value);
    const double head = DoubleDouble::upper_half(rounded(value, Precision::F64));
    return fmt::format("{{{}, {}}}", double_literal(head), double_literal(value - head));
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
          return fmt::format("(long long){}_log_{}_{}[{}]", prefix_, operation.base,
                             operation.modulus, argument);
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
      const Size parts = f.linearity() == Linearity::ComplexMatrix ? 2 : 1;
      const auto item = [&](Size i) {
        if (permutation != nullptr) return std::to_string(permutation->sources[i]);
        const Complex entry = diagonal_entry(f, i / parts);
        return double_literal(i % parts == 0 ? entry.real() : entry.imag());
      };
      writer.array(fmt::format("static const {} {}_list{}[]",
                               permutation != nullptr ? "int32_t" : "double", prefix_, number),
                   f.rows() * parts, item);
      writer.blank();
    }
  }

  const Code& code_;
  const std::string& prefix_;
  bool single_;
  const FillArithmetic& wide_;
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
  return code.tables[table].holds_indices() ? "int32_t" : Intrinsics(code.target).real_type();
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
    writer.line("{}static {} {}{};", alignment_of(code), element_type(code, table), name,
                declarator_of(code, table));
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

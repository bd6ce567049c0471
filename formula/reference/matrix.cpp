#include "formula/reference/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/notation.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

/// Below the rounding of a double, so that typed digits are not taken for an exact number.
constexpr Real closeness = 2e-17;
constexpr Size largest_term = Size{1} << 16;

struct Fraction {
  Size above;
  Size below;

  [[nodiscard]] Real value() const { return static_cast<Real>(above) / static_cast<Real>(below); }
};

/// The first convergent of the continued fraction that is so close to x ≥ 0.
std::optional<Fraction> fraction_near(const Real& x, const Real& tolerance) {
  Fraction earlier{0, 1}, last{1, 0};
  for (Real rest = x; rest < 1e12; rest = 1 / (rest - floor(rest))) {
    const auto term = static_cast<Size>(floor(rest));
    earlier =
        std::exchange(last, {term * last.above + earlier.above, term * last.below + earlier.below});
    if (last.below > largest_term || (last.below > 1 && last.above > largest_term)) break;
    if (abs(last.value() - x) <= tolerance) return last;
  }
  return std::nullopt;
}

/// n as a²·b, with the smallest b.
std::pair<Size, Size> square_part(Size n) {
  Size a = 1;
  for (Size d = 2; d * d <= n; ++d) {
    for (; n % (d * d) == 0; n /= d * d) a *= d;
  }
  return {a, n};
}

std::string coefficient(Size n) { return n == 1 ? "" : std::to_string(n); }
std::string over(Size n) { return n == 1 ? "" : fmt::format("/{}", n); }

/// A fraction or the square root of one, for x > 0.
std::optional<std::string> radical_text(const Real& x) {
  if (const auto plain = fraction_near(x, closeness * x))
    return std::to_string(plain->above) + over(plain->below);
  const auto square = fraction_near(x * x, 2 * closeness * x * x);
  if (!square) return std::nullopt;
  const auto [a, b] = square_part(square->above);
  const auto [c, d] = square_part(square->below);
  if (b == 1) return c == 1 ? fmt::format("{}/√{}", a, d) : fmt::format("{}/({}√{})", a, c, d);
  return fmt::format("{}√{}{}", coefficient(a), b * d, over(c * d));
}

/// The angle over π, for a number in the upper half plane. It is a guess from a double's digits.
std::optional<Fraction> half_turns_of(const Complex& z) {
  return fraction_near(std::arg(static_cast<std::complex<double>>(z)) / std::numbers::pi, 1e-13);
}

/// The t for which a number of magnitude 1 is exp(-2πi·t).
std::optional<Fraction> turns_of(const Complex& z) {
  const double angle = std::arg(static_cast<std::complex<double>>(z));
  const auto turns = fraction_near(std::fmod(1 - angle / (2 * std::numbers::pi), 1), 1e-13);
  const bool exact =
      turns && abs(root_of_unity(turns->below, -turns->above) - z) <= closeness * pi / 2;
  return exact ? turns : std::nullopt;
}

std::optional<std::string> cosine_text(const Real& x) {
  for (const Size factor : {1, 2}) {
    const Real cosine = x / static_cast<Real>(factor);
    const auto turns =
        cosine < 1 ? half_turns_of({cosine, sqrt(1 - cosine * cosine)}) : std::nullopt;
    if (turns && turns->below > 2 &&
        abs(root_of_unity(2 * turns->below, turns->above).real() - cosine) <=
            closeness * std::max<Real>(cosine, 0.05))
      return fmt::format("{}cos({}π{})", coefficient(factor), coefficient(turns->above),
                         over(turns->below));
  }
  return std::nullopt;
}

std::string six_digits(const Real& x) {
  const auto rough = static_cast<double>(x);
  return std::isnormal(rough) ? fmt::format("{:#.6g}", rough) : scientific(x, 6);
}

std::string real_text(const Real& x) {
  if (x == 0) return "0";
  std::optional<std::string> exact = radical_text(abs(x));
  if (!exact) exact = cosine_text(abs(x));
  return (x < 0 ? "-" : "") + exact.value_or(six_digits(abs(x)));
}

/// A magnitude times a symbol.
std::string times_symbol(const std::string& magnitude, const std::string& symbol) {
  if (magnitude == "1" || magnitude.starts_with("1/")) return symbol + magnitude.substr(1);
  return magnitude +
         (symbol == "i" && magnitude.find_first_not_of("0123456789.") == std::string::npos ? ""
                                                                                           : "·") +
         symbol;
}

Size columns_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return byte >> 6U != 2; });
}

}  // namespace

DenseMatrix::DenseMatrix(const Formula& formula)
    : on_pairs(formula.linearity() == Linearity::OverReals &&
               formula.shape().input == Domain::Complex) {
  require_linear(formula);
  require_constant(formula);
  const Formula shown = on_pairs ? interleaved(formula) : formula;
  rows = shown.rows();
  cols = shown.cols();
  if (rows > max_shown_entries / cols)
    throw BadInput(fmt::format("the matrix of {} has {} by {} entries, and the limit is 2^20",
                               brief(formula), rows, cols),
                   "look at a smaller size");
  entries.resize(rows * cols);
  // A wide matrix takes fewer evaluations by its rows.
  const bool by_rows = cols > rows && shown.linearity() != Linearity::OverReals;
  const Formula applied = by_rows ? transpose(shown) : shown;
  for (Size j = 0; j < applied.cols(); ++j) {
    std::vector<Complex> unit(applied.cols());
    unit[j] = 1;
    const std::vector<Complex> line = evaluate_without_noise(applied, unit);
    for (Size i = 0; i < count_of(line); ++i)
      entries[by_rows ? j * cols + i : i * cols + j] = line[i];
  }
}

const std::string& ExactForms::text_of(const Complex& value) {
  const auto [place, is_new] = known_.try_emplace({value.real(), value.imag()});
  if (is_new) place->second = find(value);
  return place->second;
}

std::string ExactForms::find(const Complex& value) {
  // Noise that is the same in every evaluation gets past evaluate_without_noise().
  const Real size = abs(value);
  if (abs(value.imag()) <= closeness * size / 8) return real_text(value.real());
  const std::string imaginary = times_symbol(real_text(abs(value.imag())), "i");
  if (abs(value.real()) <= closeness * size / 8) return (value.imag() < 0 ? "-" : "") + imaginary;

  const bool whole = fraction_near(abs(value.real()), closeness * size) &&
                     fraction_near(abs(value.imag()), closeness * size);
  const std::optional<std::string> magnitude = radical_text(size);
  std::optional<Fraction> turns = turns_of(value / size);
  if (whole || !magnitude || !turns)
    return real_text(value.real()) + (value.imag() < 0 ? '-' : '+') + imaginary;
  if (order_ % turns->below == 0) turns = {turns->above * (order_ / turns->below), order_};
  has_roots_ = true;
  return times_symbol(*magnitude,
                      "ω" + subscript(std::to_string(turns->below)) +
                          (turns->above == 1 ? "" : superscript(std::to_string(turns->above))));
}

std::string ExactForms::legend() const { return has_roots_ ? "ωₙ = exp(-2πi/n)" : ""; }

std::string matrix_text(const Formula& formula) {
  const DenseMatrix matrix(formula);
  ExactForms forms(formula.cols());
  std::vector<Size> widths(matrix.cols);
  for (Size i = 0; i < count_of(matrix.entries); ++i)
    widths[i % matrix.cols] =
        std::max(widths[i % matrix.cols], columns_of(forms.text_of(matrix.entries[i])));
  std::string text;
  for (Size i = 0; i < count_of(matrix.entries); ++i) {
    const std::string& entry = forms.text_of(matrix.entries[i]);
    const Size col = i % matrix.cols;
    text.append(widths[col] - columns_of(entry) + (col == 0 ? 0 : 2), ' ');
    text += entry + (col + 1 == matrix.cols ? "\n" : "");
  }
  if (!forms.legend().empty()) text += "with " + forms.legend() + '\n';
  return matrix.on_pairs ? text + "on reals, with each complex value as a pair\n" : text;
}

}  // namespace volute

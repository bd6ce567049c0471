#include "formula/reference/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "formula/error.hpp"
#include "formula/reference/accuracy.hpp"
#include "formula/reference/evaluate.hpp"
#include "formula/reference/rounding.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/number_list.hpp"

namespace volute {
namespace {

/// Constants typed with the digits of a double count as equal to the exact ones.
constexpr Real tolerance = 8 * std::numeric_limits<double>::epsilon();
constexpr auto boundless_double = FloatFormat::boundless(std::numeric_limits<double>::digits);

std::string sides(const Formula& f) {
  return fmt::format("maps {} {} values to {} {} ones", f.cols(), name_of(f.shape().input),
                     f.rows(), name_of(f.shape().output));
}

std::vector<Real> unit_vector(Size length, Size place) {
  std::vector<Real> unit(length);
  unit[place] = 1;
  return unit;
}

/// Two formulas on the same kind of data.
struct Rivals {
  Formula a;
  Formula b;
  Domain input;

  [[nodiscard]] Domain output() const { return a.output_for(input); }
  [[nodiscard]] Size length() const { return a.cols() * parts_of(input); }
  [[nodiscard]] Rivals adjoints() const { return {adjoint(a), adjoint(b), output()}; }

  /// A real of the results in which they differ, if they do. Each is judged by its own size, and by
  /// the error that doubles would make in it, so a small one counts beside large ones.
  [[nodiscard]] std::optional<Size> differing_output(const std::vector<Real>& x) const {
    constexpr int most_samples = 8, margin = 16;
    const std::vector<Real> ya = evaluate_reals(a, input, x), yb = evaluate_reals(b, input, x);
    const Real size = norm(ya) + norm(yb);
    if (!is_finite(size)) {
      throw BadInput("the entries of the formulas are too large or too small to compare",
                     "scale them towards 1");
    }
    RoundedEvaluator rounded_a(a, input, boundless_double, Filters::Direct),
        rounded_b(b, input, boundless_double, Filters::Direct);
    std::vector<Real> errors(ya.size());
    for (int samples = 0;; ++samples) {
      // All together may differ only by the constants, and by the evaluator's own rounding.
      const Real noise = margin * ldexp(norm(errors), boundless_double.digits - Real::digits);
      const bool near = distance(ya, yb) <= tolerance * size / 2 + noise;
      std::optional<Size> worst;
      for (Size i = 0; i < count_of(ya); ++i) {
        const Real gap = abs(ya[i] - yb[i]);
        const bool differs = !near || gap > tolerance * abs(ya[i]) + margin * errors[i];
        if (differs && (!worst || gap > abs(ya[*worst] - yb[*worst]))) worst = i;
      }
      // Agreement means nothing if the evaluator's own rounding is as large as the results, unless
      // that is tiny too. Results of zero may be all that its rounding has left.
      if (!worst && noise > tolerance * norm(x) && 1024 * noise > size) {
        throw BadInput("too much cancels in the formulas to compare them",
                       "compare them in parts, or bring their constants closer together");
      }
      if (worst ? samples == most_samples : samples > 0 || size > 0) return worst;
      const std::vector<Real> za = rounded_a(x), zb = rounded_b(x);
      for (Size i = 0; i < count_of(ya); ++i)
        errors[i] = std::max(errors[i], abs(za[i] - ya[i]) + abs(zb[i] - yb[i]));
    }
  }
};

/// The place of an entry in the real matrix on interleaved pairs.
struct Place {
  Size row;
  Size col;
};

/// Random inputs show a difference anywhere, unless it is tiny beside the rest of its row. Those of
/// the adjoints show it unless it is tiny beside its column. Single columns show it even then.
std::optional<Place> differing_entry(const Rivals& rivals) {
  constexpr Size most_columns = 64;
  const Rivals adjoints = rivals.adjoints();
  const Size cols = rivals.length(), rows = adjoints.length();
  for (std::uint64_t seed = 0; seed < (cols > 4096 ? 1U : 2U); ++seed) {
    if (const std::optional<Size> row = rivals.differing_output(random_reals(cols, seed)))
      return Place{*row, adjoints.differing_output(unit_vector(rows, *row)).value_or(0)};
    if (const std::optional<Size> col = adjoints.differing_output(random_reals(rows, seed)))
      return Place{rivals.differing_output(unit_vector(cols, *col)).value_or(0), *col};
  }
  for (Size col = 0; col < (cols <= most_columns ? cols : 1); ++col) {
    if (const std::optional<Size> row = rivals.differing_output(unit_vector(cols, col)))
      return Place{*row, col};
  }
  return std::nullopt;
}

std::string describe(const Rivals& rivals, const Place& place) {
  const auto& [a, b, input] = rivals;
  const Size row = place.row / parts_of(rivals.output()), col = place.col / parts_of(input);
  const bool matrices =
      a.linearity() != Linearity::OverReals && b.linearity() != Linearity::OverReals;
  const bool imaginary = !matrices && input == Domain::Complex && place.col % 2 == 1;
  std::vector<Complex> unit(a.cols());
  unit[col] = imaginary ? Complex(0, 1) : Complex(1);
  std::pair entries(evaluate_without_noise(a, unit)[row], evaluate_without_noise(b, unit)[row]);
  if (entries.first == entries.second) entries = {evaluate(a, unit)[row], evaluate(b, unit)[row]};
  return fmt::format("they differ in row {}, column {}{}: {} against {}", row, col,
                     imaginary ? " (for the input i)" : "",
                     number_text(entries.first, rivals.output()),
                     number_text(entries.second, rivals.output()));
}

}  // namespace

std::optional<std::string> find_difference(const Formula& a, const Formula& b) {
  require_linear(a);
  require_linear(b);
  const auto adapts = [](const Formula& f) { return f.linearity() == Linearity::RealMatrix; };
  const Domain input = (adapts(a) ? b : a).shape().input;
  const bool meet =
      (adapts(b) || b.shape().input == input) && a.output_for(input) == b.output_for(input);
  if (a.rows() != b.rows() || a.cols() != b.cols() || !meet) {
    return fmt::format("the first {}, and the second {}", sides(a), sides(b));
  }
  const Rivals rivals{a, b, input};
  const std::optional<Place> place = differing_entry(rivals);
  if (!place) return std::nullopt;
  const bool constant = a.shape().constant && b.shape().constant;
  return describe(rivals, *place) +
         (constant ? "" : ", with pseudo-random entries for each run-time diagonal");
}

}  // namespace volute

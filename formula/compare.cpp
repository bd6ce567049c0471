#include "formula/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "formula/accuracy.hpp"
#include "formula/constructors.hpp"
#include "formula/error.hpp"
#include "formula/evaluate.hpp"
#include "formula/number_list.hpp"

namespace volute {
namespace {

/// Constants typed with the digits of a double count as equal to the exact ones.
constexpr Real tolerance = 8 * static_cast<Real>(std::numeric_limits<double>::epsilon());

std::string sides(const Formula& f) {
  const auto word = [](Domain domain) { return domain == Domain::Real ? "real" : "complex"; };
  return fmt::format("maps {} {} values to {} {} ones", f.cols(), word(f.shape().input), f.rows(),
                     word(f.shape().output));
}

Size farthest_apart(const std::vector<Real>& a, const std::vector<Real>& b) {
  Size worst = 0;
  for (Size i = 1; i < count_of(a); ++i) {
    if (std::abs(a[i] - b[i]) > std::abs(a[worst] - b[worst])) worst = i;
  }
  return worst;
}

class Comparison {
 public:
  Comparison(const Formula& a, const Formula& b, Domain input)
      : a_(a), b_(b), input_(input), output_(a.output_for(input)) {
    const ErrorBound bound_a = error_bound(a), bound_b = error_bound(b);
    noise_ = std::numeric_limits<Real>::epsilon() *
             std::min(bound_a.roundings * bound_a.gain + bound_b.roundings * bound_b.gain,
                      std::numeric_limits<Real>::max());
  }

  [[nodiscard]] std::optional<std::string> run() const {
    const Size length = a_.cols() * parts_of(input_);
    for (std::uint64_t seed = 0; seed < (length > 4096 ? 1U : 4U); ++seed) {
      const std::vector<Real> x = random_reals(length, seed);
      if (const std::optional<Size> row = differing_row(x)) return describe(*row);
    }
    return std::nullopt;
  }

 private:
  /// The real output in which the results differ most, if they differ.
  [[nodiscard]] std::optional<Size> differing_row(const std::vector<Real>& x) const {
    const std::vector<Real> ya = evaluate_reals(a_, input_, x), yb = evaluate_reals(b_, input_, x);
    const Real size = std::max(norm(ya), norm(yb));
    if (!std::isfinite(size)) {
      throw BadInput("the entries of the formulas are too large to compare", "scale them down");
    }
    // A result that cancels to nothing is judged by the evaluator's own rounding. That estimate is
    // far too large for a long product, so it is capped.
    const Real noise = std::min(noise_, tolerance) * norm(x);
    if (distance(ya, yb) <= tolerance * size + noise) return std::nullopt;
    return farthest_apart(ya, yb);
  }

  /// The adjoints give that row of both matrices, and so the column in which it differs most.
  [[nodiscard]] std::string describe(Size row) const {
    std::vector<Real> selector(a_.rows() * parts_of(output_));
    selector[row] = 1;
    const Size first = farthest_apart(evaluate_reals(adjoint(a_), output_, selector),
                                      evaluate_reals(adjoint(b_), output_, selector));
    const bool matrices =
        a_.linearity() != Linearity::OverReals && b_.linearity() != Linearity::OverReals;
    const bool imaginary = !matrices && input_ == Domain::Complex && first % 2 == 1;
    std::vector<Complex> unit(a_.cols());
    unit[first / parts_of(input_)] = imaginary ? Complex(0, 1) : Complex(1);
    const auto entry = [&](const Formula& f) {
      return number_text(evaluate_without_noise(f, unit)[row / parts_of(output_)], output_);
    };
    return fmt::format("they differ in row {}, column {}{}: {} against {}", row / parts_of(output_),
                       first / parts_of(input_), imaginary ? " (for the input i)" : "", entry(a_),
                       entry(b_));
  }

  const Formula& a_;
  const Formula& b_;
  Domain input_;
  Domain output_;
  Real noise_;
};

}  // namespace

std::optional<std::string> find_difference(const Formula& a, const Formula& b) {
  const auto adapts = [](const Formula& f) { return f.linearity() == Linearity::RealMatrix; };
  const Domain input = (adapts(a) ? b : a).shape().input;
  const bool meet =
      (adapts(b) || b.shape().input == input) && a.output_for(input) == b.output_for(input);
  if (a.rows() != b.rows() || a.cols() != b.cols() || !meet) {
    return fmt::format("the first {}, and the second {}", sides(a), sides(b));
  }
  std::optional<std::string> difference = Comparison(a, b, input).run();
  if (difference && !(a.shape().constant && b.shape().constant))
    *difference += ", with pseudo-random entries for each run-time diagonal";
  return difference;
}

}  // namespace volute

#include "formula/reference/rounding.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "formula/number/elementary.hpp"
#include "formula/number/reproducible.hpp"
#include "formula/reference/exact_numbers.hpp"
#include "formula/reference/sketch.h"
#include "formula/spl/analysis/filters.hpp"
#include "formula/spl/run_time.hpp"

namespace volute {

/// An algebra for Application.
class RoundedEvaluator::Numbers {
 public:
  using Part = Real;
  using Values = ExactNumbers::Values;

  Numbers(const FloatFormat& format, Filters filters) : format_(format), filters_(filters) {}

  void start_run() { ++run_; }

  static bool is_zero(const Real& part) { return part == 0; }

  Real sum(std::span<const Weighted<Real>> terms) {
    Real total;
    for (const auto& [weight, part] : terms) {
      const Real product = rounded(constant(weight) * part);
      total = total == 0 ? product : rounded(total + product);
    }
    return total;
  }

  std::optional<Values> whole(const Formula& f, const Values& x) {
    if (const auto* node = f.as<spl::Map>())
      return ExactNumbers::mapped(*node, x,
                                  [this](const auto&... each) { return rounded(each...); });
    if (const auto* node = f.as<spl::RunTimeDiagonal>(); node != nullptr && node->through)
      return times_computed(*node, x);
    if (f.is<spl::Dft>()) {
      Values y = exact_.whole(f, x).value();
      // The rounded twiddles are the same in each use, and so is the part of the error that they
      // make.
      const Real gain = 1 + ldexp(fixed_draw(f.rows()), -1 - format_.digits);
      for (Parts<Real>& value : y) value = {value.re * gain, value.im * gain};
      return blurred(y, root_mean_square(y));
    }
    if (const auto* node = f.as<spl::Circulant>();
        node != nullptr && filters_ != Filters::Direct && !needs_direct_sums(node->taps)) {
      Real gain;
      for (const Scalar& tap : node->taps) gain = hypot(gain, abs(tap.value()));
      const Values y = Application(*this).convolve(node->taps, x);
      return blurred(y, root_mean_square(y) + gain * root_mean_square(x));
    }
    if (const auto* node = f.as<spl::Power>(); node != nullptr && is_diagonal(node->operands[0]))
      return repeated(node->operands[0], node->exponent, x);
    if (!has_definition(f) && !is_long_filter(f)) return std::nullopt;
    return Application(*this)(definition_of(f), x);
  }

  Real rounded(const Real& x) {
    constexpr int room = 6;
    if (exponent_of(x) > format_.max_exponent - room)
      return std::numeric_limits<double>::infinity();
    return x == 0 ? x : x + ldexp(draw(), last_place(x) - 1);
  }

 private:
  /// A value within a Map. A complex operation makes errors of the size of its whole result.
  Complex rounded(const Pointwise& node, std::span<const Complex> operands, const Complex& value) {
    using enum Pointwise::Kind;
    if (node.constant) return {constant(value.real()), constant(value.imag())};
    if (!is_finite(value) || node.kind == Negate || node.kind == Conj || node.kind == Re ||
        node.kind == Im || node.kind == Min || node.kind == Max)
      return value;
    Real size = node.kind == Add || node.kind == Subtract ? 0 : abs(value);
    if (node.kind == Power && size > 0)
      size *= node.whole_exponent() ? abs(operands[1]) : 1 + abs(operands[1] * log(operands[0]));
    // On the negative axis, the sign of a rounding error decides the sign of the angle.
    const Complex& z = operands[0];
    const bool flips =
        run_ % 2 == 0 && z.imag() != 0 && abs(z.imag()) < ldexp(-z.real(), 10 - format_.digits);
    if (flips && node.kind == Arg) return -value;
    const Complex y = flips && (node.kind == Log || node.kind == Log2 || node.kind == Log10 ||
                                node.kind == Sqrt || (node.kind == Power && !node.whole_exponent()))
                          ? conj(value)
                          : value;
    const auto part = [&](const Real& x) {
      return rounded(x + ldexp(size * draw(), -format_.digits));
    };
    return {part(y.real()), node.domain == Domain::Real ? 0 : part(y.imag())};
  }

  /// The entries of Diag(A * b) have the errors of A.
  Values times_computed(const spl::RunTimeDiagonal& node, Values x) {
    Values entries;
    for (const Complex& each : stand_ins(node.entries))
      entries.push_back({each.real(), each.imag()});
    entries = Application(*this)(node.through.value(), std::move(entries));
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Real re = entries[i].re, im = node.conjugated ? -entries[i].im : entries[i].im;
      x[i] = {rounded(rounded(re * x[i].re) - rounded(im * x[i].im)),
              rounded(rounded(re * x[i].im) + rounded(im * x[i].re))};
    }
    return x;
  }

  /// Whether it is a power of a circulant that code computes through a DFT.
  [[nodiscard]] bool is_long_filter(const Formula& f) const {
    const auto* node = f.as<spl::Power>();
    const auto* base = node != nullptr ? node->operands[0].as<spl::Circulant>() : nullptr;
    return filters_ == Filters::ThroughDft && base != nullptr &&
           node->exponent * (ScalarList(base->taps).nonzeros() - 1) >= most_direct_taps;
  }

  static Real root_mean_square(const Values& x) {
    Real squares;
    for (const auto& [re, im] : x) squares += re * re + im * im;
    return sqrt(squares / (2 * count_of(x)));
  }

  /// Uniform in [-1, 1).
  Real draw() { return volute_sketch_input(++draws_); }
  /// The same, but fixed by its key for all of a run.
  [[nodiscard]] Real fixed_draw(std::uint64_t key) const {
    return volute_sketch_input(volute_sketch_scrambled(key) + run_);
  }

  /// The exponent of a unit in the last place, also among the subnormal numbers.
  [[nodiscard]] int last_place(const Real& x) const {
    return std::max(exponent_of(x), 3 - format_.max_exponent) - format_.digits;
  }

  [[nodiscard]] Real constant(const Real& x) const {
    const auto units = static_cast<double>(ldexp(x, -last_place(x)));
    if (units != 0 && ldexp(Real(std::round(units)), last_place(x)) == x) return x;
    const Real error = fixed_draw(std::bit_cast<std::uint64_t>(std::abs(units)));
    return x + sign_of(x) * ldexp(error, last_place(x) - 1);
  }

  /// The rounding of a diagonal's entry adds up in full, and those of the products at random.
  Values repeated(const Formula& diagonal, Size times, Values x) {
    for (Size i = 0; i < count_of(x); ++i) {
      const Complex entry = diagonal_entry(diagonal, i);
      const Complex y = raised(Complex(constant(entry.real()), constant(entry.imag())), times) *
                        Complex(x[i].re, x[i].im);
      const auto part = [&](const Real& exact) {
        const Real size = entry.imag() == 0 ? abs(exact) : abs(y);
        return rounded(exact + ldexp(size * std::sqrt(times) * draw(), -format_.digits));
      };
      x[i] = {part(y.real()), part(y.imag())};
    }
    return x;
  }

  /// With the error of an FFT on values of this size, which is the same for large and small ones.
  Values blurred(Values y, const Real& size) {
    const Real error = ldexp(size * std::sqrt(1 + reproducible::log2(y.size())), -format_.digits);
    for (auto& [re, im] : y) {
      re = rounded(re + error * draw());
      im = rounded(im + error * draw());
    }
    return y;
  }

  FloatFormat format_;
  Filters filters_;
  ExactNumbers exact_;
  std::uint64_t run_ = 0;
  std::uint64_t draws_ = 0;
};

RoundedEvaluator::RoundedEvaluator(Formula formula, Domain input, const FloatFormat& format,
                                   Filters filters)
    : formula_(std::move(formula)),
      input_(input),
      numbers_(std::make_shared<Numbers>(format, filters)) {}

std::vector<Real> RoundedEvaluator::operator()(const std::vector<Real>& x) {
  numbers_->start_run();
  std::vector<Real> y = apply_to_reals(*numbers_, formula_, input_, x);
  for (Real& value : y) value = numbers_->rounded(value);
  return y;
}

}  // namespace volute

// The meaning of a formula, as its action on a vector, over any kind of number.
//
// Over Real this is the reference evaluator; over the nodes of a DAG it unrolls a
// codelet. An algebra gives:
//
//   Part                           a real quantity, whose default value is zero
//   Part sum(span<Term>)           the sum of weight · part over the terms
//   bool is_zero(Part)
//   optional<Values> whole(f, x)   the action of a formula that it does not want taken apart, as
//                                  a named transform and a Map cannot be
//   Value product(Complex, Value)  optionally, for a constant that is neither real nor imaginary
//
// Real data is complex data whose imaginary parts are zero.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "formula/spl/analysis/entries.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"

namespace volute {

template <class Part>
struct Parts {
  Part re{};
  Part im{};
};

template <class Part>
struct Weighted {
  Real weight;
  Part part;
};

template <class Algebra>
class Application {
 public:
  using Part = typename Algebra::Part;
  using Value = Parts<Part>;
  using Values = std::vector<Value>;

  explicit Application(Algebra& algebra) : algebra_(algebra) {}

  Values operator()(const Formula& f, Values x) {
    if (is_gather(f)) return gather(f, x);
    if (std::optional<Values> y = algebra_.whole(f, x)) return std::move(*y);
    if (is_diagonal(f)) return scale(std::move(x), [&](Size i) { return diagonal_entry(f, i); });
    const Size cols = f.cols();
    return f.match(
        [&](const spl::Butterfly&) {
          return dense(2, x, [](Size i, Size j) { return Complex(i * j == 1 ? -1 : 1); });
        },
        [&](const spl::Ones&) {
          return Values(f.rows(), dense(1, x, [](Size, Size) { return Complex(1); })[0]);
        },
        [&](const spl::Matrix& node) {
          return dense(f.rows(), x,
                       [&](Size i, Size j) { return node.entries[i * cols + j].value(); });
        },
        [&](const spl::Circulant& node) { return convolve(node.taps, x); },
        [&](const spl::Pack&) { return packed(x, &Value::re, Domain::Complex); },
        [&](const spl::Unpack&) { return unpacked(x, Values(cols), Domain::Complex); },
        [&](const spl::Conjugate&) {
          for (Value& value : x) value = conjugated(value);
          return std::move(x);
        },
        [&](const spl::RealPart&) {
          for (Value& value : x) value.im = {};
          return std::move(x);
        },
        [&](const spl::Fold& node) { return folded(node, f.rows(), x); },
        [&](const spl::Product& node) {
          for (auto factor = node.operands.rbegin(); factor != node.operands.rend(); ++factor) {
            x = (*this)(*factor, std::move(x));
          }
          return std::move(x);
        },
        [&](const spl::Tensor& node) {
          for (const Axis& axis : axes_of(node)) x = along(axis, x);
          return std::move(x);
        },
        [&](const spl::DirectSum& node) { return side_by_side(node.operands, x); },
        [&](const spl::Stack&) { return (*this)(as_direct_sum(f), std::move(x)); },
        [&](const spl::Power& node) {
          if (const Formula& base = node.operands[0]; is_diagonal(base))
            return scale(std::move(x),
                         [&](Size i) { return raised(diagonal_entry(base, i), node.exponent); });
          for (Size i = 0; i < node.exponent; ++i) x = (*this)(node.operands[0], std::move(x));
          return std::move(x);
        },
        [&](const spl::Scaled& node) {
          return scale((*this)(node.operands[0], std::move(x)),
                       [&](Size) { return node.factor.value(); });
        },
        [&](const spl::Interleaved& node) { return on_pairs(node.operands[0], x); },
        [&](const spl::Tagged& node) { return (*this)(node.operands[0], std::move(x)); },
        [&](const auto&) -> Values { throw std::logic_error("cannot take apart " + brief(f)); });
  }

  Values convolve(const std::vector<Scalar>& taps, const Values& x) {
    const Size n = count_of(x);
    Values y(n);
    for (Size i = 0; i < n; ++i) {
      for (Size j = 0; j < count_of(taps); ++j) accumulate(taps[j].value(), x[modulo(i - j, n)]);
      y[i] = total();
    }
    return y;
  }

 private:
  /// Adds weight · x to the value that the next call of total() gives.
  void accumulate(const Complex& weight, const Value& x) {
    if constexpr (requires { algebra_.product(weight, x); }) {
      if (weight.real() != 0 && weight.imag() != 0)
        return accumulate(1, algebra_.product(weight, x));
    }
    if (weight.real() != 0) {
      re_.push_back({weight.real(), x.re});
      im_.push_back({weight.real(), x.im});
    }
    if (weight.imag() != 0) {
      re_.push_back({-weight.imag(), x.im});
      im_.push_back({weight.imag(), x.re});
    }
  }

  Value total() {
    const Value value{algebra_.sum(re_), algebra_.sum(im_)};
    re_.clear();
    im_.clear();
    return value;
  }

  Value conjugated(const Value& x) {
    const Weighted<Part> negated{-1, x.im};
    return {x.re, algebra_.sum(std::span(&negated, 1))};
  }

  Values folded(const spl::Fold& fold, Size rows, const Values& x) {
    Values y(rows);
    for (Size bin = 0; bin < (fold.transposed ? count_of(x) : rows); ++bin) {
      const auto [column, conjugate] = fold_source(fold, bin);
      const Value& value = x[fold.transposed ? bin : column];
      y[fold.transposed ? column : bin] = conjugate ? conjugated(value) : value;
    }
    return y;
  }

  static Values gather(const Formula& f, const Values& x) {
    Values y;
    y.reserve(f.rows());
    for (const std::optional<Size>& source : gather_sources(f)) {
      y.push_back(source ? x[*source] : Value{});
    }
    return y;
  }

  template <class Entry>
  Values scale(Values x, Entry entry) {
    for (Size i = 0; i < count_of(x); ++i) {
      accumulate(entry(i), x[i]);
      x[i] = total();
    }
    return x;
  }

  template <class Entry>
  Values dense(Size rows, const Values& x, Entry entry) {
    Values y(rows);
    for (Size i = 0; i < rows; ++i) {
      for (Size j = 0; j < count_of(x); ++j) accumulate(entry(i, j), x[j]);
      y[i] = total();
    }
    return y;
  }

  /// One part of each value, as real or as interleaved complex data.
  static Values packed(const Values& x, Part Value::*part, Domain domain) {
    if (domain == Domain::Real) {
      Values y;
      for (const Value& value : x) y.push_back({value.*part, {}});
      return y;
    }
    Values y(x.size() / 2);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = {x[2 * i].*part, x[2 * i + 1].*part};
    return y;
  }

  /// The inverse of packing the real parts into `re` and the imaginary ones into `im`.
  static Values unpacked(const Values& re, const Values& im, Domain domain) {
    Values y;
    for (std::size_t i = 0; i < re.size(); ++i) {
      y.push_back({re[i].re, im[i].re});
      if (domain == Domain::Complex) y.push_back({re[i].im, im[i].im});
    }
    return y;
  }

  /// RC(f) is a real matrix, so it acts on real and imaginary parts apart.
  Values on_pairs(const Formula& f, const Values& x) {
    const Domain input = f.input_for(Domain::Complex);
    const bool real =
        std::ranges::all_of(x, [&](const Value& value) { return algebra_.is_zero(value.im); });
    const Values re = (*this)(f, packed(x, &Value::re, input));
    return unpacked(re, real ? Values(re.size()) : (*this)(f, packed(x, &Value::im, input)),
                    f.output_for(input));
  }

  Values along(const Axis& axis, const Values& x) {
    const Size rows = axis.operand.rows(), cols = axis.operand.cols();
    Values y(axis.left * rows * axis.right);
    for (Size l = 0; l < axis.left; ++l) {
      for (Size r = 0; r < axis.right; ++r) {
        Values fibre(cols);
        for (Size j = 0; j < cols; ++j) fibre[j] = x[(l * cols + j) * axis.right + r];
        fibre = (*this)(axis.operand, std::move(fibre));
        for (Size i = 0; i < rows; ++i) y[(l * rows + i) * axis.right + r] = fibre[i];
      }
    }
    return y;
  }

  Values side_by_side(const std::vector<Formula>& summands, const Values& x) {
    Values y;
    auto next = x.begin();
    for (const Formula& summand : summands) {
      const Values part = (*this)(summand, Values(next, next + summand.cols()));
      y.insert(y.end(), part.begin(), part.end());
      next += summand.cols();
    }
    return y;
  }

  Algebra& algebra_;
  std::vector<Weighted<Part>> re_;
  std::vector<Weighted<Part>> im_;
};

/// formula · x on reals, where a complex value is an interleaved pair.
template <class Algebra, class Part = typename Algebra::Part>
std::vector<Part> apply_to_reals(Algebra& algebra, const Formula& formula, Domain input,
                                 const std::vector<Part>& x) {
  std::vector<Parts<Part>> values;
  values.reserve(formula.cols());
  for (Size i = 0; i < count_of(x); i += parts_of(input))
    values.push_back({x[i], input == Domain::Complex ? x[i + 1] : Part{}});
  const Domain output = formula.output_for(input);
  values = Application(algebra)(formula, std::move(values));
  std::vector<Part> y;
  y.reserve(values.size() * parts_of(output));
  for (const auto& [re, im] : values) {
    y.push_back(re);
    if (output == Domain::Complex) y.push_back(im);
  }
  return y;
}

}  // namespace volute

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "formula/error.hpp"
#include "formula/spl/constructors.hpp"
#include "formula/text/print.hpp"

namespace volute {
namespace {

constexpr const char* kinds_hint =
    "Pack(n) makes n complex values of 2n reals, and Unpack(n) goes back";

bool adapts(const Shape& shape) { return shape.linearity == Linearity::RealMatrix; }

/// The kinds of an operator whose operands work side by side, with sizes yet to be set.
Shape side_by_side(const Shape& a, const Shape& b) {
  Shape shape = adapts(a) ? b : a;
  shape.linearity = std::max(a.linearity, b.linearity);
  shape.repeats = std::max(a.repeats, b.repeats);
  shape.constant = a.constant && b.constant;
  shape.has_map = a.has_map || b.has_map;
  return shape;
}

Shape with_sizes(Shape shape, Size rows, Size cols) {
  check_size(rows, max_distributed_values);
  check_size(cols, max_distributed_values);
  shape.rows = rows;
  shape.cols = cols;
  return shape;
}

template <class Operator, class Combine>
Formula associative(const std::vector<Formula>& operands, Combine combine) {
  ensure(!operands.empty(), "an operator has operands");
  if (operands.size() == 1) return operands.front();
  Operator node;
  Shape shape = operands.front().shape();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Formula& operand = operands[i];
    if (i > 0) shape = combine(shape, operand.shape(), operands[i - 1], operand);
    if (const auto* nested = operand.as<Operator>()) {
      node.operands.insert(node.operands.end(), nested->operands.begin(), nested->operands.end());
    } else {
      node.operands.push_back(operand);
    }
  }
  return {std::move(node), shape};
}

const std::vector<Formula> no_operands;

}  // namespace

const std::vector<Formula>& Formula::operands() const {
  return match([](const auto& node) -> const std::vector<Formula>& {
    if constexpr (std::is_base_of_v<spl::Operator, std::decay_t<decltype(node)>>) {
      return node.operands;
    } else {
      return no_operands;
    }
  });
}

Shape product_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name) {
  if (a.cols != b.rows) {
    throw BadInput(fmt::format("cannot multiply: {} takes {} values, but {} gives {}",
                               brief(a_name), a.cols, brief(b_name), b.rows),
                   "factors apply from right to left, and their sizes must meet");
  }
  if (!adapts(a) && !adapts(b) && a.input != b.output) {
    throw BadInput(fmt::format("cannot multiply: {} takes {} values, but {} gives {} ones",
                               brief(a_name), name_of(a.input), brief(b_name), name_of(b.output)),
                   b.has_map && b.output == Domain::Real
                       ? "use a transform of reals, such as RDFT, or add 0i to the Map's expression"
                       : kinds_hint);
  }
  Shape shape = side_by_side(a, b);
  if (!adapts(b)) shape.input = b.input;
  return with_sizes(shape, a.rows, b.cols);
}

Shape tensor_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name) {
  const Shape shape = side_by_side(a, b);
  if (shape.linearity == Linearity::OverReals && !shape.has_map && !adapts(a) && !adapts(b)) {
    throw BadInput(fmt::format("cannot tensor {} with {}", brief(a_name), brief(b_name)),
                   "a map that changes the kind of its data or conjugates it is linear over the "
                   "reals only, and can be tensored with real matrices alone");
  }
  return with_sizes(shape, checked_product(a.rows, b.rows), checked_product(a.cols, b.cols));
}

bool kinds_meet(const Shape& a, const Shape& b) {
  const Shape shape = side_by_side(a, b);
  return adapts(a) || adapts(b) ? shape.input == shape.output
                                : a.input == b.input && a.output == b.output;
}

void require_linear(const Formula& formula, std::string_view lacked) {
  if (!formula.shape().has_map) return;
  throw BadInput(fmt::format("{} has no {}: a Map is not linear", brief(formula), lacked),
                 "take the factors on either side of the Map by themselves");
}

Shape sum_shape(const Shape& a, const Shape& b, const Formula& a_name, const Formula& b_name) {
  const Shape shape = side_by_side(a, b);
  if (!kinds_meet(a, b)) {
    throw BadInput(
        fmt::format("cannot form a direct sum: {} maps {} to {} values, but {} maps {} to {}",
                    brief(a_name), name_of(a.input), name_of(a.output), brief(b_name),
                    name_of(b.input), name_of(b.output)),
        kinds_hint);
  }
  return with_sizes(shape, a.rows + b.rows, a.cols + b.cols);
}

Formula product(const std::vector<Formula>& factors) {
  return associative<spl::Product>(factors, product_shape);
}

Formula tensor(const std::vector<Formula>& operands) {
  Formula whole = associative<spl::Tensor>(operands, tensor_shape);
  const auto acts = [](const Formula& each) { return !each.is<spl::Identity>(); };
  if (whole.shape().has_map && whole.is<spl::Tensor>() &&
      std::ranges::count_if(whole.operands(), acts) > 1) {
    throw BadInput(
        fmt::format("{} has no meaning: a Map can be tensored with identities alone", brief(whole)),
        "say which applies first, as in (A (x) I(n)) * (I(k) (x) B)");
  }
  return whole;
}

Formula direct_sum(const std::vector<Formula>& summands) {
  return associative<spl::DirectSum>(summands, sum_shape);
}

Formula power(const Formula& base, Size exponent) {
  Shape shape = base.shape();
  if (exponent < 0 || exponent > max_exponent / shape.repeats) {
    throw BadInput(fmt::format("cannot raise {} to the power {}", brief(base), exponent),
                   "a matrix power is from 0 to 2^16, where nested exponents multiply");
  }
  if (exponent == 1) return base;
  if (shape.rows != shape.cols || shape.input != shape.output) {
    throw BadInput(
        fmt::format("{} has no powers: it takes {} {} values, and gives {} {} ones", brief(base),
                    shape.cols, name_of(shape.input), shape.rows, name_of(shape.output)),
        "only a square matrix with one kind of data on both sides has powers");
  }
  shape.repeats *= std::max<Size>(exponent, 1);
  return {spl::Power{{{base}}, exponent}, shape};
}

Formula scaled(const Scalar& factor, const Formula& formula) {
  Shape shape = formula.shape();
  if (factor.is_complex() && adapts(shape)) {
    shape.linearity = Linearity::ComplexMatrix;
    shape.input = shape.output = Domain::Complex;
  }
  if (factor.is_complex() && shape.output == Domain::Real) {
    throw BadInput(fmt::format("cannot multiply: {:.60} is complex, but {} gives real values",
                               factor.text(), brief(formula)),
                   kinds_hint);
  }
  return {spl::Scaled{{{formula}}, factor}, shape};
}

Formula interleaved(const Formula& formula) {
  require_linear(formula, "real matrix");
  const Shape& inner = formula.shape();
  const auto reals = [&](Domain side) { return adapts(inner) ? 2 : parts_of(side); };
  return {spl::Interleaved{{{formula}}},
          with_sizes({.repeats = inner.repeats, .constant = inner.constant},
                     inner.rows * reals(inner.output), inner.cols * reals(inner.input))};
}

Formula tagged(const Formula& formula, Schedule schedule, std::string origin) {
  if (schedule.empty()) return formula;
  return {spl::Tagged{{{formula}}, schedule, std::move(origin)}, formula.shape()};
}

Formula untagged(const Formula& formula) {
  std::vector<Formula> operands = formula.operands();
  for (Formula& operand : operands) operand = untagged(operand);
  return formula.is<spl::Tagged>() ? operands.front() : with_operands(formula, operands);
}

Formula with_operands(const Formula& formula, const std::vector<Formula>& operands) {
  return formula.match(
      [&](const spl::Product&) { return product(operands); },
      [&](const spl::Tensor&) { return tensor(operands); },
      [&](const spl::DirectSum&) { return direct_sum(operands); },
      [&](const spl::Stack& node) { return stacked(node.kind, operands); },
      [&](const spl::Power& node) { return power(operands[0], node.exponent); },
      [&](const spl::Scaled& node) { return scaled(node.factor, operands[0]); },
      [&](const spl::Interleaved&) {
        // A map from reals to reals may have become a real matrix, which has no pairs to act on.
        const Shape& inner = formula.operands()[0].shape();
        const bool on_reals =
            inner.linearity == Linearity::OverReals && inner.input == Domain::Real;
        return on_reals && adapts(operands[0].shape()) ? operands[0] : interleaved(operands[0]);
      },
      [&](const spl::Adjoint&) { return adjoint(operands[0]); },
      [&](const spl::Tagged& node) { return tagged(operands[0], node.schedule, node.origin); },
      [&](const auto&) { return formula; });
}

}  // namespace volute

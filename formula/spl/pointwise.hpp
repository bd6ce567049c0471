// The expression of a Map: what it makes of one value from each part of its input.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/number/scalar.hpp"
#include "formula/spl/domain.hpp"

namespace volute {

struct Pointwise {
  enum class Kind {
    Constant,
    Argument,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    // Functions, in the order of pointwise_functions().
    Abs,
    Abs2,
    Arg,
    Conj,
    Re,
    Im,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
    Cos,
    Sin,
    Min,
    Max,
  };

  Kind kind;
  /// That of its value, which follows from its spelling.
  Domain domain;
  std::vector<Pointwise> operands{};
  std::optional<Scalar> constant{};
  /// The number of an argument.
  Size argument = 0;

  /// Its nodes.
  [[nodiscard]] Size size() const;
  /// For a power that is computed by multiplying: its exponent.
  [[nodiscard]] std::optional<Size> whole_exponent() const;
};

/// A codelet has a copy of the expression for each of its values, which these keep short.
constexpr Size max_pointwise_size = 256;
constexpr Size max_map_arguments = 16;

struct PointwiseFunction {
  Pointwise::Kind kind;
  std::string_view name;
  Size arguments = 1;
};
std::span<const PointwiseFunction> pointwise_functions();

Pointwise pointwise_constant(const Scalar& value);
Pointwise pointwise_argument(Size number, Domain domain);
/// Throws BadInput for operands that the operation does not take, and past the limit.
Pointwise pointwise_operation(Pointwise::Kind kind, std::vector<Pointwise> operands);

/// With these names for the arguments.
std::string to_string(const Pointwise& expression, std::span<const std::string> names);

/// Gets a node, the values of its operands and its exact value, and gives the value to go on with.
using PointwiseRounding =
    std::function<Complex(const Pointwise&, std::span<const Complex>, const Complex&)>;

/// Where a real function has no real value, such as log(-1), the value is NaN.
Complex evaluate(const Pointwise& expression, std::span<const Complex> arguments,
                 const PointwiseRounding& rounding = {});

}  // namespace volute

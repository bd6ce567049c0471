#include "driver/fixed_point.hpp"

#include <fmt/format.h>

#include "formula/error.hpp"
#include "formula/number/decimal.hpp"
#include "formula/reference/gain.hpp"
#include "formula/spl/run_time.hpp"
#include "formula/text/print.hpp"
#include "rewrite/fixed/lower_fixed.hpp"

namespace volute {
namespace {

/// Bounds on the way to such a gain still fit a double when they are squared.
constexpr int largest_shift = 200;

Real largest_constant(const Formula& formula) {
  Real largest;
  const auto note = [&](const auto& scalars) {
    for (Size i = 0; i < count_of(scalars); ++i)
      largest = std::max(largest, abs(scalars[i].value()));
  };
  formula.match([&](const spl::Diagonal& node) { note(node.entries); },
                [&](const spl::Matrix& node) { note(node.entries); },
                [&](const spl::Circulant& node) { note(node.taps); },
                [&](const spl::Fir& node) { note(node.taps); },
                [&](const spl::Scaled& node) { largest = abs(node.factor.value()); },
                [](const auto&) {});
  for (const Formula& operand : formula.operands())
    largest = std::max(largest, largest_constant(operand));
  return largest;
}

void check_formula(const Formula& formula, Precision precision) {
  const auto refuse = [&](bool holds, const std::string& reason, const std::string& remedy) {
    if (holds)
      throw BadInput(
          fmt::format("{} has no form in {}: {}", brief(formula), name_of(precision), reason),
          remedy + ", or use --precision f32");
  };
  const Shape& shape = formula.shape();
  refuse(shape.has_map, "a Map is not linear, so no shift suits all of its results",
         "apply the Map in your own code");
  refuse(!shape.constant, "the entries of a diagonal are not known, and so neither is their range",
         "list them, as in Diag([...]) or Diag(@FILE)");
  refuse(std::max(shape.rows, shape.cols) > max_fixed_point_values,
         fmt::format("a side has more than {} values", max_fixed_point_values),
         "use a smaller size");
  refuse(shape.repeats > max_fixed_point_repeats,
         fmt::format("it has a power above {}", max_fixed_point_repeats), "use a lower power");
  const int bits = fraction_bits_of(precision);
  const Real largest = largest_constant(formula);
  refuse(largest >= ldexp(Real(1), bits),
         fmt::format("a constant of magnitude {} is out of range, which ends below 2^{}",
                     to_string(largest, 3), bits),
         "scale the formula down");
}

void check_options(const Options& options) {
  const std::string_view name = name_of(options.precision);
  if (options.target != Backend::Cpu)
    throw BadInput(fmt::format("--target {} has no {}", name_of(options.target), name),
                   "use --precision f32 or f64, or --target cpu");
  for (const auto& [type, flag] : {std::pair(options.layout.in_type, "--in-type"),
                                   std::pair(options.layout.out_type, "--out-type")}) {
    if (type.value_or(stored_type_of(options.precision)) != stored_type_of(options.precision))
      throw BadInput(fmt::format("in {}, the arrays hold {}s, so {} cannot be {}", name,
                                 c_name_of(options.precision), flag, name_of(*type)),
                     "leave it out, or use --precision f32");
  }
}

}  // namespace

void check_fixed_point(const Formula& formula, const Options& options) {
  if (is_fixed_point(options.precision)) {
    check_options(options);
    check_formula(formula, options.precision);
  } else if (options.shift) {
    throw BadInput(fmt::format("--shift has no meaning in {}", name_of(options.precision)),
                   "leave it out, or use --precision q15 or q31");
  }
}

std::optional<Shift> shift_for(const Specification& specification, const Options& options) {
  check_fixed_point(specification.formula, options);
  if (!is_fixed_point(options.precision)) return std::nullopt;
  Shift shift{.gain = largest_gain(specification)};
  const int bits = fraction_bits_of(options.precision);
  const bool vanishes = shift.gain > 0 && shift.gain < std::ldexp(1.0, -bits);
  if (vanishes || !(shift.gain <= std::ldexp(1.0, largest_shift)))
    throw BadInput(fmt::format("the constants of {} are out of range for {}: {}",
                               brief(specification.formula), name_of(options.precision),
                               vanishes ? "all of its results are below the last bit"
                                        : fmt::format("it needs a shift above {}", largest_shift)),
                   fmt::format("scale the formula {}", vanishes ? "up" : "down"));
  shift.bits = options.shift.value_or(shift.safe_bits());
  if (shift.bits < 0 || shift.bits >= shift.safe_bits() + bits || shift.missing_bits() >= bits)
    throw BadInput(
        fmt::format("--shift cannot be {} for {}", shift.bits, brief(specification.formula)),
        fmt::format("give one from {} to {}; the default is {}",
                    std::max(0, shift.safe_bits() - bits + 1), shift.safe_bits() + bits - 1,
                    shift.safe_bits()));
  return shift;
}

}  // namespace volute

// What instructions make of one lane, for the interpreter.
#pragma once

#include <functional>

#include "codegen/simd/code.hpp"

namespace volute::ir {

/// Gives a lane of an operand.
using LaneReader = std::function<double(int operand, Size lane)>;

/// For an instruction that neither reaches memory nor only moves lanes. A mask is 1 or 0.
double arithmetic_result(const Instruction& instruction, Precision precision, Size lane,
                         const LaneReader& operand);

/// A real as a type holds it; Void and fixed point leave it as it is.
double element_for(double real, ScalarType type);

/// Operator::Widen and Operator::Narrow.
double widened(double element, ScalarType type);
double narrowed(double real, ScalarType type);

}  // namespace volute::ir

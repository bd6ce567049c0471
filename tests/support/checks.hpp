// Checks that tests of several layers share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/generate.hpp"
#include "formula/spl/formula.hpp"
#include "runtime/toolchain/process.hpp"
#include "runtime/verify/judge.hpp"

namespace volute::test {

/// The size against which to measure the error of the result y for the input x.
Real reach_of(const Formula& formula, const std::vector<Real>& x, const std::vector<Real>& y);

/// Whether `computed` is formula · x, to more digits than a double has.
bool is_result_of(const Formula& formula, const std::vector<Real>& x,
                  const std::vector<Real>& computed);

/// A seeded input for the formula, as interleaved reals.
std::vector<Real> input_for(const Formula& formula);

Options options_for(const Target& target);

/// Generates under a name that no other call gives, so that the results can be compiled together.
Generated generate_another(const Formula& formula, Options options);

/// What makes the code again, for the message of a failure.
std::string describe(const Generated& generated);

/// Checks that named transforms of 64 points or more do nine tenths of their operations in vectors.
void check_vectorised(const std::vector<Generated>& all);

/// Checks a call of the code against its bound. FFTW judges what it offers.
void check_call(const Generated& generated, const Call& call);

/// Checks each as machine code for this processor, if Volute can make that.
void check_machine_code(const std::vector<Generated>& all);

/// The same, and also as compiled C.
void check_compiled(const std::vector<Generated>& all);

/// The message of the BadInput that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

/// Requires that the program can be started.
ProcessResult run(const std::vector<std::string>& command);

bool contains(const std::string& text, const std::string& part);

}  // namespace volute::test

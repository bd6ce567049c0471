// The machine code for one problem.
#pragma once

#include "driver/generate.hpp"
#include "fftw/interface/problem.h"
#include "runtime/toolchain/callable.hpp"
#include "search/wisdom/wisdom.hpp"

namespace volute::fftw {

struct Kernel {
  Callable callable;
  /// The command that makes the same function as C.
  std::string command;
  /// Without its name and its owner.
  volute_code code;
  /// About the memory that it holds.
  Size bytes;
  /// What it was planned with, and the state of the wisdom at that time.
  Effort effort;
  Size wisdom_revision = 0;
};

struct PlannedKernel {
  Kernel kernel;
  WisdomEntry wisdom;
};

Options options_for(const Specification& specification, Precision precision, Size threads);

/// Frees what planning keeps from one request to the next.
void forget_memos();

/// Replays the wisdom if there is some, and otherwise searches for as long as the effort allows.
/// Throws BadInput for wisdom that does not fit.
PlannedKernel plan_kernel(const Formula& formula, Options options, const Effort& effort,
                          const std::optional<WisdomEntry>& wisdom);

}  // namespace volute::fftw

// What the commands that generate code have in common.
#pragma once

#include <string>

#include "cli/report.hpp"
#include "driver/check.hpp"
#include "driver/generate.hpp"

namespace volute::cli {

Generated generate_with_progress(const Formula& formula, const Options& options);

/// The part of the operations that is in vector instructions.
double vector_share(const OperationCount& ops);

Json describe(const Generated& generated);
Json describe(const Generated& generated, const Verification& verification);
std::string verdict_text(const Verification& verification);
std::string title(const Generated& generated);

}  // namespace volute::cli

// A block as data for a small interpreter. A compiler that does not optimise gives every value and
// every argument of an intrinsic its own place on the stack, up to megabytes for one codelet. The
// interpreter runs the same instructions, and needs room only for the values that are live.
#pragma once

#include <functional>
#include <string>

#include "codegen/c/writer.hpp"
#include "codegen/ir/statement.hpp"

namespace volute {

/// Whether an unoptimised build has to run the codelet from its listing.
bool needs_listing(const ir::RunCodelet& codelet);

/// Writes the listing, and the statements that run it.
void emit_listing(const ir::RunCodelet& codelet,
                  const std::function<std::string(const ir::Expr&)>& text_of, CWriter& writer);

/// The C function `volute_run_f32` or `volute_run_f64`.
std::string listing_interpreter(Precision precision);

/// The same for the listings that have a Map or a stored type. It calls that one.
std::string chain_interpreter(Precision precision);

}  // namespace volute

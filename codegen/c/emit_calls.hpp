#pragma once

#include <string>
#include <vector>

#include "codegen/c/definitions.hpp"
#include "codegen/c/emit_routine.hpp"
#include "codegen/c/writer.hpp"
#include "codegen/simd/code.hpp"

namespace volute {

/// Writes a static function for each different routine, the tables, and then the function `head`
/// that makes the transform of them. That takes the parameter list and `void *work`.
void emit_transform(const Code& code, const std::string& prefix, const std::string& head,
                    Builds builds, Definitions& definitions, CWriter& writer);

/// Writes the transforms that filling the code's tables needs.
void emit_spectra(const Code& code, const std::string& prefix, Definitions& definitions,
                  CWriter& writer);

/// The lines that include the code's intrinsics, and an empty one; or nothing.
std::string target_preamble(const Code& code);

/// What a function needs before it to use the code's instructions, as a whole line or nothing.
/// A build may define that macro as empty, to run the code on an emulation of the intrinsics.
std::string target_attribute(const Code& code);

}  // namespace volute

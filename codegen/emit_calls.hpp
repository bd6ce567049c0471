#pragma once

#include <string>
#include <vector>

#include "codegen/c_writer.hpp"
#include "codegen/code.hpp"
#include "codegen/definitions.hpp"

namespace volute {

/// Writes a static function for each different routine, the tables, and then the function `head`
/// that makes the transform of them. That takes the parameter list and `void *work`.
void emit_transform(const Code& code, const std::string& prefix, const std::string& head,
                    Definitions& definitions, CWriter& writer);

/// Writes the transforms that filling the code's tables needs.
void emit_spectra(const Code& code, const std::string& prefix, Definitions& definitions,
                  CWriter& writer);

/// The macro through which functions ask for their instruction set. A build may define it as empty,
/// to run the code on an emulation of the intrinsics.
constexpr std::string_view target_macro = R"(#ifndef VOLUTE_TARGET
#define VOLUTE_TARGET(features) __attribute__((target(features)))
#endif
)";

/// Defines the statement that starts each function with loops.
constexpr std::string_view effects_macro =
    R"(/* GCC may rewrite the addresses in a loop to count from NULL. It then takes the function for one
 * without effects, and drops its calls, unless the function starts with this. */
#ifndef VOLUTE_HAS_EFFECTS
#ifdef __GNUC__
#define VOLUTE_HAS_EFFECTS() __asm__ __volatile__("" ::: "memory")
#else
#define VOLUTE_HAS_EFFECTS() (void)0
#endif
#endif
)";

/// The lines that a file needs before the code's first function, apart from effects_macro.
std::string target_preamble(const Code& code);

/// What a function needs before it to use the code's instructions, as a whole line or nothing.
std::string target_attribute(const Code& code);

}  // namespace volute

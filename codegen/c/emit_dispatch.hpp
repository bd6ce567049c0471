// The choice among a function's variants: by the preprocessor for the architecture, and at run time
// for the processor and the operating system.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/c/writer.hpp"
#include "codegen/ir/function.hpp"

namespace volute {

/// For the preprocessor: where a build may need the variant. Empty for everywhere.
std::string condition_for(const Function& function, const Variant& variant);

/// Writes what emit_choice() relies on.
void emit_detection(const Function& function, CWriter& writer);

/// Writes statements that run `statement` for the best variant that the machine has.
void emit_choice(const Function& function,
                 const std::function<std::string(const Variant&)>& statement, CWriter& writer);

}  // namespace volute

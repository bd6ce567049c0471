#pragma once

#include <string>
#include <string_view>

#include "codegen/c/emit_c.hpp"

namespace volute {

/// `code` is the definitions of an inline function.
std::string emit_header(const Function& function, const std::string& code);

/// The lines of a comment on the operations, the processor and what the linker needs.
std::string machine_facts(const Function& function);

/// The macros and the prototypes, with a comment on each.
std::string declarations_of(const Function& function);

/// What stands before an entry point's type. For an inline one it is a macro, which a build may
/// define as empty to get symbols.
std::string linkage_of(const Function& function);

/// The last parameters of NAME_many.
constexpr std::string_view spacing_parameters =
    "ptrdiff_t in_stride, ptrdiff_t in_dist, ptrdiff_t out_stride, ptrdiff_t out_dist";

/// The name and the parameters of NAME_many, which start with these.
std::string many_declarator(const Function& function, const std::string& pointers);

/// The prefix of a function's macros.
std::string macro_prefix(std::string name);

}  // namespace volute

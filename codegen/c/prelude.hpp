// What generated C needs of compilers and systems, beyond the standard. The emitters use the names
// of these macros and functions freely, and a file starts with the definitions of those it uses.
// Each is guarded, because generated files may be included in one another's company.
#pragma once

#include <string>
#include <string_view>

namespace volute {

/// The code, after the includes and the definitions that it needs.
std::string with_prelude(std::string code);

/// Whether a prelude may define the name.
bool is_in_prelude(std::string_view name);

}  // namespace volute

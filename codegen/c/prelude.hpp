// The printers use the macros and functions of the .in files here, in ../cuda and in ../mpi freely,
// and a file starts with the definitions of those that it uses.
#pragma once

#include <string>
#include <string_view>

namespace volute {

/// Whose sections there are beside those for C.
enum class Dialect { C, Cuda, Mpi };

/// The code, after the includes and the definitions that it needs.
std::string with_prelude(std::string code, Dialect dialect = Dialect::C);

/// Whether a prelude may define the name.
bool is_in_prelude(std::string_view name);

}  // namespace volute

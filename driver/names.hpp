// The names of generated functions.
#pragma once

#include <string>

#include "driver/options.hpp"

namespace volute {

std::string default_name(const Formula& formula, Precision precision);

/// Throws BadInput unless it is a C identifier that can be the stem of a file name too.
void check_identifier(const std::string& name);

/// The name of a request's function. Throws BadInput unless the function and its two files can have
/// it, in C and in C++, and its run-time diagonals theirs.
std::string checked_name(const Formula& formula, const Options& options);
/// The same for a library, whose name is that of its header and of its CMake target.
void check_library_name(const std::string& name);

}  // namespace volute

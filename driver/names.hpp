// The names of generated functions.
#pragma once

#include <string>

#include "formula/spl/formula.hpp"
#include "machine/isa.hpp"

namespace volute {

std::string default_name(const Formula& formula, Precision precision);

/// Throws BadInput unless it is a C identifier that can be the stem of a file name too.
void check_identifier(const std::string& name);

/// Throws BadInput unless a function and its two files can have this name, in C and in C++.
void check_name(const std::string& name);
/// The same for a run-time diagonal, which is a parameter of the function with this name.
void check_diagonal_name(const std::string& name, const std::string& function, bool several_inputs);
/// The same for what CUDA adds.
void check_cuda_name(const std::string& name);
/// The same for a library, whose name is that of its header and of its CMake target.
void check_library_name(const std::string& name);

}  // namespace volute

// The C source of FFTW's interface, for a library that brings its own functions.
#pragma once

#include <string>
#include <string_view>

#include "formula/number/types.hpp"
#include "runtime/files.hpp"

namespace volute::fftw {

/// In the files under interface/, fftw_real stands for the type of a real, and every other name
/// that depends on it has `fftw_`. Replacing those gives either precision.
std::string in_precision(std::string_view text, Precision precision);

/// fftw3.h, and the two include files for Fortran.
std::vector<File> headers();

/// All that the libraries have in common, before in_precision(). It needs volute_put_aside before
/// it, and after it the functions that it only declares.
std::string_view interface_text();

}  // namespace volute::fftw

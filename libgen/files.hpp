// The files of a library. docs/libraries.md says what each is for.
#pragma once

#include <string>
#include <vector>

#include "libgen/library.hpp"
#include "runtime/files.hpp"

namespace volute {

/// All of them. With `parts` above 0, the sources are joined into so many .c and .cu files.
std::vector<File> files_of(const Library& library, Size parts = 0);

/// What the first line of each says.
std::string signature_of(const std::string& library, const std::string& file);

// The rest give files without that line, and sources without the line that includes the header.

// headers.cpp
File c_header_of(const Library& library);
File cpp_header_of(const Library& library);
/// What a source, or the header of an inline function, says of how its code was made.
std::string origin_of(const Function& function);
std::string origin_of(const DistributedFunction& function);

// sources.cpp
/// One for each function and look-up, and one for what each set of functions has in common.
std::vector<File> sources_of(const Library& library);

// fftw_api.cpp
File fftw_source_of(const Library& library, Precision precision);

// self_test.cpp
File self_test_of(const Library& library);

// build_files.cpp
File cmake_lists_of(const Library& library, const std::vector<File>& headers,
                    const std::vector<File>& sources);
File pkg_config_of(const Library& library);

}  // namespace volute

// Shared libraries, loaded at run time.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace volute::os {

/// Not in a program that is linked statically on Linux: a library would bring a second C library.
bool can_load_libraries();

/// It stays loaded while a copy of this exists.
using Library = std::shared_ptr<void>;

enum class Stay { WhileUsed, ForGood };

/// A file without a folder is looked for where the system looks. Empty if it cannot be loaded, and
/// load_failure() then says why.
Library load_library(const std::string& file, Stay stay);
std::string load_failure();

/// Null if the library has no such name.
void* find_symbol(const Library& library, const std::string& name);

/// What the file of a library such as `fftw3` may be called in one of its versions, or with an
/// empty version, in any.
std::vector<std::string> library_files(const std::string& name, const std::string& version);

}  // namespace volute::os

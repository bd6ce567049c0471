// The manifest that `volute run --record` fills with the plans of a program.
#pragma once

#include <filesystem>

#include "formula/number/types.hpp"
#include "formula/spl/specification/specification.hpp"

namespace volute::fftw {

/// The variable of the environment that names the manifest.
constexpr const char* record_variable = "VOLUTE_RECORD";

/// Adds an entry to a manifest, or starts one, unless it has that entry. Several processes may do
/// so at once. Throws BadInput or Unavailable, and changes nothing, if the file cannot take it.
void record(const std::filesystem::path& manifest, const Specification& specification,
            Precision precision);

/// Throws what record() would about the file as it is now.
void check_recordable(const std::filesystem::path& manifest);

}  // namespace volute::fftw
